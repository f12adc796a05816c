package drift

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// A Change is one thing that happened to a test that was there before.
type Change struct {
	Fate manifest.Fate
	// New is nil for a removed test.
	Pair
	// Weakens says that it needs a reason.
	Weakens bool
	// Requirement is the one that an unlinked test no longer covers, or that was dropped.
	Requirement string
	// Loss is what a weakened test lost. For loosened policy and a dropped requirement, only its What is set.
	Loss weakening.Change
}

// majorVersion matches the element of an import path that only says which major version its module has.
var majorVersion = regexp.MustCompile(`[/.]v[0-9]+(/|$)`)

func withoutMajor(importPath string) string { return majorVersion.ReplaceAllString(importPath, "$1") }

// newMajor reports whether a test has stayed in place while its module took another major version.
func (p Pair) newMajor() bool {
	return p.Old.Name == p.New.Name && p.Old.Dir() == p.New.Dir() && withoutMajor(p.Old.Package) == withoutMajor(p.New.Package)
}

// To is what a disposition records of the state after the change, such as the new id, role or fingerprint.
// For a loss it is a digest of its description without the line, so that a reason excuses only that very loss.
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
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.Loss.What+quote(c.Loss.Before, c.Loss.After))))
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
		changes = append(changes, p.changes(pinned)...)
	}

	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Old.ID, b.Old.ID), cmp.Compare(a.Old.File, b.Old.File))
	})
	return changes
}

// changes lists what differs between the old and the new test.
func (p Pair) changes(pinned func(*inventory.Test) bool) (changes []Change) {
	note := func(fate manifest.Fate, happened, weakens bool) {
		if happened {
			changes = append(changes, Change{Fate: fate, Pair: p, Weakens: weakens})
		}
	}

	renamed := p.Old.Name != p.New.Name
	newID := p.Old.ID != p.New.ID
	moved := !renamed && (newID || p.Old.File != p.New.File)
	note(manifest.Renamed, renamed, true)
	note(manifest.Moved, moved, newID && !p.newMajor())
	note(manifest.Reassigned, p.Old.Role != p.New.Role, true)
	note(manifest.Constrained, !builtAlike(p.Old, p.New), p.New.BuiltWhen() != "")
	note(manifest.Silenced, !p.Old.Inert && p.New.Inert, true)
	note(manifest.Edited, p.Old.Fingerprint != "" && p.Old.Fingerprint != p.New.Fingerprint, pinned(p.Old))

	linked := setOf(p.New.Linked())
	for _, id := range p.Old.Linked() {
		if !linked[id] {
			changes = append(changes, Change{Fate: manifest.Unlinked, Pair: p, Weakens: true, Requirement: id})
		}
	}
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
		if c.Loss.AtLine {
			return fmt.Sprintf("%s at line %d%s", c.Loss.What, c.Loss.Line, quote(c.Loss.Before, c.Loss.After))
		}
		return c.Loss.What + quote(c.Loss.Before, c.Loss.After)
	}
	if c.Old.ID == c.New.ID {
		return fmt.Sprintf("from %s to %s", c.Old.File, c.New.File)
	}
	return "to " + c.New.ID
}

// longestQuote is in characters.
const longestQuote = 160

// quote shows the code before and after a change. Two long pieces that start alike are shown from near where they differ.
func quote(before, after string) string {
	x := []rune(before)
	y := []rune(after)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if same >= longestQuote && before != after {
		before = "…" + string(x[same-longestQuote/4:])
		after = "…" + string(y[same-longestQuote/4:])
	}
	before = clip(before)
	after = clip(after)

	switch {
	case before != "" && before == after:
		return ", through a value that `" + before + "` uses"
	case before != "" && after != "":
		return fmt.Sprintf(": `%s` became `%s`", before, after)
	case before+after != "":
		return ": `" + before + after + "`"
	}
	return ""
}

func clip(code string) string {
	if text := []rune(code); len(text) > longestQuote {
		return string(text[:longestQuote]) + "…"
	}
	return code
}
