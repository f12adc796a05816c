package inventory

import (
	"context"
	"iter"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Suite is everything that a tree's sources declare.
type Suite struct {
	// Packages holds every folder with Go code of the project's own, sorted.
	Packages []*Package
	// Strays holds the look-alikes that lie in no package.
	Strays []finding.Finding
}

// A Package is one folder.
type Package struct {
	Dir, ImportPath string
	// Module is nil if no go.mod covers the folder.
	Module *tree.Module
	// Files holds the test files, sorted.
	Files []*File
	// LookAlikes holds what seems to be a test and is none, or checks nothing.
	LookAlikes []finding.Finding
	// Selected says that the run is about this package.
	Selected bool

	// excluded holds the test files that the manifest excludes. go builds them
	// with the others, so the binary lists tests that are not to run.
	excluded []*File
	goFiles  []string
}

// A File is one test file.
type File struct {
	Path string
	// External says that its package clause ends in _test.
	External bool
	// Constraint is its build constraint in canonical form, or empty.
	Constraint string
	// Role is empty if none matches the file.
	Role    string
	Tests   []*Test
	HasMain bool
	// Empty says that it has no declaration, import or directive.
	Empty  bool
	Syntax *SyntaxError
	// Suspects holds the places that could keep a binary from listing its tests.
	Suspects []Suspect

	// Hidden says why go never looks at the file, whatever the settings.
	Hidden string
	// Worlds holds the settings under which go builds the file.
	Worlds []World
	// Built says that go builds it in this run.
	Built bool
	// Unexplained says that go does not, although its constraint holds.
	Unexplained bool

	// defaults is what the file and its role say of its tests, and directiveLines where its other directives stand.
	defaults       statement
	directiveLines []int
}

// A SyntaxError is the first one of a file.
type SyntaxError struct {
	Line, Column int
	Message      string
}

// Parse reads what the files declare. It is purely syntactic.
func Parse(ctx context.Context, source tree.Source, modules tree.Modules, m *manifest.Manifest) (*Suite, error) {
	suite := &Suite{Packages: slices.DeleteFunc(Folders(source, modules), func(p *Package) bool {
		return !slices.ContainsFunc(p.goFiles, func(name string) bool { return !m.Exclude.Match(name) })
	})}
	own, corpora := map[string]bool{}, corpora(source)
	for _, p := range suite.Packages {
		own[p.ImportPath] = true
	}
	readings := make([]*reading, len(suite.Packages))
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range suite.Packages {
		readings[i] = &reading{Package: p, inTree: func(importPath string) bool { return own[importPath] }, corpus: corpora[p.Dir]}
		group.Go(func() error {
			if err := inner.Err(); err != nil {
				return err
			}
			return readings[i].read(source, m)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	doubts, err := suite.orphans(source, corpora)
	if err != nil {
		return nil, err
	}
	// Suites can inherit across packages, so they wait until all are read.
	all := graph{}
	for _, r := range readings {
		maps.Copy(all, r.decls)
	}
	for _, r := range readings {
		maps.Copy(all, r.decls) // Of two modules with one path, a package's own declarations count.
		doubts = append(append(doubts, r.doubts...), all.findSuites(r)...)
	}
	if err := suite.settle(ctx, source, doubts); err != nil {
		return nil, err
	}
	for _, p := range suite.Packages {
		p.reportStrayDirectives()
		p.LookAlikes = slices.DeleteFunc(p.LookAlikes, func(f finding.Finding) bool { return m.Exclude.Match(f.File) })
	}
	return suite, nil
}

// Folders returns the packages of a tree, going by the names of its files alone.
func Folders(source tree.Source, modules tree.Modules) []*Package {
	var pkgs []*Package
	byDir := map[string]*Package{}
	for _, name := range source.Paths() {
		// go reads no x_test.GO, which makes it a place to lose a test in.
		if !tree.IsOwnGo(strings.TrimSuffix(name, path.Ext(name)) + strings.ToLower(path.Ext(name))) {
			continue
		}
		dir := path.Dir(name)
		p := byDir[dir]
		if p == nil {
			p = &Package{Dir: dir, ImportPath: dir, Module: modules.Of(dir)}
			if p.Module != nil {
				p.ImportPath = p.Module.ImportPath(dir)
			}
			byDir[dir], pkgs = p, append(pkgs, p)
		}
		p.goFiles = append(p.goFiles, name)
	}
	slices.SortFunc(pkgs, func(a, b *Package) int { return strings.Compare(a.Dir, b.Dir) })
	return pkgs
}

// HasTestFiles is known before the package is parsed.
func (p *Package) HasTestFiles() bool { return slices.ContainsFunc(p.goFiles, isTestFile) }

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

// Files yields every test file with its package.
func (s *Suite) Files() iter.Seq2[*Package, *File] {
	return func(yield func(*Package, *File) bool) {
		for _, p := range s.Packages {
			for _, f := range p.Files {
				if !yield(p, f) {
					return
				}
			}
		}
	}
}

// Tests yields every declared test.
func (s *Suite) Tests() iter.Seq[*Test] {
	return func(yield func(*Test) bool) {
		for _, f := range s.Files() {
			for _, t := range f.Tests {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// Package returns the package in a folder, or nil.
func (s *Suite) Package(dir string) *Package {
	i, found := slices.BinarySearchFunc(s.Packages, dir, func(p *Package, dir string) int { return strings.Compare(p.Dir, dir) })
	if !found {
		return nil
	}
	return s.Packages[i]
}

// Listing returns the names that the package's binary must list, sorted, with repeats.
func (p *Package) Listing() []string {
	var names []string
	for _, f := range slices.Concat(p.Files, p.excluded) {
		for _, t := range f.Tests {
			if f.Built && t.Listed {
				names = append(names, t.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}
