package tree

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// describeLink notes where a link leads. It opens nothing.
func (s *Snapshot) describeLink(e *Entry) {
	e.Kind = Link
	target, _ := os.Readlink(s.abs(e.Path)) // If it is gone, it leads nowhere.
	e.Target = filepath.ToSlash(target)
	info, err := os.Stat(s.abs(e.Path))
	if err != nil {
		return
	}
	e.endless = !info.Mode().IsRegular() && !info.IsDir()
	end, err := filepath.EvalSymlinks(s.abs(e.Path))
	if rel, inside := Relative(s.Root, end); err == nil && inside && !e.endless {
		e.Inside = true
		e.end = rel
		e.toFile = !info.IsDir()
		e.readable = e.toFile
		e.Document = e.toFile && isDocument(e.Path) && isDocument(rel)
	}
}

// isEditorLock reports whether the file is what Emacs keeps beside one that is being edited: a link whose text names a process.
func (s *Snapshot) isEditorLock(name string, mode os.FileMode) bool {
	if mode&os.ModeSymlink == 0 || !strings.HasPrefix(path.Base(name), ".#") {
		return false
	}
	_, err := os.Stat(s.abs(name))
	return err != nil
}

// placeLinks tells the links that lie apart from the tests from the others, by what is known so far.
func (s *Snapshot) placeLinks() {
	var links []*Entry
	for _, e := range s.entries {
		if e.Kind == Link && !e.Document {
			links = append(links, e)
		}
	}
	if len(links) == 0 {
		return
	}
	testDirs := map[string]bool{}
	goSource := map[string]bool{}
	compiled := map[string]bool{}
	for name := range s.entries {
		if strings.HasSuffix(name, ".go") {
			markWithParents(goSource, name)
		}
		if strings.HasSuffix(name, "_test.go") {
			testDirs[path.Dir(name)] = true
		}
	}
	for name := range s.inputs.Files {
		markWithParents(compiled, name)
	}
	for _, e := range links {
		name := e.Path
		built := compiled[name] || isGoInput(name) || isOtherSource(name) && s.inputs.Dirs[path.Dir(name)]
		toGo := goSource[e.end] || e.toFile && strings.HasSuffix(e.end, ".go")
		amongTests := IsFixture(name+"/") || testDirs[path.Dir(name)]
		policy := name == ManifestName || name == LockName || s.Reads != nil && s.Reads(name)
		e.Apart = !built && !toGo && !amongTests && !policy
		if e.readable = e.toFile && !e.Apart; !e.readable {
			e.digest = nil
		}
	}
}

func markWithParents(set map[string]bool, name string) {
	for ; !set[name]; name = path.Dir(name) {
		set[name] = true
	}
}

// Unloadable reports whether go cannot be asked about the tree: it would wait on a pipe or device, or read a module from elsewhere.
func (s *Snapshot) Unloadable() bool {
	for name, e := range s.entries {
		endless := (e.Kind == Special || e.endless) && (isGoInput(name) || isOtherSource(name))
		if endless || e.Kind == Link && !e.Inside && isGoInput(name) && !strings.HasSuffix(name, ".go") {
			return true
		}
	}
	return false
}
