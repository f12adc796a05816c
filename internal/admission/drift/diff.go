package drift

import (
	"cmp"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// DiffSchema names the format of a Diff.
const DiffSchema = "canonrun-diff/v1"

// A Diff says what happened to the tests since a base.
type Diff struct {
	Schema string `json:"schema"`
	Base   string `json:"base"`

	Added       []Entry `json:"added"`
	Removed     []Entry `json:"removed"`
	Renamed     []Entry `json:"renamed"`
	Moved       []Entry `json:"moved"`
	Edited      []Entry `json:"edited"`
	Reassigned  []Entry `json:"reassigned"`
	Constrained []Entry `json:"constrained"`
	Unlinked    []Entry `json:"unlinked"`
	// Silenced holds the tests that are still declared, and that go no longer runs.
	Silenced []Entry `json:"silenced"`
	// RemovedSubtests holds the subtests that a test which is still there no longer declares.
	RemovedSubtests []Entry `json:"removed_subtests"`
	// Weakened holds each thing that a test no longer checks, and Expectations the changes to checks that need no reason.
	// A sealed run has no sources to tell either from.
	Weakened     []Entry `json:"weakened"`
	Expectations []Entry `json:"expectations"`
	// Dropped holds the requirements that were deleted or retired.
	Dropped []Entry `json:"dropped,omitempty"`
	// Loosened holds a sentence for each way in which the manifest now lets more through.
	Loosened []string `json:"loosened"`
	// Runs is set where both sides are sealed runs.
	Runs *Runs `json:"runs,omitempty"`
}

// An Entry is one test of a Diff: as it is now, or as it was if it is removed.
type Entry struct {
	ID   string `json:"id"`
	File string `json:"file"`
	// Line is set for what a test lost or expects otherwise. File is then where that is, which may be a helper's.
	Line int `json:"line,omitempty"`
	// OldID and OldFile are set where they differ.
	OldID   string `json:"old_id,omitempty"`
	OldFile string `json:"old_file,omitempty"`
	Details string `json:"details,omitempty"`
	// Reason is the one that the lock or a trailer gives, if any.
	Reason string `json:"reason,omitempty"`
}

// Diff lists every change, whether or not it needs a reason.
func (b *Branch) Diff() *Diff {
	diff := &Diff{Schema: DiffSchema, Base: b.Name, RemovedSubtests: removedSubtests(b.Kept)}
	for _, t := range b.Added {
		diff.Added = append(diff.Added, Entry{ID: t.ID, File: t.File})
	}
	lists := map[manifest.Fate]*[]Entry{
		manifest.Removed: &diff.Removed, manifest.Renamed: &diff.Renamed, manifest.Moved: &diff.Moved,
		manifest.Edited: &diff.Edited, manifest.Reassigned: &diff.Reassigned, manifest.Constrained: &diff.Constrained,
		manifest.Unlinked: &diff.Unlinked, manifest.Silenced: &diff.Silenced, manifest.Weakened: &diff.Weakened,
		manifest.Dropped: &diff.Dropped,
	}
	for _, c := range b.changes {
		if c.Fate == manifest.Loosened {
			diff.Loosened = append(diff.Loosened, c.Details())
		} else {
			*lists[c.Fate] = append(*lists[c.Fate], c.entry(b.reasons.of(c)))
		}
	}
	for _, c := range b.expectations {
		diff.Expectations = append(diff.Expectations, c.entry(""))
	}
	return diff
}

func (c Change) entry(reason string) Entry {
	t := cmp.Or(c.New, c.Old)
	e := Entry{ID: t.ID, File: cmp.Or(c.Loss.File, t.File), Line: c.Loss.Line, Details: c.Details(), Reason: reason}
	if c.Old.ID != t.ID {
		e.OldID = c.Old.ID
	}
	if c.Old.File != t.File {
		e.OldFile = c.Old.File
	}
	return e
}

func removedSubtests(kept []Pair) []Entry {
	var removed []Entry
	for _, p := range kept {
		declared := groupBy(p.New.Subtests, func(sub inventory.Subtest) string { return sub.Name })
		for _, sub := range only(p.Old.Subtests, func(sub inventory.Subtest) bool { return declared[sub.Name] == nil }) {
			removed = append(removed, Entry{ID: p.Old.ID + "/" + sub.Name, File: p.Old.File, Details: "from " + p.Old.File})
		}
	}
	slices.SortFunc(removed, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File)) })
	return removed
}
