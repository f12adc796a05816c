package drift

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/gherkin"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

func testKey(t manifest.Test) string { return t.ID + "\x00" + t.File }

// lockedTests returns the lock's tests in the form that Compare takes.
//
// A git merge brings back a deleted line if the other branch changed the line beside
// it, so a lock can hold entries that are out of date. They are dropped here.
// Where nothing tells which of two versions is the later, unsettled has a finding.
func (s State) lockedTests(lock *manifest.Lock) (tests []inventory.Test, unsettled []finding.Finding) {
	files, filesNow := indexBoth(lock.Files, s.Lock.Files, filePath)
	locked, now := indexBoth(lock.Tests, s.Lock.Tests, testKey)
	inert := setOf(lock.Inert)
	unlinked := map[link]bool{}
	for _, d := range lock.Dispositions {
		if d.Fate.Leaves() { // A test that is back must be locked anew, or it could leave again unnoticed.
			delete(locked, testKey(manifest.Test{ID: d.ID, File: d.File}))
		} else if d.Fate == manifest.Unlinked {
			unlinked[link{d.To, d.ID}] = true
		}
	}
	unsettled = slices.Concat(settleFiles(lock, files, filesNow), settleTests(lock, locked, now))

	covers := map[string][]string{}
	for _, c := range lock.Covers {
		if !unlinked[link{c.Requirement, c.ID}] {
			key := testKey(manifest.Test{ID: c.ID, File: c.File})
			covers[key] = append(covers[key], c.Requirement)
		}
	}

	byID := map[string]*inventory.Test{}
	for _, t := range s.Tests {
		byID[t.ID] = t
	}
	tests = make([]inventory.Test, 0, len(locked))
	for _, key := range slices.Sorted(maps.Keys(locked)) {
		t := locked[key]
		current := cmp.Or(byID[t.ID], new(inventory.Test))
		file := files[t.File]
		if file.Path == "" && filesNow[t.File].Path == "" { // One branch added the test while another moved its file.
			file.Role = current.Role
			file.Constraint = current.Constraint
		}
		name := cmp.Or(current.Name, testName(t, lock.Modules))
		packageDir := ""
		if gherkin.IsFile(t.File) {
			packageDir, name = splitScenario(t.ID, lock)
		}
		tests = append(tests, inventory.Test{
			ID: t.ID, Package: strings.TrimSuffix(t.ID, "."+name), Name: name, File: t.File, PackageDir: packageDir,
			Role: file.Role, Constraint: file.Constraint, Fingerprint: t.Fingerprint, Covers: covers[key],
			Inert: inert[manifest.Inert{ID: t.ID, File: t.File}],
		})
	}

	if !slices.Contains(lock.Digests, s.Manifest.Digest()) || s.Manifest.Mentions(admission.DuplicateTest.Code) {
		return tests, unsettled
	}
	exists := func(t *inventory.Test) bool { return now[testKey(manifest.Test{ID: t.ID, File: t.File})].ID != "" }
	return withoutOldPlaces(tests, exists), unsettled
}

// withoutOldPlaces drops the line that a git merge brought back for a test that has moved to another file of its package.
// It assumes that duplicate tests are refused: then two declarations of one id that are built together cannot both
// be real. Suite methods are exempt, since a package and its external tests may each have a suite of the same name,
// and so are scenarios, whose titles two files may share.
func withoutOldPlaces(tests []inventory.Test, exists func(*inventory.Test) bool) []inventory.Test {
	type declaration struct {
		id, dir, builtWhen string
		inert              bool
	}
	of := func(t *inventory.Test) declaration { return declaration{t.ID, t.Dir(), t.BuiltWhen(), t.Inert} }
	present := map[declaration]bool{}
	for _, t := range pointers(tests) {
		present[of(t)] = present[of(t)] || exists(t)
	}

	return slices.DeleteFunc(tests, func(t inventory.Test) bool {
		isMethod := strings.Contains(t.Name, ".") || t.PackageDir != ""
		return !isMethod && !exists(&t) && present[of(&t)]
	})
}

// splitScenario returns the folder of a scenario's package, which its file does not show, and its name.
func splitScenario(id string, lock *manifest.Lock) (dir, name string) {
	modules := asModules(lock.Modules)
	name = id
	for _, p := range lock.Packages {
		importPath := p.Dir
		if m := modules.Of(p.Dir); m != nil {
			importPath = m.ImportPath(p.Dir)
		}
		if rest, ok := strings.CutPrefix(id, importPath+"."); ok && len(rest) < len(name) {
			dir = p.Dir
			name = rest
		}
	}
	return dir, name
}

func asModules(locked []manifest.Module) tree.Modules {
	modules := make(tree.Modules, len(locked))
	for i, m := range locked {
		modules[i] = tree.Module{Dir: m.Dir, Path: m.Path}
	}
	return modules
}

// testName takes the import path off an id. A dot alone does not show where that ends.
func testName(t manifest.Test, locked []manifest.Module) string {
	if m := asModules(locked).Of(path.Dir(t.File)); m != nil {
		if name, ok := strings.CutPrefix(t.ID, m.ImportPath(path.Dir(t.File))+"."); ok {
			return name
		}
	}
	return t.ID[strings.LastIndexByte(t.ID, '.')+1:]
}
