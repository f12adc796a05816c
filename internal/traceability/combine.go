package traceability

import (
	"cmp"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// weight orders outcomes across places: trouble anywhere counts, and otherwise a pass anywhere does.
func weight(outcome inventory.Outcome) int {
	return slices.Index([]inventory.Outcome{
		inventory.Excluded, inventory.NotSelected, inventory.CompileOnly, inventory.Skipped, inventory.Passed,
		inventory.Flaky, inventory.Blocked, inventory.NotRun, inventory.Unfinished, inventory.Failed,
	}, outcome)
}

// combine gives each declaration one row: that of the place whose outcome weighs most.
func combine(groups []*join) []Row {
	rows := groups[0].rows[:0] // The first group's are not needed again, and none is written before it is read.
	index := make(map[[2]string]int, cap(rows))
	for _, group := range groups {
		for _, row := range group.rows {
			if len(row.Attempts) > 0 || row.declared.Owed() {
				row.RanIn = []Sighting{{group.place(), row.Outcome}}
			}
			// A pass elsewhere must not stand in for the subtests and links that trouble here kept from being reached.
			if weight(row.Outcome) > weight(inventory.Passed) {
				row.unprovenElsewhere = row.unproven()
			}
			i, known := index[[2]string{row.ID, row.File}]
			if !known {
				index[[2]string{row.ID, row.File}] = len(rows)
				rows = append(rows, row)
				continue
			}
			kept := rows[i]
			other := row
			if weight(row.Outcome) > weight(kept.Outcome) {
				kept, other = other, kept
			}
			kept.ReusedFrom = cmp.Or(kept.ReusedFrom, other.ReusedFrom)
			kept.cut = kept.cut && (other.cut || other.Outcome != kept.Outcome)
			kept.unprovenElsewhere = slices.Concat(kept.unprovenElsewhere, other.unprovenElsewhere)
			kept.RanIn = slices.Concat(rows[i].RanIn, row.RanIn)
			kept.Attempts = slices.Concat(rows[i].Attempts, row.Attempts)
			kept.Subtests = weightiest(slices.Concat(kept.Subtests, other.Subtests), func(s Subtest) (string, inventory.Outcome) {
				return s.Name, provenOutcome(s.Outcome, s.Cut)
			})
			kept.links = weightiest(slices.Concat(kept.links, other.links), func(l attrLink) (string, inventory.Outcome) {
				return l.Requirement + " " + l.Subtest, provenOutcome(l.Outcome, l.UnderCut)
			})
			rows[i] = kept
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

// weightiest keeps one item of each name, sorted.
func weightiest[T Subtest | attrLink](items []T, of func(T) (string, inventory.Outcome)) []T {
	name := func(item T) string { name, _ := of(item); return name }
	slices.SortStableFunc(items, func(a, b T) int {
		_, first := of(a)
		_, second := of(b)
		return cmp.Or(cmp.Compare(name(a), name(b)), weight(second)-weight(first))
	})
	return slices.CompactFunc(items, func(a, b T) bool { return name(a) == name(b) })
}
