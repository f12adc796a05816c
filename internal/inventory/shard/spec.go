package shard

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxCount is far beyond what any CI engine fans out to.
const MaxCount = 10_000

// A Spec is shard Index of Count, from 1.
type Spec struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Spec) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Valid reports whether there is such a shard.
func (s Spec) Valid() bool { return 1 <= s.Index && s.Index <= s.Count && s.Count <= MaxCount }

// engines holds each CI engine's variables, and the number of its first job.
var engines = []struct {
	index, count string
	first        int
}{
	{"CI_NODE_INDEX", "CI_NODE_TOTAL", 1},
	{"CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL", 0},
	{"BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT", 0},
}

// Parse reads I/N, or with auto the variables of GitLab, CircleCI or Buildkite.
func Parse(text string, getenv func(string) string) (Spec, error) {
	if text != "auto" {
		index, count, _ := strings.Cut(text, "/")
		if s := spec(index, count, 1); s.Valid() {
			return s, nil
		}
		return Spec{}, fmt.Errorf("--shard takes auto, or I/N with I from 1 to N and N at most %d, not %q", MaxCount, text)
	}
	for _, e := range engines {
		index := getenv(e.index)
		count := getenv(e.count)
		switch s := spec(index, count, e.first); {
		case s.Valid():
			return s, nil
		case index == "" && count == "1": // GitLab sets only the total for a job that is not parallel.
			return Spec{1, 1}, nil
		case index+count != "":
			return Spec{}, fmt.Errorf("--shard auto: %s=%q and %s=%q name no shard; the first is %d",
				e.index, index, e.count, count, e.first)
		}
	}
	return Spec{}, errors.New("--shard auto found none of CI_NODE_TOTAL (GitLab), CIRCLE_NODE_TOTAL and BUILDKITE_PARALLEL_JOB_COUNT: " +
		"write --shard I/N")
}

func spec(index, count string, first int) Spec {
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil {
		return Spec{}
	}
	return Spec{i + 1 - first, n}
}
