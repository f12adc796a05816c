package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// focuses reports whether the run reads only the selected packages, and what they import. A review compares whole trees.
func (p *Project) focuses() bool {
	return p.Flags.Desk && !p.Selection.EveryPackage() && p.Flags.Base == ""
}

// focus takes the selected packages back into a snapshot that has set all aside, and returns the units that load just those.
// If a pattern names none of them, go may still know the package, as in a folder that git ignores: it then returns nil.
func (t *Tree) focus(p *Project) []*gotool.Unit {
	snapshot := t.Snapshot
	dirs := map[string]bool{}
	var wanted []*tree.Module
	patterns := map[*tree.Module][]string{}
	unmatched := slices.Clone(p.Selection.Patterns)
	for _, pkg := range discover.Folders(snapshot.Aside(), t.Modules) {
		unmatched = slices.DeleteFunc(unmatched, func(pattern inventory.Pattern) bool { return pattern.Matches(pkg) })
		if !p.Selection.Names(pkg) || p.Selection.Rerun != nil && !p.Selection.rerunDirs[pkg.Dir] {
			continue
		}

		dirs[pkg.Dir] = true
		if pkg.Module == nil {
			continue
		}
		if patterns[pkg.Module] == nil {
			wanted = append(wanted, pkg.Module)
		}
		patterns[pkg.Module] = append(patterns[pkg.Module], p.Selection.goPattern(pkg))
	}
	if len(unmatched) > 0 || len(wanted) == 0 {
		snapshot.TakeBack(nil)
		return nil
	}

	t.Focus = dirs
	snapshot.TakeBack(dirs)
	units := gotool.Units(p.Root, wanted, GoSettings(p, snapshot.Checkout.Attested()))
	for _, u := range units {
		for _, m := range u.Modules {
			u.Only = append(u.Only, patterns[m]...)
		}
		slices.Sort(u.Only)
		u.Only = slices.Compact(u.Only)
	}
	return units
}

// goPattern returns a pattern, from the root, by which go finds a selected package.
func (s Selection) goPattern(pkg *inventory.Package) string {
	i := slices.IndexFunc(s.Patterns, func(pattern inventory.Pattern) bool { return pattern.Matches(pkg) })
	if i < 0 || s.Rerun != nil {
		return pkg.Dir
	}
	return s.Patterns[i].Within(pkg)
}

// focusedLock returns the part of the lock that concerns the tests in dirs, and the requirements that they cover there.
func focusedLock(c Config, dirs map[string]bool) Config {
	if c.parseLock == nil {
		return c
	}
	lock, problems := manifest.ParseLock(manifest.LockPart(c.LockText, dirs))
	covered := map[string]bool{}
	for _, cover := range lock.Covers {
		covered[cover.Requirement] = true
	}
	lock.Texts = slices.DeleteFunc(lock.Texts, func(t manifest.Text) bool { return !covered[t.Requirement] })

	c.LockText = nil
	c.parseLock = func() (*manifest.Lock, []manifest.LockProblem) { return lock, problems }
	return c
}

// recallRequirements is readRequirements, unless the same files were read under the same manifest before.
func recallRequirements(p *Project, snapshot *tree.Snapshot, lock *manifest.Lock) (requirement.Set, error) {
	documents := p.Manifest.RequirementPaths()
	if len(documents) == 0 || lock != nil && lock.Rules != finding.CurrentRules { // An older lock bears on the reading.
		return readRequirements(p, snapshot, p.Manifest, lock)
	}

	sums := snapshot.Sums()
	maps.DeleteFunc(sums, func(name, _ string) bool { return !documents.Match(name) })
	question := []string{"requirements", string(p.Config.ManifestText), fmt.Sprint(sums)}
	if set, found := bincache.Recall[requirement.Set](p.Notes(), question...); found {
		return set, nil
	}
	set, err := readRequirements(p, snapshot, p.Manifest, lock)
	if err == nil {
		bincache.Keep(p.Notes(), set, question...)
	}
	return set, err
}

// concerned returns the requirements that the suite links to, or did in the lock. They stand alone, without their parents.
func concerned(all []inventory.Requirement, suite *inventory.Suite, lock *manifest.Lock) (some []inventory.Requirement) {
	linked := map[string]bool{}
	for t := range suite.Tests() {
		for _, id := range t.Linked() {
			linked[id] = true
		}
	}
	for _, cover := range cmp.Or(lock, new(manifest.Lock)).Covers {
		linked[cover.Requirement] = true
	}

	for _, r := range all {
		if linked[r.ID] {
			r.Parents = nil
			some = append(some, r)
		}
	}
	return some
}
