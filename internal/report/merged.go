package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

const (
	shownParts = 20  // parts of a merge that a terminal lists
	shownFlags = 200 // bytes of a part's flags
)

// lackingFacts names what a merge lacks. It is empty for a complete merge, and for nil.
func lackingFacts(m *traceability.Merged) []fact {
	if m == nil || len(m.Lacking) == 0 {
		return nil
	}
	return []fact{{"lacking", finding.Some(m.Lacking)}}
}

// partTable has a row for each run that was merged, and a column of flags if they differ in those. It is empty for nil.
func partTable(m *traceability.Merged) (header []string, rows [][]string) {
	if m == nil {
		return nil, nil
	}
	header = []string{"Run", "Shard", "Profile", "Platform", "Verdict", "Time"}
	flagsDiffer := slices.ContainsFunc(m.Parts, func(p traceability.Part) bool { return len(p.Flags) > 0 })
	if flagsDiffer {
		header = append(header, "Own flags")
	}

	for _, p := range m.Parts {
		row := []string{p.RunID, p.Shard, p.Profile, p.Platform, string(p.Verdict), roundedTime(p.Elapsed)}
		if flagsDiffer {
			row = append(row, ownFlags(p))
		}
		rows = append(rows, row)
	}
	return header, rows
}

func ownFlags(p traceability.Part) string { return clip(strings.Join(p.Flags, " "), shownFlags) }

func partFacts(m *traceability.Merged) (all []fact) {
	_, rows := partTable(m)
	for _, row := range rows[:min(len(rows), shownParts)] {
		filled := slices.DeleteFunc(row, func(cell string) bool { return cell == "" })
		all = append(all, fact{"part", strings.Join(filled, "  ")})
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
		sum += p.Elapsed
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
