package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// Rules lists every code on a line.
func Rules() string {
	var out strings.Builder
	for _, rule := range rulebook.All {
		fmt.Fprintf(&out, "%-23s %-5s  %s\n", rule.Code, rule.Severity, rule.What)
	}
	return out.String()
}

// Rule explains one code.
func Rule(rule finding.Rule) string {
	return fmt.Sprintf("%s (%s)\n\n%s\n\nWhy: %s\n\nRemedy: %s\n\n%s\n",
		rule.Code, rule.Severity, rule.What, rule.Why, rule.Remedy, rule.Yields)
}

// Why says of each test whether it runs, with the findings that concern them.
func Why(tests []inventory.Test, related []finding.Finding, inv *inventory.Inventory, notes func(inventory.Test) []string) string {
	var out strings.Builder
	for _, t := range tests {
		fmt.Fprintf(&out, "%s\n  %s at %s:%d, role %s\n", SafeLine(t.ID), t.Kind, SafeLine(t.File), t.Line, SafeLine(t.Role))
		switch {
		case !t.Owed():
			fmt.Fprintf(&out, "  does not run (%s): %s\n", t.LeftOut.Outcome, SafeLine(t.LeftOut.Reason))
		case inv.Admitted:
			out.WriteString("  runs, and is owed an outcome\n")
		default:
			fmt.Fprintf(&out, "  would run, but the suite is refused (%s): see `canonrun --collect-only --static`\n",
				findingCounts(inv.Findings))
		}
		for _, note := range notes(t) {
			if t.Owed() {
				fmt.Fprintf(&out, "  %s\n", SafeLine(note))
			}
		}
	}
	return strings.TrimLeft(out.String()+Findings(related, Style{}, "the inventory"), "\n")
}

// Requirement says where a requirement is defined, what it is linked to, and its state in the last run, which may be nil.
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

// stateOf describes a requirement's state from the source and from the last run, which may be nil.
// linked says whether it has a test or a child. The last run counts only if the requirement had the same text then.
func stateOf(r inventory.Requirement, linked bool, last *traceability.Record) string {
	switch {
	case r.Retired:
		return "retired, and owed nothing"
	case r.Suspect:
		return "suspect: its text has changed since its links were reviewed"
	}

	var parts []string
	if !linked {
		parts = append(parts, "uncovered: no test in the source covers it")
	}
	if last != nil {
		for _, was := range last.Traceability.Requirements {
			if was.ID == r.ID && was.Text == r.Text {
				parts = append(parts, fmt.Sprintf("%s in the last run%s", was.State, basisNote(was)))
				break
			}
		}
	}

	if len(parts) == 0 {
		return "not known: there is no last run that holds this text"
	}
	return strings.Join(parts, "; ")
}
