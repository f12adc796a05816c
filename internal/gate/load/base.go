package load

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// Branch compares the tree with its merge base with what --base names. renamed holds pairs of the form OLD=NEW.
func (s *Survey) Branch(ctx context.Context, state drift.State, renamed ...string) (*drift.Branch, error) {
	commit, err := s.Git().MergeBase(ctx, s.Flags.Base)
	if err != nil {
		return nil, flags.Usagef("%w", err)
	}
	return s.BranchFrom(ctx, state, s.Flags.Base, commit, renamed...)
}

// BranchFrom compares the tree with a commit, given the reasons in the commits that HEAD has and the ref has not.
func (s *Survey) BranchFrom(ctx context.Context, state drift.State, ref, commit string, renamed ...string) (*drift.Branch, error) {
	base, err := s.BaseAt(ctx, ref, commit)
	if err != nil {
		return nil, err
	}
	messages, cut, err := s.Git().Messages(ctx, ref)
	if err != nil {
		return nil, err
	}
	if cut {
		s.Observer.Notef("this shallow clone may lack commits of the branch, and so their trailers: run `git fetch --unshallow`")
	}
	trailers, malformed := drift.ReadTrailers(messages)
	base.Trailers = trailers
	branch, err := state.Since(base, s.Lock, rulebook.All, renamed...)
	if err == nil {
		s.note(slices.Concat(branch.Notes, malformed))
	}
	return branch, err
}

func (s *Survey) note(notes []string) {
	for _, note := range notes {
		s.Observer.Notef("%s", note)
	}
}

// BaseAt reads the suite of a commit from its sources, under the manifest that it had.
// The tests of a package that no difference can touch are taken from the tree.
func (s *Survey) BaseAt(ctx context.Context, name, commit string) (drift.Base, error) {
	base := drift.Base{Name: name, Commit: commit}
	past, err := s.Snapshot.Past(ctx, commit)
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
		return (tree.IsOwnGo(name) || path.Base(name) == "go.mod" || isRequirements(name)) && !m.Exclude.Match(name)
	}}
	if err := past.Fetch(inScope.Paths()); err != nil {
		return base, err
	}
	modules, err := tree.ReadModules(s.Root, inScope)
	if err != nil {
		return base, err
	}
	differing := past.Differing()
	now := newSide(s.Snapshot, s.Modules)
	touched, err := touchedDirs(past, now, differing)
	if err != nil {
		return base, err
	}
	base.Modules = modules
	base.Sources = &drift.Sources{Before: newSide(tree.Subset{Source: past, Keep: past.Comparable}, modules), After: now, Touched: touched}
	everything := m.Digest() != s.Manifest.Digest() || slices.ContainsFunc(differing, isRequirements) || !sameModules(modules, s.Modules)
	reread := func(dir string) bool { return everything || touched[dir] }
	// A suite can inherit from any package, but not from its test files.
	suite, err := discover.Parse(ctx, tree.Subset{Source: past, Keep: func(name string) bool {
		return tree.IsOwnGo(name) && (reread(path.Dir(name)) || !inventory.IsTestFile(name))
	}}, modules, m)
	if err != nil {
		return base, err
	}
	requirements, err := s.readRequirements(inScope, m)
	requirement.Link(suite, requirements.All) // What was wrong then is no finding now.
	base.Requirements = requirements.All
	base.Notes = append(base.Notes, syntaxNotes(name, suite)...)
	base.Tests = s.pastTests(suite, reread)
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
	if base.Manifest, base.BadManifest = m, m == nil; m == nil {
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
func (s *Survey) pastTests(past *inventory.Suite, reread func(dir string) bool) (tests []inventory.Test) {
	for p, f := range past.Files() {
		fixture := slices.Contains(s.FixtureModules, s.Modules.Of(p.Dir))
		for _, t := range f.Tests {
			t.Inert = t.Inert || fixture
			tests = append(tests, *t)
		}
	}
	for p, f := range s.Suite.Files() {
		for _, t := range f.Tests {
			if !reread(p.Dir) {
				tests = append(tests, *t)
			}
		}
	}
	slices.SortStableFunc(tests, func(a, b inventory.Test) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File)) })
	return tests
}
