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

// placesAbove returns, for each entry of an outline, the index of the one that it stands under, or -1.
func placesAbove(outline []traceability.OutlineEntry) []int {
	above := make([]int, len(outline))
	path := []int{-1}
	for i, r := range outline {
		above[i] = path[r.Depth]
		path = append(path[:r.Depth+1], i)
	}
	return above
}

// requirementFinder returns a function that gives the index of the requirement which a finding is about, or -1.
// A finding that was read from the inventory has only its position, which the rows of two sheets can share.
func requirementFinder(outline []traceability.OutlineEntry) func(finding.Finding) int {
	byPosition := map[string][]int{}
	for i, r := range outline {
		at := position(r.File, r.Line)
		byPosition[at] = append(byPosition[at], i)
	}
	return func(f finding.Finding) int {
		there := byPosition[position(f.File, f.Line)]
		for _, i := range there {
			if slices.Contains(f.Subjects, outline[i].ID) {
				return i
			}
		}
		if len(there) == 1 && len(f.Subjects) == 0 && f.Line > 0 {
			return there[0]
		}
		return -1
	}
}

// waiverNotes qualifies, by id, the state of each requirement that a waiver lets stay unverified.
func waiverNotes(findings []finding.Finding) map[string]string {
	notes := map[string]string{}
	for _, f := range findings {
		if f.Code != traceability.UnverifiedRequirement.Code || f.Waiver == nil {
			continue
		}
		for _, id := range f.Subjects {
			notes[id] = " (" + waiverText(f.Waiver) + ")"
		}
	}
	return notes
}
