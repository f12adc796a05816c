package traceability

import (
	"cmp"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// weight ranks the outcomes that one test had in the parts of a merge, and the highest wins.
// Trouble in any part outranks a pass, and a pass in any part outranks a skip or being left out.
func weight(outcome inventory.Outcome) int {
	return slices.Index([]inventory.Outcome{
		inventory.Excluded, inventory.NotSelected, inventory.CompileOnly, inventory.Skipped, inventory.Passed,
		inventory.Flaky, inventory.Blocked, inventory.NotRun, inventory.Unfinished, inventory.Failed,
	}, outcome)
}

// combine merges the groups' rows into one row for each declared test. It overwrites the rows of the first group.
func combine(groups []*join) []Row {
	// To save memory, the result reuses the first group's array. Each row of that is read before it is overwritten.
	rows := groups[0].rows[:0]
	index := make(map[declaration]int, cap(rows))
	for _, group := range groups {
		firstInDir := group.firstExecutions()
		for _, row := range group.rows {
			if len(row.Attempts) > 0 || row.declared.Owed() {
				row.RanIn = []Sighting{{Place: group.place(), Outcome: row.Outcome}}
				if x := group.executionOf(&row, firstInDir); x != nil && len(row.Attempts) > 0 {
					row.RanIn[0].RunID = x.Part
				}
			}
			// A pass elsewhere must not stand in for the subtests and links that trouble here kept from being reached.
			if weight(row.Outcome) > weight(inventory.Passed) {
				row.unprovenElsewhere = row.unproven()
			}

			key := declaration{row.ID, row.File}
			if i, known := index[key]; known {
				rows[i] = combineRows(rows[i], row)
			} else {
				index[key] = len(rows)
				rows = append(rows, row)
			}
		}
	}

	for i := range rows {
		if row := &rows[i]; row.Outcome == inventory.Excluded || row.Outcome == inventory.NotSelected {
			row.Reason = "ran nowhere: " + row.Reason
		}
	}
	slices.SortStableFunc(rows, byIDAndFile)
	return rows
}

// A declaration identifies a declared test. The id alone does not, since files for different platforms may declare the same one.
type declaration struct{ id, file string }

// combineRows returns the row whose outcome weighs more, with the attempts, subtests and links of both.
func combineRows(first, second Row) Row {
	kept := first
	other := second
	if weight(second.Outcome) > weight(first.Outcome) {
		kept = second
		other = first
	}

	otherRanWhole := !other.cut && other.Outcome == kept.Outcome
	kept.cut = kept.cut && !otherRanWhole
	kept.ReusedFrom = cmp.Or(kept.ReusedFrom, other.ReusedFrom)
	kept.unprovenElsewhere = slices.Concat(kept.unprovenElsewhere, other.unprovenElsewhere)
	kept.RanIn = slices.Concat(first.RanIn, second.RanIn)
	kept.Attempts = slices.Concat(first.Attempts, second.Attempts)

	kept.Subtests = weightiest(slices.Concat(kept.Subtests, other.Subtests),
		func(s Subtest) string { return s.Name },
		func(s Subtest) inventory.Outcome { return provenOutcome(s.Outcome, s.Cut) })
	kept.links = weightiest(slices.Concat(kept.links, other.links),
		func(l attrLink) string { return l.Requirement + " " + l.Subtest },
		func(l attrLink) inventory.Outcome { return provenOutcome(l.Outcome, l.UnderCut) })
	return kept
}

// weightiest sorts the items by name, and keeps of each name the one whose outcome weighs most.
func weightiest[T Subtest | attrLink](items []T, name func(T) string, outcome func(T) inventory.Outcome) []T {
	slices.SortStableFunc(items, func(a, b T) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), weight(outcome(b))-weight(outcome(a)))
	})
	return slices.CompactFunc(items, func(a, b T) bool { return name(a) == name(b) })
}
