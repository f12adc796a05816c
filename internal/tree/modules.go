package tree

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A Module is one go.mod of the project.
type Module struct {
	// Dir is relative to the root, and Path is the import path of that folder.
	Dir, Path string
	// Go is the version on the go line, or empty.
	Go string
	// Ginkgo is the version of Ginkgo v2 that it requires, on which the texts of specs depend.
	Ginkgo string
	// Ignore holds the paths of the ignore directives.
	Ignore []string
	// Work is the go.work under the root that go would use for the module, or empty.
	Work string
}

// Modules holds a project's modules, sorted by folder.
type Modules []Module

// ReadModules finds the modules outside testdata and vendor. A go.mod that is
// not valid still marks a module, and go reports the fault when it loads it.
func ReadModules(root string, source Source) (Modules, error) {
	var modules Modules
	works := map[string][]byte{}
	for _, name := range source.Paths() {
		base := path.Base(name)
		isModuleFile := base == "go.mod" || base == "go.work"
		if !isModuleFile || IsFixture(name) || IsVendored(name) {
			continue
		}
		data, err := source.Read(name)
		if err != nil {
			return nil, err
		}
		if base == "go.work" {
			works[path.Dir(name)] = data
		} else {
			modules = append(modules, parseModule(path.Dir(name), data))
		}
	}
	if outer, ok := enclosingModule(root); ok && modules.Of(".") == nil {
		modules = append(modules, outer)
	}
	slices.SortFunc(modules, func(a, b Module) int { return strings.Compare(a.Dir, b.Dir) })
	for i := range modules {
		modules[i].Work = workspaceOf(root, modules[i].Dir, works)
	}
	return modules, nil
}

func parseModule(dir string, data []byte) Module {
	m := Module{Dir: dir, Path: cmp.Or(modfile.ModulePath(data), dir)}
	if file, err := modfile.ParseLax("go.mod", data, nil); err == nil {
		if file.Go != nil {
			m.Go = file.Go.Version
		}
		for _, required := range file.Require {
			if required.Mod.Path == "github.com/onsi/ginkgo/v2" {
				m.Ginkgo = required.Mod.Version
			}
		}
		for _, ignore := range file.Ignore {
			m.Ignore = append(m.Ignore, ignore.Path)
		}
	}
	return m
}

// enclosingModule finds the module of a root that lies below its go.mod.
func enclosingModule(root string) (Module, bool) {
	dir := nearest(selfAndParents(root), "go.mod")
	if dir == "" || dir == root {
		return Module{}, false
	}
	data, err := ReadRegular(filepath.Join(dir, "go.mod"), MaxSource)
	m := parseModule(".", data)
	below, _ := Relative(dir, root)
	m.Path = m.ImportPath(below)
	m.Ignore = nil
	return m, !os.IsNotExist(err)
}

func workspaceOf(root, module string, works map[string][]byte) string {
	for dir := module; ; dir = path.Dir(dir) {
		if data, ok := works[dir]; ok {
			if namesModule(data, filepath.Join(root, dir), filepath.Join(root, module)) {
				return path.Join(dir, "go.work")
			}
			return ""
		}
		if dir == "." {
			return ""
		}
	}
}

// Of returns the module that a folder belongs to, or nil.
func (ms Modules) Of(dir string) *Module {
	var owner *Module
	for i := range ms {
		if m := &ms[i]; Under(dir, m.Dir) && (owner == nil || Under(m.Dir, owner.Dir)) {
			owner = m
		}
	}
	return owner
}

// Below returns a folder of the module relative to the module's own.
func (m *Module) Below(dir string) string {
	if dir == m.Dir {
		return "."
	}
	return strings.TrimPrefix(dir, m.Dir+"/")
}

// ImportPath returns the import path of a folder of the module.
func (m *Module) ImportPath(dir string) string {
	if below := m.Below(dir); m.Path == "std" && below != "." {
		return below // The standard library's paths have no prefix.
	}
	return path.Join(m.Path, m.Below(dir))
}

// Ignores reports whether an ignore directive hides the folder from go's patterns.
func (m *Module) Ignores(dir string) bool {
	below := "/" + m.Below(dir) + "/"
	return slices.ContainsFunc(m.Ignore, func(ignore string) bool {
		if rooted, ok := strings.CutPrefix(ignore, "./"); ok {
			return strings.HasPrefix(below, "/"+strings.Trim(rooted, "/")+"/")
		}
		return strings.Contains(below, "/"+strings.Trim(ignore, "/")+"/")
	})
}

// IgnoresTestsOf reports whether a folder that git ignores holds test files
// which go would take for the module's.
func (s *Snapshot) IgnoresTestsOf(m *Module, modules Modules) bool {
	found := false
	for dir := range s.ignored {
		if modules.Of(dir) != m || IsFixture(dir) {
			continue
		}
		_ = filepath.WalkDir(s.abs(dir), func(name string, entry fs.DirEntry, err error) error { // go reports what cannot be read.
			if err != nil {
				return nil
			}
			base := entry.Name()
			if entry.IsDir() && (found || patternsSkip(name)) {
				return fs.SkipDir
			}
			found = found || strings.HasSuffix(base, "_test.go")
			return nil
		})
	}
	return found
}

// patternsSkip reports whether ./... leaves out the folder at an absolute path.
func patternsSkip(dir string) bool {
	base := filepath.Base(dir)
	skippedByName := IsHiddenName(base) || base == "testdata" || base == "vendor"
	return skippedByName || exists(filepath.Join(dir, "go.mod"))
}
