package basetests

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/tree"
)

// A side is the base's tests with one version of the code: the branch's, or the base's own.
type side struct {
	Input
	// project is the run's, moved to the copy.
	project *load.Project
	changes map[string]*tree.Version
	files   *checkout
	// versions holds the files that differ from the checkout's. A nil one is absent.
	versions map[string]*tree.Version
	// helpers holds the folders of the helper packages, whose declarations may be taken out as a test file's.
	helpers map[string]bool
	// work is the folder of the binaries.
	work string

	targets map[string]runner.Target
	// problems says, by folder, why there is no binary.
	problems map[string]string
	// cuts holds, by file, the declarations that were taken out because they do not compile.
	cuts map[string][]cut
	// leftOut holds the test files that go does not build with these flags.
	leftOut map[string]bool
}

func (s *stage) newSide(files *checkout, name string, versions map[string]*tree.Version) *side {
	moved := *s.project
	moved.Root = files.root
	moved.Dir = files.root
	moved.Flags = plainFlags(s.project.Flags)
	return &side{
		Input: s.Input, project: &moved, changes: s.changes, files: files, versions: maps.Clone(versions),
		work: filepath.Join(files.work, name), targets: map[string]runner.Target{}, problems: map[string]string{},
		cuts: map[string][]cut{}, leftOut: map[string]bool{},
	}
}

// plainFlags keeps what decides how tests build and behave, and drops what measures, repeats or writes files.
func plainFlags(f flags.Values) flags.Values {
	plain := flags.Values{
		Tags: f.Tags, Race: f.Race, Short: f.Short, Timeout: f.Timeout, Shuffle: f.Shuffle, Parallel: f.Parallel, Jobs: f.Jobs,
		Run: f.Run, Skip: f.Skip, Args: f.Args, Vet: "off",
		// With -e the compiler reports every error, not only ten. The user's own -gcflags follows, and so wins.
		BuildFlags: []string{"-gcflags=-e"},
	}
	for _, word := range f.BuildFlags {
		if !strings.HasPrefix(word, "-test.") && flags.ParseWord(word, "").Name != "work" {
			plain.BuildFlags = append(plain.BuildFlags, word)
		}
	}
	return plain
}

// buildWhatCompiles builds the tests, by folder. It takes out each declaration that the compiler rejects, and tries again.
func (s *side) buildWhatCompiles(ctx context.Context, tests map[string][]*inventory.Test) error {
	dirs := slices.Sorted(maps.Keys(tests))
	plain := maps.Clone(s.versions)
	restored := s.restoreModules()
	packages, err := s.load(ctx, dirs)
	if err == nil && restored && len(s.problems) > 0 { // The dropped modules may no longer fit, and not every test needs them.
		s.versions = plain
		s.files.holds = nil
		clear(s.problems)
		packages, err = s.load(ctx, dirs)
	}
	if err != nil {
		return err
	}

	for _, pkg := range packages {
		for _, t := range tests[pkg.Dir] {
			s.leftOut[t.File] = !slices.Contains(pkg.TestFiles, t.File) && len(pkg.Errors) == 0
		}
	}
	for len(packages) > 0 {
		failures, err := s.build(ctx, packages)
		if err != nil {
			return err
		}
		if packages, err = s.cutRejected(failures); err != nil {
			return err
		}
	}

	for dir, target := range s.targets {
		for _, t := range tests[dir] {
			if t.Listed && !s.leftOut[t.File] && s.cutBecause(t) == "" {
				target.Owed = append(target.Owed, t.Name)
			}
		}
		slices.Sort(target.Owed)
		target.Owed = slices.Compact(target.Owed)
		s.targets[dir] = target
	}
	maps.DeleteFunc(s.targets, func(_ string, t runner.Target) bool { return len(t.Owed) == 0 })
	return nil
}

// buildLike builds, in these folders, just the tests that another side has.
func (s *side) buildLike(ctx context.Context, other *side, dirs []string) error {
	for name := range other.cuts {
		s.versions[name] = other.versions[name]
	}
	packages, err := s.load(ctx, dirs)
	if err != nil {
		return err
	}
	_, err = s.build(ctx, packages) // Without a binary, no failure is confirmed.
	for dir, target := range s.targets {
		target.Owed = other.targets[dir].Owed
		s.targets[dir] = target
	}
	return err
}

// load lays out the files, and asks go for the packages in these folders.
func (s *side) load(ctx context.Context, dirs []string) (packages []*gotool.Package, err error) {
	if err := s.files.lay(ctx, s); err != nil {
		return nil, err
	}
	inRoot := tree.Subset{Source: s.files.laidOut(s), Keep: func(name string) bool { return !strings.HasPrefix(name, "../") }}
	modules, err := tree.ReadModules(s.files.root, inRoot)
	if err != nil {
		return nil, err
	}
	var used []*tree.Module
	for _, dir := range dirs {
		if m := modules.Of(dir); m == nil {
			s.problems[dir] = "lies in no module now"
		} else if !slices.Contains(used, m) {
			used = append(used, m)
		}
	}

	settings := load.GoSettings(s.project, s.Tree.Commit())
	settings.Environ = s.files.environ(slices.Concat(settings.Environ, s.Exports, s.Scratch.Environ()))
	settings.Excluded = func(string) bool { return false }
	for _, unit := range gotool.Units(s.files.root, used, settings) {
		unit.Only = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !slices.Contains(unit.Modules, modules.Of(dir)) })
		loaded, err := unit.Load(ctx)
		if err != nil {
			return nil, err
		}
		if len(loaded.Packages) == 0 && loaded.Problem != "" {
			for _, dir := range unit.Only {
				s.problems[dir] = "does not load with this code: " + firstError(loaded.Problem)
			}
		}
		for _, pkg := range loaded.Packages {
			if len(pkg.TestFiles) > 0 || len(pkg.Errors) > 0 {
				packages = append(packages, pkg)
			}
		}
	}
	return packages, nil
}

// build adds a target for each package that builds.
func (s *side) build(ctx context.Context, packages []*gotool.Package) ([]gotool.BuildFailure, error) {
	builder := gotool.Builder{
		Cache: &bincache.Cache{Work: s.work}, Events: io.Discard,
		Progress: func(int) {}, Notef: func(string, ...any) {}, Ready: func(*gotool.Package, string) {},
	}
	built, err := builder.Build(ctx, packages)
	if err != nil {
		return nil, err
	}

	converters := map[*gotool.Unit]string{}
	for _, pkg := range packages {
		if built.Binaries[pkg.Dir] == "" {
			continue
		}
		if converters[pkg.Unit] == "" {
			if converters[pkg.Unit], err = pkg.Unit.Converter(ctx, s.work); err != nil {
				return nil, err
			}
		}
		s.targets[pkg.Dir] = runner.Target{
			Package: pkg.ImportPath, Dir: pkg.Dir, Folder: s.files.path(pkg.Dir), Binary: built.Binaries[pkg.Dir],
			Env: pkg.Unit.TestEnviron(pkg.Dir), Converter: converters[pkg.Unit],
		}
	}
	return built.Failures, nil
}
