package report

import (
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// deepestIndent limits indentation. Without it, the size of a report would grow with the square of a long chain of parents.
const deepestIndent = 8

func indentOf(b traceability.OutlineEntry) int { return min(b.Depth, deepestIndent) }

// unprovenFirst returns the outline of the requirements. Trees that hold an unproven requirement come before the others.
func unprovenFirst(requirements []traceability.Requirement) []traceability.OutlineEntry {
	var unproven, settled []traceability.OutlineEntry
	isUnproven := func(b traceability.OutlineEntry) bool {
		return b.State != traceability.StateVerified && b.State != traceability.StateRetired
	}

	for rest := traceability.Outline(requirements); len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].Depth > 0 {
			end++
		}
		if slices.ContainsFunc(rest[:end], isUnproven) {
			unproven = append(unproven, rest[:end]...)
		} else {
			settled = append(settled, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(unproven, settled...)
}

// basisNote qualifies a state that comes from the requirement's children, or only from tests with simulated parts.
func basisNote(r traceability.Requirement) (note string) {
	if r.RolledUp {
		note = " (from its children)"
	}
	if r.OnlySimulated {
		note += " (rests only on tests with simulated parts)"
	}
	return note
}

// pageOutline returns the requirements in the order of the HTML page.
func pageOutline(requirements []traceability.Requirement) []traceability.OutlineEntry {
	byID := func(a, b traceability.Requirement) int { return finding.Natural(a.ID, b.ID) }
	return unprovenFirst(slices.SortedStableFunc(slices.Values(requirements), byID))
}
