package watch

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/canonrun/canonrun/internal/tree"
)

// Compiled holds the absolute paths of what go needed in a run, and a walk may leave out: git ignores it, or it lies outside the root.
type Compiled struct {
	Files []string
	// Missing holds the folders of imported packages that do not exist, perhaps until they are generated.
	Missing []string
}

// Follow adds what the last run compiled. It stays followed, since the next run may compile less.
func (w *Watcher) Follow(compiled Compiled) {
	for _, file := range compiled.Files {
		if name, _ := tree.Relative(w.Git.Dir, file); name != "" { // It has no name if it lies on another drive.
			w.compiled[name] = true
			w.compiledDirs[path.Dir(name)] = true
		}
	}
	for _, folder := range compiled.Missing {
		if name, inside := tree.Relative(w.Git.Dir, folder); inside {
			w.compiledDirs[name] = true
		}
	}
}

// addCompiled watches the followed folders. It adds to names the followed files, and the Go files beside them.
func (w *Watcher) addCompiled(names map[string]bool) error {
	for dir := range w.compiledDirs {
		if err := w.watchNearest(w.abs(dir)); err != nil {
			return err
		}
		entries, _ := os.ReadDir(w.abs(dir)) // A folder that is gone has no files.
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); w.isCompiled(name) {
				names[name] = true
			}
		}
	}
	return nil
}

// watchNearest watches a folder. While a generator has removed it, it watches the nearest one above that is left.
func (w *Watcher) watchNearest(dir string) error {
	err := w.watchFolder(dir)
	if !errors.Is(err, fs.SkipDir) {
		return err
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := w.watchNearest(parent); err != nil {
			return err
		}
	}
	if err := w.watchFolder(dir); !errors.Is(err, fs.SkipDir) { // It may have come back meanwhile.
		return err
	}
	return nil
}

func (w *Watcher) isCompiled(name string) bool {
	return w.compiled[name] || isGo(name) && w.compiledDirs[path.Dir(name)] && !isNeverASave(name)
}

// leadsToCompiled reports whether a path is that of a followed file, or of a folder on the way to one.
func (w *Watcher) leadsToCompiled(name string) bool {
	for dir := range w.compiledDirs {
		if tree.Under(dir, name) {
			return true
		}
	}
	return w.isCompiled(name)
}
