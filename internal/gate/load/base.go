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
	"github.com/canonrun/canonrun/internal/inventory/gherkin"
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
		declares := tree.IsOwnGo(name) || gherkin.IsFile(name) || path.Base(name) == "go.mod" || isRequirements(name)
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
	everything = everything || slices.ContainsFunc(differing, gherkin.IsFile) // Any package may run its scenarios.
	reread := func(dir string) bool { return everything || touched[dir] }
	// A suite can inherit from any package, but not from its test files.
	suite, err := discover.Parse(ctx, tree.Subset{Source: past, Keep: func(name string) bool {
		if gherkin.IsFile(name) {
			return true
		}
		return tree.IsOwnGo(name) && (reread(path.Dir(name)) || !inventory.IsTestFile(name))
	}}, modules, m)
	if err != nil {
		return base, err
	}
	requirements, err := readRequirements(p, inScope, m, drift.NewerLock(p.Config.Lock(), base.Lock))
	if err != nil {
		return base, err
	}
	requirement.Link(suite, requirements.All) // What was wrong then is no finding now.
	base.Requirements = requirements.All
	base.Notes = append(base.Notes, syntaxNotes(name, suite)...)
	base.Tests = pastTests(scanned, suite, current, reread)

	for _, f := range suite.Files() {
		if f.Syntax != nil && past.Unfiltered(f.Path) {
			return base, stillFiltered(f.Path, name)
		}
	}
	return base, checkPastRequirements(past, requirements, &base)
}

// stillFiltered is the error for a file that cannot be read because git gave its stored form.
func stillFiltered(file, base string) error {
	return flags.Usagef("%s of %s cannot be read, since git's filter left it as it is stored: "+
		"install or unlock the filter, and fetch what it needs, as with `git lfs fetch --all`", file, base)
}

// checkPastRequirements has the base's lock stand in for documents that may not have been read whole.
func checkPastRequirements(past *tree.Past, set requirement.Set, base *drift.Base) error {
	for _, f := range slices.Concat(set.Problems, set.Warnings) {
		isStored := past.Unfiltered(f.File) && f.Code != requirement.UnknownParent.Code
		if isStored && base.Lock == nil {
			return stillFiltered(f.File, base.Name)
		}
		if isStored || len(set.Problems) > 0 {
			base.SomeRequirementsUnread = true
			base.Notes = append(base.Notes, fmt.Sprintf("%s of %s cannot be read whole, so the missing requirements are taken from its lock: %s",
				f.File, base.Name, f.Message))
			break
		}
	}
	return nil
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
	if m == nil && past.Unfiltered(manifest.FileName) {
		return stillFiltered(manifest.FileName, base.Name)
	}
	if m == nil {
		base.BadManifest = true
		base.Notes = append(base.Notes,
			fmt.Sprintf("%s of %s cannot be read, so policy is not compared: %s", problems[0].Position(), base.Name, problems[0].Message))
	}
	return readPastLock(past, base)
}

func readPastLock(past *tree.Past, base *drift.Base) error {
	if !past.Has(manifest.LockName) {
		return nil
	}
	data, err := past.Read(manifest.LockName)
	if err != nil {
		return err
	}

	var problems []manifest.LockProblem
	base.Lock, problems = manifest.ParseLock(data)
	i := slices.IndexFunc(problems, func(p manifest.LockProblem) bool { return !p.Conflict })
	if i < 0 {
		return nil
	}
	if past.Unfiltered(manifest.LockName) {
		return stillFiltered(manifest.LockName, base.Name)
	}
	base.Notes = append(base.Notes,
		fmt.Sprintf("%s of %s cannot be read, so only the lock's other lines count: %s", problems[i].Position(), base.Name, problems[i].Message))
	return nil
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
