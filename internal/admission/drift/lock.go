package drift

import (
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A State is the tree as it is.
type State struct {
	Manifest *manifest.Manifest
	// NoManifest says that Manifest is the empty one of a root that has none.
	NoManifest bool
	// Lock is what a lock of it holds, without dispositions.
	Lock         *manifest.Lock
	Tests        []*inventory.Test
	Requirements []inventory.Requirement
}

// NewState takes the facts of a suite. links holds the tree's links.
func NewState(m *manifest.Manifest, modules tree.Modules, suite *inventory.Suite, links []tree.Entry,
	requirements []inventory.Requirement) State {
	lock := &manifest.Lock{Rules: finding.CurrentRules, Digests: []string{m.Digest()}}
	for _, module := range modules {
		lock.Modules = append(lock.Modules, manifest.Module{Dir: module.Dir, Path: module.Path})
	}

	for _, p := range suite.Packages {
		if len(p.Files) > 0 {
			hasMain := slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Main != "" })
			lock.Packages = append(lock.Packages, manifest.Package{Dir: p.Dir, HasMain: hasMain})
		}
		for _, f := range p.Files {
			lock.Files = append(lock.Files, manifest.File{Path: f.Path, Role: f.Role, Constraint: f.Constraint, Support: isSupport(f)})
		}
	}

	digestOf := map[string]string{}
	for _, r := range requirements {
		digestOf[r.ID] = r.Digest()
	}

	tests := suite.InOrder()
	lock.Tests = slices.Grow(lock.Tests, len(tests))
	for _, t := range tests {
		locked := manifest.Test{ID: t.ID, File: t.File}
		if m.Pins(t.Role) {
			locked.Fingerprint = t.Fingerprint
		}
		lock.Tests = append(lock.Tests, locked)
		if t.Inert {
			lock.Inert = append(lock.Inert, manifest.Inert{ID: t.ID, File: t.File})
		}
		for _, id := range t.Linked() {
			lock.Covers = append(lock.Covers, manifest.Cover{Requirement: id, ID: t.ID, File: t.File, Digest: digestOf[id]})
		}
	}

	lock.Texts = textsOf(requirements)
	for _, e := range links {
		if e.Kind == tree.Link && !e.Document {
			lock.Links = append(lock.Links, manifest.Link{Path: e.Path, Target: e.Target})
		}
	}
	return State{Manifest: m, Lock: lock, Tests: tests, Requirements: requirements}
}

// isSupport reports whether a file declares no test itself. The scenarios that its TestMain runs have files of their own.
func isSupport(f *inventory.File) bool {
	return !slices.ContainsFunc(f.Tests, func(t *inventory.Test) bool { return t.File == f.Path })
}

// indexBoth indexes one kind of entry by key, as it is in the lock and as it is now. If a git merge left two
// entries of one key in the lock, it prefers the one that is true now.
func indexBoth[T comparable](locked, now []T, key func(T) string) (before, after map[string]T) {
	before = make(map[string]T, len(locked))
	after = make(map[string]T, len(now))
	for _, fact := range slices.Backward(now) {
		after[key(fact)] = fact
	}
	for _, fact := range locked {
		if _, taken := before[key(fact)]; !taken || after[key(fact)] == fact {
			before[key(fact)] = fact
		}
	}
	return before, after
}

func moduleDir(m manifest.Module) string   { return m.Dir }
func packageDir(p manifest.Package) string { return p.Dir }
func linkPath(l manifest.Link) string      { return l.Path }
func filePath(f manifest.File) string      { return f.Path }
