package report

import (
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// deepestIndent keeps a long chain of parents from making a report grow with its square.
const deepestIndent = 8

func indentOf(b traceability.Branch) int { return min(b.Depth, deepestIndent) }

// openFirst is the outline, with the trees that hold something unproven before the others.
func openFirst(requirements []traceability.Requirement) []traceability.Branch {
	var open, settled []traceability.Branch
	isOpen := func(b traceability.Branch) bool {
		return b.State != traceability.Verified && b.State != traceability.Retired
	}
	for rest := traceability.Outline(requirements); len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].Depth > 0 {
			end++
		}
		if slices.ContainsFunc(rest[:end], isOpen) {
			open = append(open, rest[:end]...)
		} else {
			settled = append(settled, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(open, settled...)
}

// basisNote says what a state rests on, where that is not the requirement's own tests of real parts.
func basisNote(r traceability.Requirement) (note string) {
	if r.RolledUp {
		note = " (from its children)"
	}
	if r.OnlySimulated {
		note += " (rests only on tests with simulated parts)"
	}
	return note
}

func pageOutline(requirements []traceability.Requirement) []traceability.Branch {
	byID := func(a, b traceability.Requirement) int { return finding.Natural(a.ID, b.ID) }
	return openFirst(slices.SortedStableFunc(slices.Values(requirements), byID))
}
