// Package drift compares two states of a suite: a lock with the tree, or the
// tree with a commit or a sealed run.
package drift

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// A Pair is one test, before and after.
type Pair struct{ Old, New *inventory.Test }

// A Comparison matches the tests of two states.
type Comparison struct {
	Added, Removed []*inventory.Test
	// Kept holds the tests that are in both, changed or not.
	Kept []Pair
}

// Compare matches tests by id and file, and then those that changed only their file.
func Compare(before []inventory.Test, after []*inventory.Test) *Comparison {
	c := &Comparison{Removed: pointers(before), Added: slices.Clone(after)}
	c.pairBy(func(t *inventory.Test) string { return t.ID + "\x00" + t.File })
	// A test that several platforms declare stays with its platform, or its code.
	c.pairBy(func(t *inventory.Test) string { return t.ID + "\x00" + t.BuiltWhen() })
	c.pairBy(testID)
	return c
}

// Recognise pairs removed and added tests that are plainly one: the same name
// in the same file of a renamed module, or the same code. The old tests need fingerprints.
func (c *Comparison) Recognise() {
	c.pairBy(func(t *inventory.Test) string { return t.File + "\x00" + t.Name })
	hasFingerprint := func(t *inventory.Test) bool { return t.Fingerprint != "" }
	c.pairAmong(hasFingerprint, func(t *inventory.Test) string { return t.Fingerprint + t.Name + "\x00" + path.Base(t.File) })
	c.pairAmong(hasFingerprint, func(t *inventory.Test) string { return t.Fingerprint + t.Name })
	c.pairAmong(hasFingerprint, func(t *inventory.Test) string { return t.Fingerprint + t.File })
	c.pairAmong(hasFingerprint, func(t *inventory.Test) string { return t.Fingerprint })
}

func (c *Comparison) pairBy(key func(*inventory.Test) string) {
	c.pairAmong(func(*inventory.Test) bool { return true }, key)
}

// pairAmong pairs a removed and an added test if, of the eligible ones, they alone share a key.
func (c *Comparison) pairAmong(eligible func(*inventory.Test) bool, key func(*inventory.Test) string) {
	removed := groupBy(only(c.Removed, eligible), key)
	added := groupBy(only(c.Added, eligible), key)
	paired := func(t *inventory.Test) bool {
		return eligible(t) && len(removed[key(t)]) == 1 && len(added[key(t)]) == 1
	}
	for _, t := range c.Removed {
		if paired(t) {
			c.Kept = append(c.Kept, Pair{t, added[key(t)][0]})
		}
	}
	c.Removed = slices.DeleteFunc(c.Removed, paired)
	c.Added = slices.DeleteFunc(c.Added, paired)
}

func pointers(tests []inventory.Test) (all []*inventory.Test) {
	for i := range tests {
		all = append(all, &tests[i])
	}
	return all
}

// only returns a new list of the items to keep.
func only[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func setOfKeys[T any](items []T, key func(T) string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[key(item)] = true
	}
	return set
}

// groupBy keeps the order within each group.
func groupBy[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}

func testID(t *inventory.Test) string { return t.ID }

// Declare pairs tests as the user says, in the form OLD=NEW. Each side is an id
// or the end of one, or both are import paths.
func (c *Comparison) Declare(renamed string) error {
	from, to, _ := strings.Cut(renamed, "=")
	if from == "" || to == "" {
		return fmt.Errorf("--renamed %s: write OLD=NEW", renamed)
	}
	before := len(c.Kept)
	inEitherPackage := func(t *inventory.Test) bool { return t.Package == from || t.Package == to }
	c.pairAmong(inEitherPackage, func(t *inventory.Test) string { return t.Name + "\x00" + t.BuiltWhen() })
	if len(c.Kept) > before {
		return nil
	}
	oldID, err := oneID(c.Removed, from, "gone from the tree")
	if err != nil {
		return err
	}
	newID, err := oneID(c.Added, to, "new to the lock")
	if err != nil {
		return err
	}
	named := func(t *inventory.Test) bool { return t.ID == oldID || t.ID == newID }
	c.pairAmong(named, (*inventory.Test).BuiltWhen)
	c.pairAmong(named, func(*inventory.Test) string { return "" }) // One declaration may be left on each side.
	return nil
}

func oneID(tests []*inventory.Test, words, state string) (string, error) {
	var ids []string
	for _, t := range tests {
		if t.ID == words {
			return t.ID, nil
		}
		if inventory.Names(words, t.ID) && !slices.Contains(ids, t.ID) {
			ids = append(ids, t.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("--renamed: no test %s is %s", words, state)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("--renamed: %s could be %s: write the whole id", words, strings.Join(ids, " or "))
}

// A Change is one thing that happened to a test that was there before.
type Change struct {
	Fate manifest.Fate
	// New is nil for a removed test.
	Pair
	// Weakens says that it needs a reason.
	Weakens bool
	// Requirement is the one that an unlinked test no longer covers, or that was dropped.
	Requirement string
	// Loss is what a weakened test lost. Of loosened policy it holds only the words.
	Loss weakening.Change
}

// majorVersion matches the element of an import path that only says which major version its module has.
var majorVersion = regexp.MustCompile(`[/.]v[0-9]+(/|$)`)

func withoutMajor(importPath string) string { return majorVersion.ReplaceAllString(importPath, "$1") }

// newMajor reports whether a test has stayed in place while its module took another major version.
func (p Pair) newMajor() bool {
	return p.Old.Name == p.New.Name && p.Old.Dir() == p.New.Dir() && withoutMajor(p.Old.Package) == withoutMajor(p.New.Package)
}

// To is the value that the test has after the change.
func (c Change) To() string {
	switch c.Fate {
	case manifest.Removed, manifest.Silenced, manifest.Dropped:
		return ""
	case manifest.Reassigned:
		return c.New.Role
	case manifest.Constrained:
		return c.New.BuiltWhen()
	case manifest.Edited:
		return c.New.Fingerprint
	case manifest.Unlinked:
		return c.Requirement
	case manifest.Weakened, manifest.Loosened:
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.Details())))
	}
	return c.New.ID
}

// Changes lists what differs, by the old id. pinned says of an old test whether an edit weakens the suite.
func (c *Comparison) Changes(pinned func(*inventory.Test) bool) []Change {
	var changes []Change
	for _, t := range c.Removed {
		changes = append(changes, Change{Fate: manifest.Removed, Pair: Pair{Old: t}, Weakens: true})
	}
	for _, p := range c.Kept {
		note := func(fate manifest.Fate, happened, weakens bool) {
			if happened {
				changes = append(changes, Change{Fate: fate, Pair: p, Weakens: weakens})
			}
		}
		renamed := p.Old.Name != p.New.Name
		note(manifest.Renamed, renamed, true)
		note(manifest.Moved, !renamed && (p.Old.ID != p.New.ID || p.Old.File != p.New.File), p.Old.ID != p.New.ID && !p.newMajor())
		note(manifest.Reassigned, p.Old.Role != p.New.Role, true)
		note(manifest.Constrained, p.Old.BuiltWhen() != p.New.BuiltWhen(), p.New.BuiltWhen() != "")
		note(manifest.Silenced, !p.Old.Inert && p.New.Inert, true)
		note(manifest.Edited, p.Old.Fingerprint != "" && p.Old.Fingerprint != p.New.Fingerprint, pinned(p.Old))
		linked := setOf(p.New.Linked())
		for _, id := range p.Old.Linked() {
			if !linked[id] {
				changes = append(changes, Change{Fate: manifest.Unlinked, Pair: p, Weakens: true, Requirement: id})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Old.ID, b.Old.ID), cmp.Compare(a.Old.File, b.Old.File))
	})
	return changes
}

// Details says how the test changed, to follow its old id.
func (c Change) Details() string {
	switch c.Fate {
	case manifest.Removed:
		return "from " + c.Old.File
	case manifest.Reassigned:
		return fmt.Sprintf("from role %s to %s", cmp.Or(c.Old.Role, "(none)"), cmp.Or(c.New.Role, "(none)"))
	case manifest.Constrained:
		return fmt.Sprintf("from %s to %s", cmp.Or(c.Old.BuiltWhen(), "always built"), cmp.Or(c.New.BuiltWhen(), "always built"))
	case manifest.Edited:
		return "in " + c.New.File
	case manifest.Silenced:
		return "in " + c.New.File + ", where go no longer runs it"
	case manifest.Dropped:
		return "as a requirement: it was " + c.Loss.What
	case manifest.Unlinked:
		return "from " + c.Requirement
	case manifest.Weakened, manifest.Loosened:
		return c.Loss.What + quote(c.Loss.Before, c.Loss.After)
	}
	if c.Old.ID == c.New.ID {
		return fmt.Sprintf("from %s to %s", c.Old.File, c.New.File)
	}
	return "to " + c.New.ID
}

func quote(before, after string) string {
	switch {
	case before != "" && after != "":
		return fmt.Sprintf(": `%s` became `%s`", before, after)
	case before+after != "":
		return ": `" + before + after + "`"
	}
	return ""
}
