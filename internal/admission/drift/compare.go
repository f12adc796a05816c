// Package drift compares two states of a suite: a lock with the tree, or the
// tree with a commit or a sealed run.
package drift

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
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

// oneID returns the id of the one test that words name. state says what the tests have in common, for the error.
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
