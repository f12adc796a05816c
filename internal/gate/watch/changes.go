package watch

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/tree"
)

// editorFile matches git's folder, and what Vim, Emacs, JetBrains, Kate, GNOME and Finder leave beside a file.
var editorFile = regexp.MustCompile(
	`^(\.git|\.idea|\.DS_Store|\.#.*|#.*#|.*~|\..*\.sw[a-p]|.*___jb_\w+___|.*\.kate-swp|\.goutputstream-.*)$`)

// A fileState is what the watcher remembers of a file. What cannot be read has no sum.
type fileState struct {
	info fs.FileInfo
	sum  string
}

// changes walks the tree, watches every folder, and returns what differs from the last walk.
// The class is GoSource for a change to the content of a Go file, and otherwise Other.
func (w *Watcher) changes(ctx context.Context) ([]change, error) {
	began := time.Now()
	w.descriptors = 0
	w.descriptorsOf = map[string]int{}
	snapshot, err := tree.Walk(ctx, tree.Scope{
		Root: w.Git.Dir, Env: w.Git.Env, Own: w.Outputs, Streams: w.Streams, Enter: w.watchFolder,
		Excluded: func(name string, _ bool) bool { return isNeverASave(name) },
	})
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil { // git may have been cut short, so that nothing seems ignored.
		return nil, err
	}
	// names says of each file whether only Follow has brought it in.
	names := map[string]bool{}
	if err := w.addCompiled(names); err != nil {
		return nil, err
	}
	for name := range snapshot.Names() {
		names[name] = false
	}

	before := w.files
	w.files = map[string]fileState{}
	for name, followed := range names {
		info, err := os.Lstat(w.abs(name))
		if err != nil {
			continue
		}
		_, known := before[name]
		w.files[name] = readState(w.abs(name), info, before[name])
		// A file that is followed only now has not changed, unless it was written since the run began.
		isNewlyFollowed := followed && !known && !w.walkedDirs[path.Dir(name)]
		if isNewlyFollowed && info.ModTime().Before(w.walked) {
			before[name] = w.files[name]
		}
	}
	w.snapshot = snapshot
	w.walked = began
	w.walkedDirs = maps.Clone(w.compiledDirs)
	return withKeys(compare(before, w.files), before, w.files), nil
}

func compare(before, after map[string]fileState) (changes []tree.Change) {
	for name, now := range after {
		switch old, known := before[name]; {
		case !known:
			changes = append(changes, edit(name, tree.Came))
		case old.sum != now.sum || old.info.Mode() != now.info.Mode():
			changes = append(changes, edit(name, tree.Changed))
		case isGo(name) && !old.info.ModTime().Equal(now.info.ModTime()):
			// Only its time is new, but a run may have read it between an edit and its undoing.
			changes = append(changes, tree.Change{Path: name, Verb: tree.Changed, Class: tree.Other})
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept {
			changes = append(changes, edit(name, tree.Went))
		}
	}
	return changes
}

func edit(name string, verb tree.Verb) tree.Change {
	if isGo(name) {
		return tree.Change{Path: name, Verb: verb, Class: tree.GoSource}
	}
	return tree.Change{Path: name, Verb: verb, Class: tree.Other}
}

func isGo(name string) bool { return path.Ext(name) == ".go" }

func (w *Watcher) abs(name string) string { return filepath.Join(w.Git.Dir, filepath.FromSlash(name)) }

func isNeverASave(name string) bool {
	base := path.Base(name)
	return base == tree.StoreDir || tree.IsDraft(base) || editorFile.MatchString(base)
}

// ignores reports whether an event about a path is not worth a walk.
func (w *Watcher) ignores(name string) bool {
	if w.leadsToCompiled(name) {
		return false
	}
	isOutside := !filepath.IsLocal(name)
	isOutput := slices.Contains(w.Outputs, w.abs(name))
	if isOutside || isOutput {
		return true
	}
	return isNeverASave(name) || w.snapshot.Ignores(name)
}

// coarsestClock is the longest tick of a file system's clock. Within one, a file can change and keep its time.
const coarsestClock = 2 * time.Second

// readState hashes a file, unless its size and time show that it is still the old one.
func readState(path string, info fs.FileInfo, old fileState) fileState {
	if old.info != nil && looksSame(old.info, info) && time.Since(info.ModTime()) > coarsestClock {
		return fileState{info, old.sum}
	}
	// Merely opening a pipe or a device can disturb the program that uses it.
	if end, err := os.Stat(path); err != nil || !end.Mode().IsRegular() {
		return fileState{info: info}
	}
	sum, err := tree.FileQuickSum(path)
	if err != nil {
		return fileState{info: info}
	}
	return fileState{info, sum}
}

func looksSame(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
