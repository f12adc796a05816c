package drift

import (
	"cmp"
	"fmt"
	"maps"
	"path"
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
			lock.Files = append(lock.Files, manifest.File{Path: f.Path, Role: f.Role, Constraint: f.Constraint, Support: len(f.Tests) == 0})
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

// indexBoth indexes the facts of one kind, as locked and as they are now. Of two
// locked versions that a merge left, it takes the one that is true now.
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

// A Shift is a change to the suite's structure, which needs no reason.
type Shift struct {
	// Path is the file or folder, and Dir the package that it concerns, or empty for all.
	Path, Dir string
	Text      string
	// Role says that a support file changed its role.
	Role bool
}

// shifts compares everything but tests.
func (s State) shifts(lock *manifest.Lock) []Shift {
	var shifts []Shift
	eachDifference(lock.Modules, s.Lock.Modules, moduleDir, func(dir, verb string, old, now manifest.Module) {
		text := fmt.Sprintf("module %s %s", cmp.Or(now.Path, old.Path), verb)
		if verb == "" {
			text = fmt.Sprintf("module %s is now %s", old.Path, now.Path)
		}
		shifts = append(shifts, Shift{Path: path.Join(dir, "go.mod"), Dir: dir, Text: text})
	})
	eachDifference(lock.Packages, s.Lock.Packages, packageDir, func(dir, verb string, _, now manifest.Package) {
		// The disposition of its tests says so already, and a merge can have brought its line back.
		leftHere := func(d manifest.Disposition) bool { return d.Fate.Leaves() && path.Dir(d.File) == dir }
		if verb == isGone && slices.ContainsFunc(lock.Dispositions, leftHere) {
			return
		}
		text := fmt.Sprintf("the package of tests in %s %s", dir, verb)
		if verb == "" {
			text = fmt.Sprintf("the TestMain in %s %s", dir, map[bool]string{true: isNew, false: isGone}[now.HasMain])
		}
		shifts = append(shifts, Shift{Path: dir, Dir: dir, Text: text})
	})
	eachDifference(lock.Links, s.Lock.Links, linkPath, func(name, verb string, old, now manifest.Link) {
		if verb == "" {
			verb = fmt.Sprintf("leads to %s, no longer to %s", now.Target, old.Target)
		}
		shifts = append(shifts, Shift{Path: name, Text: fmt.Sprintf("link %s %s", name, verb)})
	})
	eachDifference(lock.Files, s.Lock.Files, filePath, func(name, verb string, old, now manifest.File) {
		shift := Shift{Path: name, Dir: path.Dir(name)}
		switch {
		case verb != "" && (old.Support || now.Support):
		case !old.Support || !now.Support:
			return // A file with tests is reported through them.
		case old.Role != now.Role:
			verb = fmt.Sprintf("went from role %s to %s", old.Role, now.Role)
			shift.Role = true
		default:
			verb = fmt.Sprintf("changed its build constraint from %q to %q", old.Constraint, now.Constraint)
		}
		shift.Text = fmt.Sprintf("support file %s %s", name, verb)
		shifts = append(shifts, shift)
	})
	return shifts
}

const (
	isNew  = "is new"
	isGone = "is gone"
)

// eachDifference visits the keys whose facts differ, in order. verb is empty for a fact that changed.
func eachDifference[T comparable](locked, current []T, keyOf func(T) string, visit func(key, verb string, old, now T)) {
	before, after := indexBoth(locked, current, keyOf)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		old, was := before[key]
		now, is := after[key]
		switch {
		case !was:
			visit(key, isNew, old, now)
		case !is:
			visit(key, isGone, old, now)
		case old != now:
			visit(key, "", old, now)
		}
	}
}
