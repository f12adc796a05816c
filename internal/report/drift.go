package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

// shownAdditions is how many added tests, and how many changed entries, Update lists before it counts the rest.
const shownAdditions = 40

// A changeList is text with one change to a line: a verb in a column of its own, then what it applies to.
type changeList struct{ strings.Builder }

func (l *changeList) add(verb string, words ...string) {
	fmt.Fprintf(l, "%-12s %s\n", verb, SafeLine(strings.TrimSpace(strings.Join(words, " "))))
}

// Update says what `lock` changed.
func Update(u drift.Update) string {
	var out changeList
	if u.ManifestChanged {
		out.add("changed", "the meaning of", manifest.FileName)
	}

	for _, shift := range u.Shifts[:min(len(u.Shifts), shownAdditions)] {
		out.add("changed", shift.Text)
	}
	if more := len(u.Shifts) - shownAdditions; more > 0 {
		out.add("changed", fmt.Sprintf("and %d more", more))
	}

	for _, t := range u.Added[:min(len(u.Added), shownAdditions)] {
		out.add("added", t.ID)
	}
	if more := len(u.Added) - shownAdditions; more > 0 {
		out.add("added", fmt.Sprintf("and %d more", more))
	}

	for _, link := range u.Linked {
		out.add("linked", link.ID, "to", link.Requirement)
	}
	for _, id := range u.Reviewed {
		out.add("reviewed", id)
	}
	return out.String() + Changes(u.Changes)
}

// Changes lists changes to tests, one a line.
func Changes(changes []drift.Change) string {
	var out changeList
	for _, c := range changes {
		out.add(string(c.Fate), c.Old.ID, c.Details())
	}
	return out.String()
}

// Diff renders a diff as text.
func Diff(d *drift.Diff) string {
	var out changeList
	var counts []string

	parts := []struct {
		verb    string
		entries []drift.Entry
	}{
		{"added", d.Added}, {"removed", d.Removed}, {"renamed", d.Renamed}, {"moved", d.Moved},
		{"edited", d.Edited}, {"reassigned", d.Reassigned}, {"constrained", d.Constrained},
		{"unlinked", d.Unlinked}, {"silenced", d.Silenced}, {"weakened", d.Weakened}, {"dropped", d.Dropped},
	}
	for _, part := range parts {
		for _, e := range part.entries {
			e.Details += atLine(e)
			if e.Reason != "" {
				e.Details += " (" + e.Reason + ")"
			}
			out.add(part.verb, cmp.Or(e.OldID, e.ID), cmp.Or(e.Details, "in "+e.File))
		}
		counts = append(counts, fmt.Sprint(len(part.entries), " ", part.verb))
	}

	for _, e := range d.RemovedSubtests {
		out.add("removed", "subtest", e.ID, e.Details)
	}
	counts = append(counts, finding.Count(len(d.RemovedSubtests), "subtest")+" removed")

	for _, e := range d.Expectations {
		out.add("expectation", e.ID, e.Details+atLine(e))
	}
	counts = append(counts, finding.Count(len(d.Expectations), "expectation")+" changed")

	for _, text := range d.Loosened {
		out.add("loosened", text)
	}
	if len(d.Loosened) > 0 {
		counts = append(counts, "policy loosened in "+finding.Count(len(d.Loosened), "place"))
	}

	total := joinCounts(counts...)
	if total == "" {
		return fmt.Sprintf("No change to the tests since %s.\n", SafeLine(d.Base))
	}
	return fmt.Sprintf("%s\nSince %s: %s.\n", out.String(), SafeLine(d.Base), total)
}

func atLine(e drift.Entry) string {
	if e.Line == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", e.File, e.Line)
}

// Runs renders how two sealed runs differ in their verdicts, requirements, waivers and reasons. It is empty for nil.
func Runs(runs *drift.Runs) string {
	if runs == nil {
		return ""
	}
	var out changeList
	side := func(label string, s drift.RunSide) {
		verdict := s.Verdict
		if !s.Complete {
			verdict += ", partial"
		}
		out.add(label, fmt.Sprintf("%s (%s)", s.Name, verdict), s.Commit)
	}
	side("old", runs.Old)
	side("new", runs.New)

	for _, c := range runs.Requirements {
		out.add(c.Change, "requirement", c.ID, c.Details)
	}
	for _, c := range runs.Waivers {
		out.add(c.Change, "waiver of", c.ID, c.Details)
	}
	for _, c := range runs.Reasons {
		out.add("reason", c.Change, c.ID+":", c.Details)
	}
	return out.String() + "\n"
}
