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

// Failure says what went wrong in a test or subtest. It gives a line only where it can tell which one failed.
func (x Explainer) Failure(t *Test) finding.Failure {
	failure := finding.Failure{Name: t.Name, Output: t.Output}
	before, incident := cutIncident(t.Output)
	checks, sure := x.failedChecks(t, before)

	message := checks
	switch {
	case incident != "":
		failure.File, failure.Line = x.StackLine(firstStack(incident))
		message = headOf(incident)
		if sure {
			message = checks + message
		}
	case t.End == "" && !sure: // The binary ended, and what it printed last may say why.
		message = lastLine(t.Output)
	case sure || t.End == Fail && countPlaces(checks) == 1:
		failure.File, failure.Line = x.placeOf(checks)
	default:
		failure.Unplaced = t.End == Fail && countPlaces(t.Output) > 0
	}
	failure.Message = x.Calls.Shorten(cmp.Or(message, t.Output), keptMessage)
	return failure
}

// failedChecks returns the messages of the checks that surely failed, or else of all that may have.
func (x Explainer) failedChecks(t *Test, output string) (messages string, sure bool) {
	if t.Errors != "" {
		return t.Errors, true
	}
	all := byWeight(output, x.Calls)
	switch {
	case len(all[certain]) > 0:
		return strings.Join(all[certain], ""), true
	case x.Calls == nil: // Nothing is known to be a mere log.
		return strings.Join(all[ordinary], ""), false
	}
	return strings.Join(all[possible], ""), false
}

func countPlaces(output string) int {
	places := map[string]bool{}
	for _, m := range loggedAt.FindAllStringSubmatch(output, -1) {
		places[m[1]+":"+m[2]] = true
	}
	return len(places)
}

// placeOf returns that of the first message: in the package's own file of that name, or else in the only such file under the root.
func (x Explainer) placeOf(messages string) (string, int) {
	m := loggedAt.FindStringSubmatch(messages)
	if m == nil {
		return "", 0
	}
	if file, line := x.firstSource([][]string{m}); line > 0 || strings.HasSuffix(m[1], "_test.go") {
		return file, line
	}

	var namesakes []string
	for name := range x.Sources {
		if strings.HasSuffix(name, m[1]) && path.Base(name) == m[1] {
			namesakes = append(namesakes, name)
		}
	}
	if len(namesakes) != 1 {
		return "", 0
	}
	line, _ := strconv.Atoi(m[2])
	return namesakes[0], line
}

// headOf returns what a crash says before its stacks, or a data race up to the end of the first.
func headOf(incident string) string {
	head, _, _ := strings.Cut(incident, "\n\n")
	return strings.TrimSuffix(head, "\n") + "\n"
}

func lastLine(output string) string {
	return output[strings.LastIndexByte(strings.TrimSuffix(output, "\n"), '\n')+1:]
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
