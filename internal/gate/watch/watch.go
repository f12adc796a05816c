// Package watch waits for saves under a root. The system's events only wake it: a walk of the tree says what
// changed, so that a rename, a new folder and a lost event need no handling of their own.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/canonrun/canonrun/internal/tree"
)

const (
	// A burst of events ends once there has been none for quiet, or at the latest after longestBurst.
	quiet        = 100 * time.Millisecond
	longestBurst = 2 * time.Second
	// repeatLimit is the number of runs in a row during which a file must change to be taken for the runs' own output.
	repeatLimit = 3
)

// A Scope says what is watched.
type Scope struct {
	// Git runs in the root.
	Git tree.Git
	// Outputs holds the absolute paths that a run writes, and Streams the files that it prints to.
	Outputs []string
	Streams []fs.FileInfo
	Notef   func(format string, args ...any)
}

// A Watcher follows one root.
type Watcher struct {
	Scope
	events *fsnotify.Watcher
	// snapshot and files are those of the last walk.
	snapshot *tree.Snapshot
	files    map[string]fileState
	// repeats counts, for a file, the latest runs in a row during which it changed.
	repeats map[string]int
}

// Start begins to watch.
func Start(ctx context.Context, scope Scope) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &Watcher{Scope: scope, events: events}
	if _, err := w.changes(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close ends the watching.
func (w *Watcher) Close() error { return w.events.Close() }

// Next is called after each run. It returns the files saved since that run began, and waits until there is one.
func (w *Watcher) Next(ctx context.Context) ([]string, error) {
	for duringRun := true; ; duringRun = false {
		if err := w.awaitQuiet(ctx, duringRun); err != nil {
			return nil, err
		}
		changes, err := w.changes(ctx)
		if err != nil {
			return nil, err
		}
		if duringRun {
			w.countRepeats(changes)
		}
		var saved []string
		for _, c := range changes {
			if w.repeats[repeatKey(c)] < repeatLimit {
				saved = append(saved, c.Path)
			}
		}
		if len(saved) > 0 {
			slices.Sort(saved)
			return saved, nil
		}
	}
}

// repeatKey is the name under which a change is counted, or "" for an edit of Go code, which always starts a run.
// New files count under their folder, since a test may draw a new name each time.
func repeatKey(c tree.Change) string {
	switch {
	case c.Class == tree.GoSource:
		return ""
	case c.Verb == tree.Came:
		return path.Join(path.Dir(c.Path), "*")
	}
	return c.Path
}

// countRepeats keeps a test that writes into the tree, or a pipe to tee, from starting runs for ever.
func (w *Watcher) countRepeats(changes []tree.Change) {
	repeats := map[string]int{}
	for _, c := range changes {
		if key := repeatKey(c); key != "" && repeats[key] == 0 {
			repeats[key] = w.repeats[key] + 1
			if repeats[key] == repeatLimit {
				w.Notef("%s changes during every run, so it starts none while that lasts", key)
			}
		}
	}
	w.repeats = repeats
}

// awaitQuiet returns at the end of a burst of events. Unless one has begun, it waits for one.
func (w *Watcher) awaitQuiet(ctx context.Context, begun bool) error {
	var calm, limit <-chan time.Time
	for sawEvent := begun; ; {
		if sawEvent {
			calm = time.After(quiet)
			if limit == nil {
				limit = time.After(longestBurst)
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-calm:
			return nil
		case <-limit:
			return nil
		case <-w.events.Errors: //nolint:errcheck // Events were lost, and the walk makes up for them.
			sawEvent = true
		case event := <-w.events.Events:
			name, _ := tree.Relative(w.Git.Dir, event.Name)
			sawEvent = !w.ignores(name)
		}
	}
}
