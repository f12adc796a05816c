package drift

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

const giveReason = "Undo that, or say why in a commit of the branch, with the trailer `" + trailerKey + ": %s: TEXT`."

var TestWeakened = finding.Rule{
	Code: "test-weakened", Severity: finding.Error, Yields: finding.Never,
	What: "A test checks less than it did at the commit given with --base: it lost a check, row, subtest, seed or file of cases, " +
		"or gained a way past a check.",
	Why:    "The usual way to turn a red suite green leaves the test in place.",
	Remedy: fmt.Sprintf(giveReason, "TestName"),
}

var PolicyLoosened = finding.Rule{
	Code: "policy-loosened", Severity: finding.Error, Yields: finding.Never,
	What:   "canonrun.toml lets more through than it did at the commit given with --base.",
	Why:    "A branch could bring the waiver for its own fault.",
	Remedy: fmt.Sprintf(giveReason, manifest.FileName),
}

// Check refuses what has weakened the suite with no reason, in the folders that are selected.
func (b *Branch) Check(selected func(dir string) bool) (found []finding.Finding) {
	missing := b.reasons.missing(within(b.changes, selected))
	if b.Manifest == nil && b.state.NoManifest {
		// Without a manifest nothing refers to a test by its name, so a rename loses nothing. Its checks are still compared.
		missing = only(missing, func(c Change) bool { return c.Fate != manifest.Renamed && c.Fate != manifest.Moved })
	}
	if len(missing) == 0 {
		return nil
	}

	short := shortNames(slices.Concat(pointers(b.Tests), b.state.Tests))
	for _, group := range byPlace(missing) {
		c := group[0]
		f := c.finding("since " + b.Name)
		what := short(cmp.Or(c.New, c.Old))
		if len(group) > 1 {
			f.Message += alsoIn(group)
			what = c.Loss.File
		}
		remedy := fmt.Sprintf(giveReason, what)
		command := ""
		if !b.state.NoManifest {
			command = fmt.Sprintf("lock --base %s --reason TEXT", finding.ShellWord(b.Name))
			remedy += " Or run `canonrun " + command + "`."
		}
		found = append(found, f.FixWith(remedy, command))
	}
	return found
}

// Idle returns a sentence for each trailer that names nothing which changed.
func (b *Branch) Idle() (notes []string) {
	for _, trailer := range b.Trailers {
		if !slices.ContainsFunc(b.changes, func(c Change) bool { return c.Weakens && c.namedBy(trailer.What) }) {
			notes = append(notes, fmt.Sprintf("the trailer of commit %.12s names %.120q, which is no test or path that needs a reason",
				trailer.Commit, trailer.What))
		}
	}
	return notes
}

// shortNames returns a function that gives a test's bare name, or its id if another package has a test of that name.
func shortNames(tests []*inventory.Test) func(*inventory.Test) string {
	byName := groupBy(tests, func(t *inventory.Test) string { return t.Name })
	return func(t *inventory.Test) string {
		if t.Name == "" || slices.ContainsFunc(byName[t.Name], func(other *inventory.Test) bool { return other.Dir() != t.Dir() }) {
			return t.ID
		}
		return t.Name
	}
}

// byPlace groups the losses that one edit causes in several tests, as an edit of a helper does. Any other change is a group of its own.
func byPlace(changes []Change) (groups [][]Change) {
	index := map[string]int{}
	for _, c := range changes {
		key := fmt.Sprintln(c.Loss.File, c.Loss.Line, c.Details())
		if i, seen := index[key]; seen && c.Fate == manifest.Weakened && groups[i][0].New != c.New {
			groups[i] = append(groups[i], c)
		} else {
			index[key] = len(groups)
			groups = append(groups, []Change{c})
		}
	}
	return groups
}

// alsoIn names the tests of a group after the first, as the end of a sentence about the first.
func alsoIn(group []Change) string {
	var names []string
	for _, c := range group[1:] {
		names = append(names, c.New.Name)
	}
	if names == nil {
		return ""
	}
	return "; likewise " + finding.Some(slices.Compact(names))
}

// Review says what the branch did in the folders that are selected.
func (b *Branch) Review(selected func(dir string) bool) *inventory.Review {
	r := &inventory.Review{Base: b.Name, Commit: b.Commit, Reasons: slices.Clone(b.Trailers)}
	for _, t := range only(b.Added, func(t *inventory.Test) bool { return selected(t.Dir()) }) {
		r.Added = append(r.Added, inventory.Remark{Test: t.ID, File: t.File, Line: t.Line})
	}

	r.Edited = b.edited(selected)

	for _, c := range only(within(b.changes, selected), func(c Change) bool { return c.Weakens }) {
		list := &r.Weakened
		switch c.Fate {
		case manifest.Removed:
			list = &r.Removed
		case manifest.Renamed, manifest.Moved:
			list = &r.Renamed
		case manifest.Loosened:
			list = &r.Loosened
		case manifest.Dropped:
			list = &r.Dropped
		default:
		}
		*list = append(*list, c.remark(b.reasons.of(c)))
	}

	for _, group := range byPlace(within(b.expectations, selected)) {
		remark := group[0].remark("")
		remark.Details += alsoIn(group)
		r.Expectations = append(r.Expectations, remark)
	}

	seen := map[inventory.Reason]bool{}
	for _, d := range b.given {
		if reason := (inventory.Reason{What: d.ID, Text: d.Reason}); !seen[reason] {
			seen[reason] = true
			r.Reasons = append(r.Reasons, reason)
		}
	}
	return r
}

func (c Change) remark(reason string) inventory.Remark {
	t := cmp.Or(c.New, c.Old)
	r := inventory.Remark{Test: t.ID, Details: c.Details(), Reason: reason}
	r.File, r.Line = c.place()
	switch c.Fate {
	case manifest.Loosened:
		r.Test = ""
	case manifest.Removed:
		r.Details = ""
	case manifest.Renamed, manifest.Moved:
		r.Details = "was " + c.Old.ID
	case manifest.Dropped:
		r.Details = "was " + c.Loss.What
	case manifest.Weakened:
	default:
		r.Details = "was " + string(c.Fate) + " " + r.Details
	}
	return r
}

// place is where the change shows in the tree.
func (c Change) place() (file string, line int) {
	switch {
	case c.Loss.File != "":
		return c.Loss.File, c.Loss.Line
	case c.New != nil:
		return c.New.File, c.New.Line
	}
	return c.Old.File, 0
}
