package events

import (
	"fmt"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

const (
	// KeptOutput is the size of a finding's output, unless it has so many failures that each gets only leastShare.
	KeptOutput, leastShare = 16 << 10, 400
	keptMessage            = 2 << 10
	keptFailures           = 500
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
		return Shorten(f.Output, limit, Calls(nil).Weigh)
	}
	var out strings.Builder
	shown := f.Failures[:min(len(f.Failures), most)]
	for i, failure := range shown {
		if len(f.Failures) > 1 || strings.Contains(failure.Name, "/") {
			out.WriteString("--- " + failure.Name + "\n")
		}
		said := map[string]Weight{}
		for line := range strings.Lines(failure.Message) {
			if !Continues(line) {
				said[opening(line)] = Certain
			}
		}
		share := max((limit-out.Len())/(len(shown)-i), leastShare)
		if text := Shorten(failure.Output, share, func(line string) Weight { return said[opening(line)] }); text != "" {
			out.WriteString(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
	if more := len(f.Failures) - len(shown); more > 0 {
		fmt.Fprintf(&out, "[... and %d more, in run.json ...]\n", more)
	}
	return out.String()
}

// opening tells a line from others, even after its end was cut.
func opening(line string) string { return strings.TrimSuffix(line[:min(len(line), 150)], "\n") }
