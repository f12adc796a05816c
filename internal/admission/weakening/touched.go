package weakening

import (
	"bytes"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Tree is the files of a commit or a checkout, as a Source.
type Tree struct {
	tree.Source
	paths   []string
	folders map[string]string
}

// NewTree indexes the files by folder and import path.
func NewTree(source tree.Source, modules tree.Modules) Tree {
	s := Tree{source, source.Paths(), map[string]string{}}
	seen := map[string]bool{}
	for _, name := range s.paths {
		if dir := path.Dir(name); !seen[dir] && tree.IsOwnGo(name) {
			seen[dir] = true
			if module := modules.Of(dir); module != nil {
				s.folders[module.ImportPath(dir)] = dir
			}
		}
	}
	return s
}

func (s Tree) Below(dir string) []string {
	if dir == "." {
		return slices.Clone(s.paths)
	}
	from, _ := slices.BinarySearch(s.paths, dir+"/")
	to, _ := slices.BinarySearch(s.paths, dir+"0") // The character after the slash.
	return slices.Clone(s.paths[from:to])
}

func (s Tree) Folder(importPath string) string { return s.folders[importPath] }

// users says how the packages of a tree use each other, by folder.
type users struct {
	// importers holds the files that import each package.
	importers map[string][]string
	// helping holds the files that are no test files, and speak of tests.
	helping map[string]bool
	// climbing holds the text of the files for tests that name a path above their folder.
	climbing map[string][]byte
}

// SpeaksOfTests reports whether a Go file shows signs of being written for tests.
func SpeaksOfTests(data []byte) bool {
	signs := []string{`"testing"`, "/testify/", "/gomega", "/ginkgo", "gotest.tools", ".Helper()", ".FailNow()", "t.Fatal", "\tt.Error"}
	return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(data, []byte(sign)) })
}

func readUsers(now Tree) (users, error) {
	u := users{map[string][]string{}, map[string]bool{}, map[string][]byte{}}
	for _, name := range now.paths {
		if !tree.IsOwnGo(name) {
			continue
		}
		data, err := now.Read(name)
		if err != nil {
			return u, err
		}
		u.helping[name] = !inventory.IsTestFile(name) && SpeaksOfTests(data)
		if u.forTests(name) && bytes.Contains(data, []byte(`"..`)) {
			u.climbing[name] = data
		}
		imports, _ := syntax.ParseImports(data) // A file that does not parse still imports what could be read.
		for _, imported := range imports {
			if dir := now.Folder(imported.Path); dir != "" {
				u.importers[dir] = append(u.importers[dir], name)
			}
		}
	}
	return u, nil
}

func (u users) forTests(name string) bool { return inventory.IsTestFile(name) || u.helping[name] }

// serves reports whether a file can decide what the tests of other packages check.
func (u users) serves(name string) bool {
	return !inventory.IsTestFile(name) &&
		(u.helping[name] || !slices.ContainsFunc(u.importers[path.Dir(name)], func(user string) bool { return !u.forTests(user) }))
}

// readers returns the files that may read a file of cases: those of the folders above it, and those that climb to its folder.
func (u users) readers(name string, goFiles map[string][]string) (found []string) {
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		found = append(found, goFiles[dir]...)
	}
	folder := []byte(path.Base(path.Dir(name)))
	for user, data := range u.climbing {
		if bytes.Contains(data, folder) || tree.IsFixture(name) && bytes.Contains(data, []byte("testdata")) {
			found = append(found, user)
		}
	}
	return found
}

// TouchedDirs returns the folders whose tests the differing files can bear on, short of being the code under test.
func TouchedDirs(past tree.Source, now Tree, differing []string) (map[string]bool, error) {
	touched := map[string]bool{}
	before := past.Paths()
	var u users
	if slices.ContainsFunc(differing, func(name string) bool { return !inventory.IsTestFile(name) || !tree.IsOwnGo(name) }) {
		var err error
		if u, err = readUsers(now); err != nil {
			return nil, err
		}
	}
	goFiles := map[string][]string{}
	for _, name := range now.paths {
		if tree.IsOwnGo(name) {
			goFiles[path.Dir(name)] = append(goFiles[path.Dir(name)], name)
		}
	}
	var queue []string
	asked := map[string]bool{}
	for _, name := range differing {
		_, existed := slices.BinarySearch(before, name)
		switch dir := path.Dir(name); {
		case tree.IsOwnGo(name):
			queue = append(queue, name)
			if existed && !inventory.IsTestFile(name) { // A helper that was gutted may no longer look like one.
				data, err := past.Read(name)
				if err != nil {
					return nil, err
				}
				u.helping[name] = u.helping[name] || SpeaksOfTests(data)
			}
		case existed && !asked[dir]:
			asked[dir] = true
			queue = append(queue, u.readers(name, goFiles)...)
		}
	}
	for followed := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		dir := path.Dir(queue[0])
		touched[dir] = true
		if !followed[dir] && u.serves(queue[0]) {
			followed[dir] = true
			queue = append(queue, slices.DeleteFunc(slices.Clone(u.importers[dir]), func(user string) bool {
				return !u.forTests(user) && !u.serves(user)
			})...)
		}
	}
	return touched, nil
}
