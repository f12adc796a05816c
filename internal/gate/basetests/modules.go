package basetests

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/canonrun/canonrun/internal/tree"
)

// restoreModules gives back to each go.mod the modules that the branch dropped, since the base's tests may import them.
// It reports whether there were any.
func (s *side) restoreModules() (restored bool) {
	for _, name := range slices.Sorted(maps.Keys(s.changes)) {
		if path.Base(name) != "go.mod" || tree.IsFixture(name) || s.changes[name] == nil {
			continue
		}
		merged, folders := withDropped(s.current(name), s.changes[name].Data)
		if merged == nil {
			continue
		}
		restored = true
		dir := path.Dir(name)
		s.versions[name] = &tree.Version{Data: merged, Mode: 0o644}
		s.mergeFile(path.Join(dir, "go.sum"), func(now, then []byte) []byte { return slices.Concat(now, []byte("\n"), then) })
		s.mergeFile(path.Join(dir, "vendor/modules.txt"), withDroppedVendored)
		s.restoreDeleted(path.Join(dir, "vendor"))
		for _, folder := range folders {
			s.restoreDeleted(path.Join(dir, folder))
		}
	}
	return restored
}

// current is a file of the user's checkout, or nil.
func (s *side) current(name string) []byte {
	data, _ := tree.ReadRegular(s.files.realPath(name), tree.MaxSource)
	return data
}

func (s *side) mergeFile(name string, merge func(now, then []byte) []byte) {
	if then := s.changes[name]; then != nil {
		s.versions[name] = &tree.Version{Data: merge(s.current(name), then.Data), Mode: 0o644}
	}
}

// restoreDeleted brings back the folders below dir that the branch deleted whole.
func (s *side) restoreDeleted(dir string) {
	for name, then := range s.changes {
		if then == nil || !tree.Under(name, dir) || s.versions[name] != nil {
			continue
		}
		if _, err := os.Lstat(s.files.realPath(path.Dir(name))); err != nil {
			s.versions[name] = then
		}
	}
}

// withDropped returns the go.mod of now with the requirements that only that of then has, or nil if there are none.
// folders holds the relative paths that replace them.
func withDropped(now, then []byte) (merged []byte, folders []string) {
	file, err := modfile.Parse("go.mod", now, nil)
	old, oldErr := modfile.Parse("go.mod", then, nil)
	if err != nil || oldErr != nil || file.Module == nil {
		return nil, nil
	}

	dropped := map[string]bool{}
	for _, r := range old.Require {
		if !slices.ContainsFunc(file.Require, func(kept *modfile.Require) bool { return kept.Mod.Path == r.Mod.Path }) {
			dropped[r.Mod.Path] = true
			file.AddNewRequire(r.Mod.Path, r.Mod.Version, r.Indirect)
		}
	}
	if len(dropped) == 0 {
		return nil, nil
	}
	for _, r := range old.Replace {
		if !dropped[r.Old.Path] {
			continue
		}
		_ = file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version) // It returns no error.
		if r.New.Version == "" && !filepath.IsAbs(r.New.Path) {
			folders = append(folders, filepath.ToSlash(r.New.Path))
		}
	}
	file.Cleanup()
	return modfile.Format(file.Syntax), folders
}

// withDroppedVendored adds to a vendor/modules.txt the entries of the modules that only an earlier one has.
func withDroppedVendored(now, then []byte) []byte {
	heading := func(line string) (module string, ok bool) {
		rest, ok := strings.CutPrefix(line, "# ")
		module, _, _ = strings.Cut(rest, " ")
		return module, ok
	}
	kept := map[string]bool{}
	for line := range strings.Lines(string(now)) {
		if module, ok := heading(line); ok {
			kept[module] = true
		}
	}

	merged := slices.Clone(now)
	dropped := false
	for line := range strings.Lines(string(then)) {
		if module, ok := heading(line); ok {
			dropped = !kept[module]
		}
		if dropped {
			merged = append(merged, line...)
		}
	}
	return merged
}
