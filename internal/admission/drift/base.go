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
	Commit       string
	Modules      tree.Modules
	Sources      *Sources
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
	old := b.spent()
	return only(lock.Dispositions, func(d manifest.Disposition) bool { return !old[d] })
}

func (b Base) spent() map[manifest.Disposition]bool {
	return setOf(cmp.Or(b.Lock, new(manifest.Lock)).Dispositions)
}

// A Branch is all that happened to the suite since a base. It comes from the base's sources, so no edit of the lock hides anything.
type Branch struct {
	Base
	state State
	*Comparison
	// changes holds those to tests, then their losses, then those to policy. shown holds the changed expectations.
	changes, shown []Change
	given          []manifest.Disposition
	reasons        reasons
}

// Since compares the tree with a base. lock may be nil, and renamed holds further pairs of the form OLD=NEW.
func (s State) Since(base Base, lock *manifest.Lock, rules finding.Rules, renamed ...string) (*Branch, error) {
	b := &Branch{Base: base, state: s, Comparison: Compare(base.Tests, s.Tests), given: base.newDispositions(lock)}
	b.reasons = reasonsOf(base.Trailers, b.given)
	split := b.pairSplit(base.Tests, s.Tests)
	removed := map[string]bool{}
	for _, d := range b.given {
		removed[d.ID] = removed[d.ID] || d.Fate == manifest.Removed
		if d.Fate.Leaves() && d.To != "" && d.To != d.ID {
			renamed = append(renamed, d.ID+"="+d.To)
		}
	}
	for _, pair := range renamed {
		_ = b.Declare(pair) // A pair that fits only the lock, and not the base, is no error here.
	}
	b.Recognise()
	if base.Sources != nil {
		b.pairAlike(base.Sources, func(t *inventory.Test) bool { return !removed[t.ID] })
	}
	b.changes = only(b.Changes(func(t *inventory.Test) bool { return base.Manifest != nil && base.Manifest.Pins(t.Role) }),
		func(c Change) bool { return c.Fate != manifest.Reassigned || base.Manifest != nil }) // With no manifest it had no roles.
	b.changes = only(b.changes, func(c Change) bool { return c.Fate != manifest.Constrained || !split[c.Old] })
	if err := b.compareChecks(); err != nil {
		return nil, err
	}
	b.compareRequirements()
	b.comparePolicy(rules)
	return b, nil
}

func (b *Branch) comparePolicy(rules finding.Rules) {
	if b.BadManifest {
		return
	}
	sentences := loosened(b.manifestForNewMajors(), b.state.Manifest, rules)
	if b.Manifest != nil && b.state.NoManifest {
		sentences = append(sentences, manifest.FileName+" is gone, so no lock is checked")
	}
	// The manifest stands where a test would, so that its changes take reasons as any other does.
	policy := &inventory.Test{ID: manifest.FileName, File: manifest.FileName}
	for _, sentence := range sentences {
		c := Change{Fate: manifest.Loosened, Pair: Pair{policy, policy}, Weakens: true}
		c.Loss.What = sentence
		b.changes = append(b.changes, c)
	}
}

// manifestForNewMajors is the base's, with waivers that also name their tests under a module's new major version.
func (b *Branch) manifestForNewMajors() *manifest.Manifest {
	m := *cmp.Or(b.Manifest, new(manifest.Manifest))
	m.Waivers = slices.Clone(m.Waivers)
	for _, now := range b.state.Lock.Modules {
		old := b.Modules.Of(now.Dir)
		if old == nil || old.Dir != now.Dir || old.Path == now.Path || withoutMajor(old.Path) != withoutMajor(now.Path) {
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
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return c.Fate != manifest.Loosened && c.Fate != manifest.Dropped && !selected(c.Old.Dir()) &&
			(c.Fate != manifest.Weakened || !selected(c.New.Dir()))
	})
}
