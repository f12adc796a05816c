package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Base is an earlier state of the suite: a commit or a sealed run.
type Base struct {
	// Name is how messages refer to it.
	Name  string
	Tests []inventory.Test
	// Manifest and Lock are nil if it had none. BadManifest says that it had one which cannot be read.
	Manifest    *manifest.Manifest
	Lock        *manifest.Lock
	BadManifest bool

	// The rest is empty for a sealed run.
	Requirements []inventory.Requirement
	// SomeRequirementsUnread says that Requirements may lack some, which the lock then supplies.
	SomeRequirementsUnread bool
	Commit                 string
	Modules                tree.Modules
	Sources                *Sources
	// Trailers holds the reasons in the commits since.
	Trailers []inventory.Reason
	// Notes holds a sentence for each thing that could not be read.
	Notes []string
}

// newDispositions returns the lock's dispositions that the base did not have: an old one
// cannot explain a later change.
func (b Base) newDispositions(lock *manifest.Lock) []manifest.Disposition {
	if lock == nil {
		return nil
	}
	old := b.dispositionSet()
	return only(lock.Dispositions, func(d manifest.Disposition) bool { return !old[d] })
}

func (b Base) dispositionSet() map[manifest.Disposition]bool {
	return setOf(cmp.Or(b.Lock, new(manifest.Lock)).Dispositions)
}

// A Branch is all that happened to the suite since a base. It comes from the base's sources, so no edit of the lock hides anything.
type Branch struct {
	Base
	state State
	*Comparison
	// changes holds the changes to tests, then the checks that they lost, then the changes to requirements and to policy.
	changes []Change
	// expectations holds the changes to checks that need no reason, and are only shown to the reviewer.
	expectations []Change
	// given holds the dispositions that the branch added to the lock.
	given   []manifest.Disposition
	reasons reasons
}

// Since compares the tree with a base. lock may be nil, and renamed holds further pairs of the form OLD=NEW.
func (s State) Since(base Base, lock *manifest.Lock, rules finding.Rules, renamed ...string) (*Branch, error) {
	b := &Branch{Base: base, state: s, Comparison: Compare(base.Tests, s.Tests), given: base.newDispositions(lock)}
	b.reasons = reasonsOf(base.Trailers, b.given)

	split := b.pairSplit(base.Tests, s.Tests)
	b.pairRenamed(renamed)

	b.compareTests(split)
	if err := b.compareChecks(); err != nil {
		return nil, err
	}
	b.compareRequirements()
	b.comparePolicy(rules)
	return b, nil
}

// pairRenamed pairs removed tests with added ones: first as the user and the lock say, then by equal code, and last by similar code.
func (b *Branch) pairRenamed(renamed []string) {
	removed := map[string]bool{}
	for _, d := range b.given {
		if d.Fate == manifest.Removed {
			removed[d.ID] = true
		}
		if d.Fate.Leaves() && d.To != "" && d.To != d.ID {
			renamed = append(renamed, d.ID+"="+d.To)
		}
	}

	for _, pair := range renamed {
		_ = b.Declare(pair) // A pair that fits only the lock, and not the base, is no error here.
	}
	b.Recognise()
	if b.Sources != nil {
		eligible := func(t *inventory.Test) bool { return !removed[t.ID] }
		b.pairAlike(b.Sources, eligible)
		b.pairByInputs(b.Sources, eligible)
	}
}

// compareTests lists the changes to the tests themselves. split holds the tests that pairSplit found.
func (b *Branch) compareTests(split map[*inventory.Test]bool) {
	pinned := func(t *inventory.Test) bool { return b.Manifest != nil && b.Manifest.Pins(t.Role) }
	for _, c := range b.Changes(pinned) {
		firstRole := c.Fate == manifest.Reassigned && b.Manifest == nil // With no manifest, the base had no roles.
		stillAlwaysBuilt := c.Fate == manifest.Constrained && split[c.Old]
		if !firstRole && !stillAlwaysBuilt {
			b.changes = append(b.changes, c)
		}
	}
}

func (b *Branch) comparePolicy(rules finding.Rules) {
	if b.BadManifest {
		return
	}
	sentences := loosened(b.Policy(), b.state.Manifest, rules)
	if b.Manifest != nil && b.state.NoManifest {
		sentences = append(sentences, manifest.FileName+" is gone, so no lock is checked")
	}

	// A Change is about a test, so the manifest poses as one. Its changes can then be given reasons like any other.
	policy := &inventory.Test{ID: manifest.FileName, File: manifest.FileName}
	for _, sentence := range sentences {
		c := Change{Fate: manifest.Loosened, Pair: Pair{policy, policy}, Weakens: true}
		c.Loss.What = sentence
		b.changes = append(b.changes, c)
	}
}

// Policy returns a copy of the base's manifest. Where a module has moved to a new major version,
// its waivers also name their tests under the new import path, so that updating them does not count as a new waiver.
func (b *Branch) Policy() *manifest.Manifest {
	m := *cmp.Or(b.Manifest, new(manifest.Manifest))
	m.Waivers = slices.Clone(m.Waivers)
	for _, now := range b.state.Lock.Modules {
		old := b.Modules.Of(now.Dir)
		if old == nil || old.Dir != now.Dir {
			continue
		}
		newMajor := old.Path != now.Path && withoutMajor(old.Path) == withoutMajor(now.Path)
		if !newMajor {
			continue
		}

		for i, w := range m.Waivers {
			for _, pattern := range w.Tests {
				if rest, ok := strings.CutPrefix(pattern, old.Path); ok {
					m.Waivers[i].Tests = append(slices.Clip(m.Waivers[i].Tests), now.Path+rest)
				}
			}
		}
	}
	return &m
}

// within keeps the changes to policy and requirements, and those to the tests of the selected folders.
func within(changes []Change, selected func(dir string) bool) []Change {
	return only(changes, func(c Change) bool {
		switch c.Fate {
		case manifest.Loosened, manifest.Dropped:
			return true
		case manifest.Weakened:
			return selected(c.Old.Dir()) || selected(c.New.Dir())
		default:
			return selected(c.Old.Dir())
		}
	})
}
