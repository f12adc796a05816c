package events

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

const (
	// leastShare is how much of its output each failure gets, however many there are.
	leastShare   = 400
	keptMessage  = 2 << 10
	keptFailures = 500
)

// Showing gives a finding its failures, and their output as its own.
func Showing(f finding.Finding, failures []finding.Failure) finding.Finding {
	f.Failures = failures
	return f.Showing(OutputWithin(f, KeptOutput, keptFailures))
}

// OutputWithin returns a finding's output in about limit bytes, which its failures share. Each is cut around
// its own message. If there are more than most, the rest are counted.
func OutputWithin(f finding.Finding, limit, most int) string {
	if len(f.Failures) == 0 {
		return Calls(nil).Shorten(f.Output, limit)
	}
	var out strings.Builder
	shown := f.Failures[:min(len(f.Failures), most)]
	for i, failure := range shown {
		if len(f.Failures) > 1 || strings.Contains(failure.Name, "/") {
			out.WriteString("--- " + failure.Name + "\n")
		}
		inMessage := map[string]weight{}
		for line := range strings.Lines(failure.Message) {
			if !continues(line) {
				inMessage[opening(line)] = certain
			}
		}
		share := max((limit-out.Len())/(len(shown)-i), leastShare)
		if text := shorten(failure.Output, share, shortPiece, func(line string) weight { return inMessage[opening(line)] }); text != "" {
			out.WriteString(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
	if more := len(f.Failures) - len(shown); more > 0 {
		fmt.Fprintf(&out, "[... and %d more, in run.json ...]\n", more)
	}
	return out.String()
}

// opening returns the start of a line, by which it is recognised even if its end was cut off.
func opening(line string) string { return strings.TrimSuffix(line[:min(len(line), 150)], "\n") }

// IsCut reports whether some of a finding's output was left out.
func IsCut(f finding.Finding) bool {
	cut := func(text string) bool { return strings.Contains(text, " bytes left out ...]\n") }
	if len(f.Failures) == 0 {
		return cut(f.Output)
	}
	return slices.ContainsFunc(f.Failures, func(failure finding.Failure) bool { return cut(failure.Output) })
}
