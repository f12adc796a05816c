package tree

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// SetAside takes every package's Go files and testdata out of the snapshot, and the lock, so that a run of a few packages need not
// hash them. TakeBack and Settle bring some back. It comes before Hash.
func (s *Snapshot) SetAside() {
	packages := s.GoFolders()
	s.aside = map[string]*Entry{}
	for name, e := range s.entries {
		isPackages := strings.HasSuffix(name, ".go") && !IsFixture(name) || packages[FixtureOwner(name)]
		if isPackages && !s.isReadByCanonrun(name) || name == LockName {
			s.aside[name] = e
			delete(s.entries, name)
		}
	}
}

// TakeBack restores the files of the packages in these folders, or with nil of all. They have no hash yet.
func (s *Snapshot) TakeBack(dirs map[string]bool) {
	for name := range s.aside {
		if dirs == nil || name != LockName && (dirs[FixtureOwner(name)] || dirs[path.Dir(name)]) {
			s.takeBack(name)
		}
	}
}

func (s *Snapshot) takeBack(name string) {
	if e := s.aside[name]; e != nil {
		s.entries[name] = e
		delete(s.aside, name)
	}
}

// GoFolders returns the folders that hold Go code of the project's own, whether or not it is set aside.
func (s *Snapshot) GoFolders() map[string]bool {
	folders := map[string]bool{}
	for _, entries := range []map[string]*Entry{s.entries, s.aside} {
		for name := range entries {
			if IsOwnGo(name) {
				folders[path.Dir(name)] = true
			}
		}
	}
	return folders
}

// FixtureOwner returns the folder whose testdata holds the file, or "".
func FixtureOwner(name string) string {
	above, _, found := strings.Cut("/"+name, "/testdata/")
	if !found {
		return ""
	}
	return path.Clean("." + above)
}

// Aside returns the files that are set aside. They are read as they are at present.
func (s *Snapshot) Aside() Source { return asideFiles{s} }

type asideFiles struct{ of *Snapshot }

func (a asideFiles) Paths() []string { return slices.Sorted(maps.Keys(a.of.aside)) }

// Read takes a file that cannot be read as empty: it belongs to no package of the run.
func (a asideFiles) Read(name string) ([]byte, error) {
	data, _ := ReadRegular(a.of.abs(name), MaxSource)
	return data, nil
}
