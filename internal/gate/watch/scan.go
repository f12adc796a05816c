package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/tree"
)

// unwatched matches git's folder, and what Vim, Emacs, JetBrains, Kate, GNOME and Finder leave beside a file.
var unwatched = regexp.MustCompile(
	`^(\.git|\.idea|\.DS_Store|\.#.*|#.*#|.*~|\..*\.sw[a-p]|.*___jb_\w+___|.*\.kate-swp|\.goutputstream-.*)$`)

// A file is what a scan keeps of one.
type file struct {
	info fs.FileInfo
	sum  uint64
}

// A change is a file that differs between two scans.
type change struct {
	name string
	// edited is false if only its time is new.
	added, edited bool
}

func isGo(name string) bool { return path.Ext(name) == ".go" }

// scan watches every folder, and returns what differs from the last scan.
func (w *Watcher) scan(ctx context.Context) ([]change, error) {
	before := w.files
	w.files = map[string]file{}
	w.ignored = map[string]bool{}
	for _, name := range w.Git.Ignored(ctx) {
		w.ignored[name] = !isGo(name) // go compiles generated code, whatever git thinks of it.
	}
	if err := w.scanFolder(ctx, ".", before); err != nil {
		return nil, err
	}
	var changes []change
	for name, now := range w.files {
		old, known := before[name]
		edited := !known || old.sum != now.sum || old.info.Mode() != now.info.Mode()
		// A run may have read a source between an edit and its undoing.
		if edited || isGo(name) && !old.info.ModTime().Equal(now.info.ModTime()) {
			changes = append(changes, change{name, !known, edited})
		}
	}
	for name := range before {
		if _, kept := w.files[name]; !kept {
			changes = append(changes, change{name: name, edited: true})
		}
	}
	return changes, nil
}

func (w *Watcher) scanFolder(ctx context.Context, dir string, before map[string]file) error {
	// Watching comes before reading, so that no file arrives unseen between the two.
	err := w.events.Add(w.abs(dir))
	entries, readErr := os.ReadDir(w.abs(dir))
	switch {
	case dir != "." && (readErr != nil || errors.Is(err, fs.ErrNotExist) || tree.IsOutput(path.Base(dir), entries)):
		return nil
	case err != nil:
		// Not wrapped: inotify reports its limit as a full disk.
		return fmt.Errorf("cannot watch %s (%s): have git ignore large folders, or raise the limit on watches", w.abs(dir), err.Error())
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if w.passesOver(name) {
			continue
		}
		if entry.IsDir() {
			if err := w.scanFolder(ctx, name, before); err != nil {
				return err
			}
		} else if info, err := entry.Info(); err == nil && !w.isStream(info) {
			w.files[name] = read(w.abs(name), info, before[name])
		}
	}
	return ctx.Err()
}

func (w *Watcher) abs(name string) string { return filepath.Join(w.Git.Dir, filepath.FromSlash(name)) }

func (w *Watcher) passesOver(name string) bool {
	base := path.Base(name)
	return w.ignored[name] || base == tree.StoreDir || tree.IsDraft(base) || unwatched.MatchString(base) ||
		slices.Contains(w.Outputs, w.abs(name))
}

func (w *Watcher) isStream(info fs.FileInfo) bool {
	return slices.ContainsFunc(w.Streams, func(stream fs.FileInfo) bool { return os.SameFile(stream, info) })
}

// coarsestClock is the longest tick of a file system's clock. Within one, a file can change and keep its time.
const coarsestClock = 2 * time.Second

// read hashes a file, unless it is evidently the old one. What cannot be read has the sum 0.
func read(name string, info fs.FileInfo, old file) file {
	if old.info != nil && os.SameFile(old.info, info) && old.info.Size() == info.Size() &&
		old.info.ModTime().Equal(info.ModTime()) && time.Since(info.ModTime()) > coarsestClock {
		return file{info, old.sum}
	}
	opened, _, err := tree.OpenRegular(name)
	if err != nil {
		return file{info: info}
	}
	defer opened.Close()
	hash := xxh3.New()
	if _, err := io.Copy(hash, opened); err != nil {
		return file{info: info}
	}
	return file{info, hash.Sum64()}
}
