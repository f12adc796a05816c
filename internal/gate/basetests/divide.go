package basetests

import (
	"maps"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// A group is packages whose tests can run in one copy of the checkout.
type group struct {
	// fromBase holds the changed files that are tests, helpers or fixtures. The other changed files are the code that is judged.
	fromBase []string
	// causes holds, by the folder of each package, those that concern its tests.
	causes map[string][]string
	// helpers holds the folders of the packages that count as helpers here.
	helpers map[string]bool
}

// restored picks the versions that the group takes from the base.
func (g group) restored(changes map[string]*tree.Version) map[string]*tree.Version {
	versions := map[string]*tree.Version{}
	for _, name := range g.fromBase {
		versions[name] = changes[name]
	}
	return versions
}

// divide returns the groups that are worth running, of the packages in these folders.
// To its own tests a helper package is the code under test, so one that has changed makes a group of its own.
func (c *code) divide(changed, dirs []string) (groups []group) {
	helpers := c.helpers()
	hasChanged := func(dir string) bool {
		return slices.ContainsFunc(changed, func(name string) bool { return path.Dir(name) == dir })
	}

	var ordinary []string
	for _, dir := range dirs {
		if !helpers[dir] || !hasChanged(dir) {
			ordinary = append(ordinary, dir)
			continue
		}
		others := maps.Clone(helpers)
		delete(others, dir)
		groups = append(groups, c.group(changed, []string{dir}, others))
	}
	groups = append(groups, c.group(changed, ordinary, helpers))

	// With every change undone, the copy would be the base itself.
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.causes) == 0 || len(g.fromBase) == len(changed) })
}

func (c *code) group(changed, dirs []string, helpers map[string]bool) group {
	g := group{causes: map[string][]string{}, helpers: helpers}
	users := map[string][]string{}
	for _, name := range changed {
		readers, forTests := c.readers(name, helpers)
		if !forTests {
			continue
		}
		g.fromBase = append(g.fromBase, name)

		for _, reader := range readers {
			if users[reader] == nil {
				users[reader] = c.users(reader, helpers)
			}
			concerned := users[reader]
			if inventory.IsTestFile(name) { // No other package compiles it.
				concerned = []string{reader}
			}
			for _, dir := range concerned {
				if _, wanted := slices.BinarySearch(dirs, dir); wanted {
					g.causes[dir] = append(g.causes[dir], name)
				}
			}
		}
	}
	return g
}

// readers reports whether a file is there for tests alone, and returns the folders of the tests and helpers that use it.
func (c *code) readers(name string, helpers map[string]bool) (dirs []string, forTests bool) {
	if !isData(name) {
		isSource := !tree.IsVendored(name) && !isModuleFile(name)
		return []string{path.Dir(name)}, isSource && (inventory.IsTestFile(name) || helpers[path.Dir(name)])
	}

	owner := tree.FixtureOwner(name)
	if owner != "" {
		dirs = append(dirs, owner)
	}
	for _, f := range c.files {
		serves := f.isTest() || helpers[f.dir()]
		mayRead := serves || owner == "" // go keeps testdata for tests.
		uses := f.embedded(name) || mayRead && slices.ContainsFunc(f.paths, func(text string) bool { return c.leadsTo(f.dir(), text, name) })
		if uses && !serves {
			return nil, false
		}
		if uses && !slices.Contains(dirs, f.dir()) {
			dirs = append(dirs, f.dir())
		}
	}
	return dirs, len(dirs) > 0
}

func isModuleFile(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(name))
}

// users returns a folder and, if it is a helper's, those whose tests import it, directly or through other helpers.
func (c *code) users(dir string, helpers map[string]bool) []string {
	found := []string{dir}
	for i := 0; i < len(found); i++ {
		if !helpers[found[i]] {
			continue
		}
		for _, f := range c.files {
			imports := slices.ContainsFunc(f.imports, func(imported string) bool { return c.folders[imported] == found[i] })
			if imports && !slices.Contains(found, f.dir()) {
				found = append(found, f.dir())
			}
		}
	}
	return found
}

// helpers returns the folders of the packages that serve tests. Only tests and other helpers import them.
// That also holds of a library that is tested from another folder. So a helper must import package testing, or
// have no tests of its own and be used by those of a package that has code to test.
func (c *code) helpers() map[string]bool {
	hasCode := map[string]bool{}
	hasTests := map[string]bool{}
	importsTesting := map[string]bool{}
	importers := map[string][]goFile{}
	for _, f := range c.files {
		if f.isTest() {
			hasTests[f.dir()] = true
		} else {
			hasCode[f.dir()] = true
			importsTesting[f.dir()] = importsTesting[f.dir()] || slices.Contains(f.imports, "testing")
		}
		for _, imported := range f.imports {
			if dir := c.folders[imported]; dir != "" && dir != f.dir() {
				importers[dir] = append(importers[dir], f)
			}
		}
	}

	helpers := map[string]bool{}
	for dir, files := range importers {
		besideCode := slices.ContainsFunc(files, func(f goFile) bool { return f.isTest() && hasCode[f.dir()] })
		if importsTesting[dir] || besideCode && !hasTests[dir] {
			helpers[dir] = true
		}
	}
	for settled := false; !settled; {
		settled = true
		for dir := range helpers {
			if slices.ContainsFunc(importers[dir], func(f goFile) bool { return !f.isTest() && !helpers[f.dir()] }) {
				delete(helpers, dir)
				settled = false
			}
		}
	}
	return helpers
}
