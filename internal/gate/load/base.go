package load

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// MergeBase reads the suite of the commit at which HEAD left the ref that --base names.
func MergeBase(ctx context.Context, p *Project, scanned Tree, current *inventory.Suite) (drift.Base, error) {
	commit, err := p.Git().MergeBase(ctx, p.Flags.Base)
	if err != nil {
		return drift.Base{}, flags.Usagef("%w", err)
	}
	return Base(ctx, p, scanned, current, p.Flags.Base, commit)
}

// Base reads the suite of a commit from its sources, under the manifest that it had.
// The tests of a package that no difference can touch are taken from current, the suite of the tree.
func Base(ctx context.Context, p *Project, scanned Tree, current *inventory.Suite, name, commit string) (drift.Base, error) {
	base := drift.Base{Name: name, Commit: commit}
	past, err := scanned.Snapshot.Past(ctx, commit)
	if err != nil {
		return base, err
	}
	if err := readPastConfig(past, &base); err != nil {
		return base, err
	}

	m := cmp.Or(base.Manifest, new(manifest.Manifest))
	documents := m.RequirementPaths()
	isRequirements := func(name string) bool { return documents.Match(name) && requirement.IsFile(name) }
	inScope := tree.Subset{Source: past, Keep: func(name string) bool {
		declares := tree.IsOwnGo(name) || path.Base(name) == "go.mod" || isRequirements(name)
		return declares && !m.Exclude.Match(name)
	}}
	if err := past.Fetch(inScope.Paths()); err != nil {
		return base, err
	}
	modules, err := tree.ReadModules(p.Root, inScope)
	if err != nil {
		return base, err
	}

	differing := past.Differing()
	now := weakening.NewTree(scanned.Snapshot, scanned.Modules)
	touched, err := weakening.TouchedDirs(past, now, differing)
	if err != nil {
		return base, err
	}
	base.Modules = modules
	before := weakening.NewTree(tree.Subset{Source: past, Keep: past.Comparable}, modules)
	base.Sources = &drift.Sources{Before: before, After: now, Touched: touched}

	sameLayout := m.Digest() == p.Manifest.Digest() && sameModules(modules, scanned.Modules)
	everything := !sameLayout || slices.ContainsFunc(differing, isRequirements)
	reread := func(dir string) bool { return everything || touched[dir] }
	// A suite can inherit from any package, but not from its test files.
	suite, err := discover.Parse(ctx, tree.Subset{Source: past, Keep: func(name string) bool {
		return tree.IsOwnGo(name) && (reread(path.Dir(name)) || !inventory.IsTestFile(name))
	}}, modules, m)
	if err != nil {
		return base, err
	}
	requirements, err := readRequirements(p, inScope, m, drift.NewerLock(p.Config.Lock(), base.Lock))
	requirement.Link(suite, requirements.All) // What was wrong then is no finding now.
	base.Requirements = requirements.All
	base.Notes = append(base.Notes, syntaxNotes(name, suite)...)
	base.Tests = pastTests(scanned, suite, current, reread)
	return base, err
}

func readPastConfig(past *tree.Past, base *drift.Base) error {
	if !past.Has(manifest.FileName) {
		return nil
	}
	data, err := past.Read(manifest.FileName)
	if err != nil {
		return err
	}
	m, problems := manifest.Parse(data, rulebook.All)
	base.Manifest = m
	if m == nil {
		base.BadManifest = true
		base.Notes = append(base.Notes,
			fmt.Sprintf("%s of %s cannot be read, so policy is not compared: %s", problems[0].Position(), base.Name, problems[0].Message))
	}
	if past.Has(manifest.LockName) {
		data, err = past.Read(manifest.LockName)
		base.Lock, _ = manifest.ParseLock(data) // What can be read of it will do.
	}
	return err
}

func sameModules(before, after tree.Modules) bool {
	return slices.EqualFunc(before, after, func(a, b tree.Module) bool {
		return a.Dir == b.Dir && a.Path == b.Path && slices.Equal(a.Ignore, b.Ignore)
	})
}

// syntaxNotes stop nothing: the branch may be the one that mends the file.
func syntaxNotes(base string, suite *inventory.Suite) (notes []string) {
	for _, f := range suite.Files() {
		if e := f.Syntax; e != nil {
			note := fmt.Sprintf("%s:%d of %s does not parse, so what it held can leave unseen: %s", f.Path, e.Line, base, e.Message)
			notes = append(notes, note)
		}
	}
	return notes
}

// pastTests joins the tests that were read again to the tree's others.
func pastTests(scanned Tree, past, current *inventory.Suite, reread func(dir string) bool) (tests []inventory.Test) {
	for p, f := range past.Files() {
		fixture := slices.Contains(scanned.FixtureModules, scanned.Modules.Of(p.Dir))
		for _, t := range f.Tests {
			t.Inert = t.Inert || fixture
			tests = append(tests, *t)
		}
	}
	for p, f := range current.Files() {
		for _, t := range f.Tests {
			if !reread(p.Dir) {
				tests = append(tests, *t)
			}
		}
	}
	slices.SortStableFunc(tests, func(a, b inventory.Test) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File)) })
	return tests
}
