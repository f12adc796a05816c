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
	e.endsAtSpecial = !info.Mode().IsRegular() && !info.IsDir()
	end, err := filepath.EvalSymlinks(s.abs(e.Path))
	if rel, inside := Relative(s.Root, end); err == nil && inside && !e.endsAtSpecial {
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

// markLinksApart sets Apart on each link that no build, test or rule can depend on. It is called again once go has named its inputs.
func (s *Snapshot) markLinksApart() {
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
		otherSourceInPackage := isOtherSource(name) && s.inputs.Dirs[path.Dir(name)]
		built := compiled[name] || isGoInput(name) || otherSourceInPackage
		leadsToGo := goSource[e.end] || e.toFile && strings.HasSuffix(e.end, ".go")
		amongTests := IsFixture(name+"/") || testDirs[path.Dir(name)]
		mattersToGo := built || leadsToGo || amongTests

		e.Apart = !mattersToGo && !s.isReadByCanonrun(name)
		e.readable = e.toFile && !e.Apart
		if !e.readable {
			e.digest = nil
		}
	}
}

func (s *Snapshot) isReadByCanonrun(name string) bool {
	if name == ManifestName || name == LockName {
		return true
	}
	return s.Reads != nil && s.Reads(name)
}

func markWithParents(set map[string]bool, name string) {
	for ; !set[name]; name = path.Dir(name) {
		set[name] = true
	}
}

// Unloadable reports whether go cannot be asked about the tree: it would wait on a pipe or device, or read a module from elsewhere.
func (s *Snapshot) Unloadable() bool {
	for name, e := range s.entries {
		blocksReading := e.Kind == Special || e.endsAtSpecial
		readByGo := isGoInput(name) || isOtherSource(name)
		if blocksReading && readByGo {
			return true
		}
		leavesRoot := e.Kind == Link && !e.Inside
		isModuleFile := isGoInput(name) && !strings.HasSuffix(name, ".go")
		if leavesRoot && isModuleFile {
			return true
		}
	}
	return false
}
