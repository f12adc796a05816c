package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

func quarantined(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !traceability.IsQuarantined(f) })
}

func quarantineText(f finding.Finding) string {
	return fmt.Sprintf("%s (%s); in quarantine until %s: %s", f.Message, f.Position(), f.Waiver.Expires, f.Waiver.Reason)
}

// withQuarantine puts the number of excused failures after the count of failed tests.
func withQuarantine(counts string, findings []finding.Finding) string {
	if n := len(quarantined(findings)); n > 0 {
		return strings.Replace(counts, " failed", fmt.Sprintf(" failed (%d in quarantine)", n), 1)
	}
	return counts
}

// quarantineFacts names every failure that a quarantine excuses. It is the one way in which a run is green beside a failed test.
func quarantineFacts(findings []finding.Finding) (all []fact) {
	for _, f := range quarantined(findings) {
		all = append(all, fact{"excused", quarantineText(f)})
	}
	return all
}

// orderFacts offers bisect for the first failure that the order of the tests could explain.
func orderFacts(findings []finding.Finding) []fact {
	for _, f := range findings {
		if f.Bisect != "" && f.Stops() {
			return []fact{{"order", "if it passes alone, find what spoils it: " + f.Bisect}}
		}
	}
	return nil
}
