package events

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

// An Explainer reads from one binary's output why and where a test failed.
type Explainer struct {
	// Dir is the folder of the package.
	Dir string
	// Sources has an entry for each file under the root.
	Sources map[string]string
	Calls   Calls
}

// Failure says what went wrong in a test or subtest with this output.
func (x Explainer) Failure(name, output string) finding.Failure {
	failure := finding.Failure{Name: name, Output: output, Message: x.Calls.Shorten(Message(output, x.Calls), keptMessage)}
	failure.File, failure.Line = x.FailingLine(output)
	return failure
}

// Message is what the failed checks said. Failing those, it is the last thing logged, or all the output.
func Message(output string, calls Calls) string {
	all := byWeight(output, calls)
	logged := all[ordinary]
	return cmp.Or(strings.Join(all[certain], ""), strings.Join(all[possible], ""),
		strings.Join(logged[max(len(logged)-1, 0):], ""), output)
}

// byWeight splits output into messages, each with the lines that continue it, and groups them.
func byWeight(output string, calls Calls) map[weight][]string {
	all := map[weight][]string{}
	lines := slices.Collect(strings.Lines(output))
	for len(lines) > 0 {
		end := 1
		for end < len(lines) && continues(lines[end]) {
			end++
		}
		w := calls.weigh(lines[0])
		message := strings.Join(lines[:end], "")
		if calls != nil && strings.Contains(message, "\tError Trace:") { // testify's, however it was called.
			w = certain
		}
		if w != ordinary || loggedAt.MatchString(lines[0]) {
			all[w] = append(all[w], message)
		}
		lines = lines[end:]
	}
	return all
}

// FailingLine finds where in its own package a test failed: the top of a panic's stack,
// else its first failed check, else the last call that may be one, else the last thing that it logged.
func (x Explainer) FailingLine(output string) (string, int) {
	var panicked [][]string
	if strings.Contains("\n"+output, "\npanic: ") {
		panicked = testFrames(output)
	}
	all := byWeight(output, x.Calls)
	places := func(text string) [][]string { return loggedAt.FindAllStringSubmatch(text, -1) }
	rest := slices.Concat(places(output), places(strings.Join(all[possible], "")))
	slices.Reverse(rest)
	return x.firstSource(slices.Concat(panicked, places(strings.Join(all[certain], "")), rest))
}

// firstSource takes matches of a file's name and a line, and returns the first that is in the folder.
func (x Explainer) firstSource(places [][]string) (string, int) {
	for _, m := range places {
		if file := path.Join(x.Dir, m[1]); x.Sources[file] != "" {
			line, _ := strconv.Atoi(m[2])
			return file, line
		}
	}
	return "", 0
}

// SkipReason is the first line of the last thing that a test logged.
func SkipReason(output string) string {
	places := loggedAt.FindAllStringIndex(output, -1)
	if len(places) == 0 {
		return ""
	}
	reason, _, _ := strings.Cut(output[places[len(places)-1][1]:], "\n")
	return strings.ToValidUTF8(strings.TrimSpace(reason[:min(len(reason), 200)]), "")
}

// HasFailedCheck reports whether the output holds a message that is known to be that of a failed check.
func (c Calls) HasFailedCheck(output string) bool {
	for line := range strings.Lines(output) {
		if loggedAt.MatchString(line) && c.weigh(line) == certain {
			return true
		}
	}
	return false
}
