package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// shownParts is how many parts of a merge a terminal lists.
const shownParts = 20

// lackingFacts is what a merge says before all else. It is empty for a whole merge, and for a run that is none.
func lackingFacts(m *traceability.Merged) []fact {
	if m == nil || len(m.Lacking) == 0 {
		return nil
	}
	return []fact{{"lacking", finding.Some(m.Lacking)}}
}

func partTable(m *traceability.Merged) (header []string, rows [][]string) {
	for _, p := range cmp.Or(m, new(traceability.Merged)).Parts {
		rows = append(rows, []string{p.RunID, p.Shard, p.Profile, p.Platform, string(p.Verdict), roundedTime(p.Elapsed)})
	}
	return []string{"Run", "Shard", "Profile", "Platform", "Verdict", "Time"}, rows
}

func partFacts(m *traceability.Merged) (all []fact) {
	_, rows := partTable(m)
	for _, row := range rows[:min(len(rows), shownParts)] {
		all = append(all, fact{"part", strings.Join(slices.DeleteFunc(row, func(cell string) bool { return cell == "" }), "  ")})
	}
	if more := len(rows) - shownParts; more > 0 {
		all = append(all, fact{"part", fmt.Sprintf("and %d more, in %s", more, traceability.RunFile)})
	}
	return all
}

// mergedTime is the time that the parts took. That of the merge itself says nothing about the tests.
func mergedTime(m *traceability.Merged) string {
	var sum, longest float64
	for _, p := range m.Parts {
		sum = sum + p.Elapsed
		longest = max(longest, p.Elapsed)
	}
	if len(m.Parts) == 1 {
		return roundedTime(sum)
	}
	return fmt.Sprintf("%s in all parts, %s in the longest", roundedTime(sum), roundedTime(longest))
}

func roundedTime(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(10 * time.Millisecond).String()
}
