package tree

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Span holds the lines from First to Last.
type Span struct{ First, Last int }

// hunkHeader matches the part of a patch that gives the first new line, and their number if that is not one.
var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// ChangedGoLines returns, for each Go file, the sorted lines that a commit does not have. Neither a change of white space
// nor the move of a file counts. A file that git has not been told of is new throughout.
func (s *Snapshot) ChangedGoLines(ctx context.Context, commit string) (map[string][]Span, error) {
	patch, err := Git{Dir: s.Root, Env: s.Env}.run(ctx, nil, "diff-index", "--patch", "--unified=0", "--find-renames",
		"--ignore-all-space", "--text", "--relative", "--no-prefix", commit, "--", "*.go")
	if err != nil {
		return nil, err
	}

	changed := spansOf(patch)
	for name, e := range s.entries {
		if IsOwnGo(name) && !s.tracked[name] && !e.ignored && !s.adopted[name] {
			changed[name] = []Span{{1, math.MaxInt}}
		}
	}
	return changed, nil
}

func spansOf(patch string) map[string][]Span {
	spans := map[string][]Span{}
	file := ""
	inHeader := false // A line of a hunk can look like one of the header.
	for line := range strings.Lines(patch) {
		name, namesFile := strings.CutPrefix(line, "+++ ")
		switch m := hunkHeader.FindStringSubmatch(line); {
		case strings.HasPrefix(line, "diff --git "):
			inHeader = true
		case inHeader && namesFile:
			file = strings.TrimRight(name, "\t\n")
			if unquoted, err := strconv.Unquote(file); err == nil {
				file = unquoted
			}
		case m != nil:
			inHeader = false
			first, _ := strconv.Atoi(m[1]) // The pattern admits only digits.
			count, _ := strconv.Atoi(cmp.Or(m[2], "1"))
			if count > 0 {
				spans[file] = append(spans[file], Span{first, first + count - 1})
			}
		}
	}
	return spans
}
