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

// Unloadable reports whether go cannot be asked about the tree: it would wait on a pipe or device, or read a module from elsewhere.
func (s *Snapshot) Unloadable() bool {
	for name, e := range s.entries {
		blocksReading := e.Kind == Special || e.endsAtSpecial
		if blocksReading && goOpens(name) {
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
