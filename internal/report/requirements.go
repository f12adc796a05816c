package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/proof"
	"github.com/canonrun/canonrun/internal/traceability"
)

// deepestIndent keeps a long chain of parents from making a report grow with its square.
const deepestIndent = 8

func level(b proof.Branch) int { return min(b.Depth, deepestIndent) }

// openFirst is the outline, with the trees that hold something unproven before the others.
func openFirst(requirements []proof.Requirement) []proof.Branch {
	var open, settled []proof.Branch
	isOpen := func(b proof.Branch) bool {
		return b.State != proof.Verified && b.State != proof.Retired
	}
	for rest := proof.Outline(requirements); len(rest) > 0; {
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

// Requirement says where one was read, what it is linked to, and what became of it in the last run, which may be nil.
func Requirement(r inventory.Requirement, inv *inventory.Inventory, last *traceability.Record) string {
	var children, tests []string
	for _, other := range inv.Requirements {
		if slices.Contains(other.Parents, r.ID) {
			children = append(children, other.ID)
		}
	}
	for i := range inv.Tests {
		if t := &inv.Tests[i]; slices.Contains(t.Linked(), r.ID) {
			tests = append(tests, fmt.Sprintf("%s (%s:%d)", t.ID, t.File, t.Line))
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s  %s\n  read at %s:%d\n", SafeLine(r.ID), SafeLine(r.Title), SafeLine(r.File), r.Line)
	list := func(label string, items ...string) {
		for _, item := range items {
			fmt.Fprintf(&out, "  %s: %s\n", label, SafeLine(item))
		}
	}
	list("parent", r.Parents...)
	list("child", children...)
	list("test", tests...)
	list("state", stateOf(r, len(tests)+len(children) > 0, last))
	return out.String()
}

func stateOf(r inventory.Requirement, linked bool, last *traceability.Record) string {
	switch {
	case r.Retired:
		return "retired, and owed nothing"
	case r.Suspect:
		return "suspect: its text has changed since its links were reviewed"
	}
	var now string
	if !linked {
		now = "uncovered: no test in the source covers it"
	}
	for _, was := range cmp.Or(last, &traceability.Record{}).Traceability.Requirements {
		if was.ID == r.ID && was.Text == r.Text {
			return strings.TrimPrefix(fmt.Sprintf("%s; %s in the last run%s", now, was.State, basisNote(was)), "; ")
		}
	}
	return cmp.Or(now, "not known: there is no last run that holds this text")
}

// basisNote says what a state rests on, where that is not the requirement's own tests of real parts.
func basisNote(r proof.Requirement) (note string) {
	if r.RolledUp {
		note = " (from its children)"
	}
	if r.OnlySimulated {
		note += " (rests only on tests with simulated parts)"
	}
	return note
}
