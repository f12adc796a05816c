package reuse

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
)

// An index says what a stored run holds, so that a run with nothing for a package is not opened. It only leads to a
// result: the run's own files decide whether that is carried.
//
// Its text is the JSON of this struct on one line, and then packages.
type index struct {
	Finished time.Time `json:"finished"`
	// Setups has one for each part that holds results.
	Setups []setup `json:"setups"`
	// Failed holds the binaryOf each package that had a failure, whatever its settings and selection.
	Failed []string `json:"failed"`

	// packages has a line for each result: its folder's digest, its variantOf, and the run that executed it.
	// Of hundreds of lines a search mostly wants one, so they are not decoded.
	packages string
}

// A setup is the build of canonrun and the settings of a run.
type setup struct {
	Salt   string `json:"salt"`
	Digest string `json:"digest"`
}

func setupOf(g observation.Grounds) setup {
	return setup{Salt: g.Salt, Digest: digest(g.Build, fmt.Sprint(g.Settings))} // fmt sorts a map.
}

func binaryOf(g observation.Ground) string { return digest(g.Dir, g.Key)[:16] }

func variantOf(g observation.Ground) string { return digest(g.Key, g.Selection)[:16] }

func linePrefix(dir string) string { return "\n" + digest(dir)[:16] + " " }

// Index returns the text to keep beside a stored run.
func Index(observed *observation.Observations) []byte { return indexOf(observed).text() }

func indexOf(observed *observation.Observations) index {
	x := index{Finished: observed.FinishedAt}
	var lines strings.Builder
	for _, g := range groupsOf(observed) {
		for _, part := range g.Parts {
			if part.Grounds != nil {
				x.add(part, &lines)
			}
		}
	}
	x.packages = lines.String()
	return x
}

func (x *index) add(part observation.Observations, lines *strings.Builder) {
	failed := map[string]bool{}
	origins := map[string]string{}
	for _, e := range part.Executions {
		if e.Troubled || e.Attempt > 0 || !e.Exit.OK() {
			failed[e.Dir] = true
		}
		origins[e.Dir] = e.ReusedFrom
	}

	serves := part.Grounds.Unfit == ""
	if serves {
		x.Setups = append(x.Setups, setupOf(*part.Grounds))
	}
	// That such a run cannot vouch for a package says nothing against the package's older results.
	cutShort := part.Signal != "" || part.Shard != nil
	for _, ground := range part.Grounds.Packages {
		if failed[ground.Dir] {
			x.Failed = append(x.Failed, binaryOf(ground))
		}
		if !serves || cutShort && ground.Unfit != "" {
			continue
		}
		origin := origins[ground.Dir]
		if origin == "" {
			origin = part.RunID
		}
		lines.WriteString(linePrefix(ground.Dir) + variantOf(ground) + " " + origin)
	}
}

func (x index) text() []byte {
	head, _ := json.Marshal(x) // Its times were JSON before, or are of the present.
	return append(head, x.packages...)
}

func parseIndex(data []byte) (x index, ok bool) {
	text := string(data)
	head, _, _ := strings.Cut(text, "\n")
	x.packages = text[len(head):]
	err := json.Unmarshal([]byte(head), &x)
	return x, err == nil
}

// fits reports whether this build made some part of the run, with these settings.
func (x index) fits(now settings) bool {
	return slices.ContainsFunc(x.Setups, func(then setup) bool { return then == setupOf(now.salted(then.Salt)) })
}

// origin returns the run that executed the variant of a package that this run holds, or "".
func (x index) origin(prefix, variant string) string {
	_, rest, _ := strings.Cut(x.packages, prefix+variant+" ")
	id, _, _ := strings.Cut(rest, "\n")
	return id
}
