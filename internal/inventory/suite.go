package inventory

import (
	"iter"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Suite is everything that a tree's sources declare.
type Suite struct {
	// Packages holds every folder with Go code of the project's own, sorted.
	Packages []*Package
	// Strays holds the look-alikes that lie in no package.
	Strays []finding.Finding
	// Buried holds the tests of the packages under testdata that the project imports. They are not inventoried.
	Buried []*Test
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

	// Excluded holds the test files that the manifest excludes. go builds them
	// with the others, so the binary lists tests that are not to run.
	Excluded []*File
	// GoFiles holds the paths of all its Go files.
	GoFiles []string
}

// A File is one test file.
type File struct {
	Path string
	// External says that its package clause ends in _test.
	External bool
	// Constraint is its build constraint in canonical form, or empty.
	Constraint string
	// Role is empty if none matches the file.
	Role  string
	Tests []*Test
	Main  Main
	// MainFramework names the framework whose cases its TestMain may start.
	MainFramework string
	// Empty says that it has no declaration, import or directive.
	Empty bool
	// Gutted says that it is Empty, and that a test in it is commented out.
	Gutted bool
	Syntax *SyntaxError
	// TearsDown says that it has a TestMain that may work after m.Run.
	TearsDown bool
	// Suspects holds the places that could keep a binary from listing its tests.
	Suspects []Suspect

	// Hidden says why go never looks at the file, whatever the settings.
	Hidden string
	// Worlds holds the settings under which go builds the file.
	Worlds []World
	// Need is set if there is no world and no manifest, and the repository means it so.
	Need *Need
	// Built says that go builds it in this run.
	Built bool
	// Unexplained says that go does not, although its constraint holds.
	Unexplained bool
}

// A Suspect is code that could keep a binary from listing or running its
// tests. It is mentioned only once that has happened.
type Suspect struct {
	Line  int
	Cause string
}

// A SyntaxError is the first one of a file.
type SyntaxError struct {
	Line, Column int
	Message      string
}

// HasTestFiles is known before the package is parsed.
func (p *Package) HasTestFiles() bool { return slices.ContainsFunc(p.GoFiles, IsTestFile) }

// IsTestFile reports whether go reads a file of this name only for tests.
func IsTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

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
		for _, p := range s.Packages {
			for t := range testsOf(p.Files) {
				if !yield(t) {
					return
				}
			}
		}
	}
}

func testsOf(files []*File) iter.Seq[*Test] {
	return func(yield func(*Test) bool) {
		for _, f := range files {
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
func (p *Package) Listing() []string { return listingOf(slices.Concat(p.Files, p.Excluded)) }

func listingOf(files []*File) (names []string) {
	for _, f := range files {
		for _, t := range f.Tests {
			if f.Built && t.Listed {
				names = append(names, t.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}
