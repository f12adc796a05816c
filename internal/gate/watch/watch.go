// Package watch waits for saves under a root. The system's events only wake it: a walk of the tree says what
// changed, so that a rename, a new folder and a lost event need no handling of their own.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/tree"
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
	// events is nil if the system gave none. polls says that there is no watch, so that a clock starts the walks.
	events *fsnotify.Watcher
	polls  bool
	// spare is how many descriptors the watches may take, or 0 if they take none. The last walk counted them, by folder too.
	spare, descriptors int
	descriptorsOf      map[string]int
	// touched has the paths of the events that wait, and overflowed says that some did not fit.
	touched    chan string
	overflowed atomic.Bool
	// snapshot and files are those of the last walk, which began at walked.
	snapshot *tree.Snapshot
	files    map[string]fileState
	walked   time.Time
	// compiled holds the files that Follow was given, and compiledDirs their folders. The names start from the root.
	compiled, compiledDirs map[string]bool
	// walkedDirs holds those of compiledDirs that the last walk knew.
	walkedDirs map[string]bool
	repeats    repeats
	// saved holds the files that Next has yet to return.
	saved map[string]bool
}

// Start begins to watch.
func Start(ctx context.Context, scope Scope) (*Watcher, error) {
	return startWithin(ctx, scope, spareDescriptors())
}

func startWithin(ctx context.Context, scope Scope, spare int) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	w := &Watcher{
		Scope: scope, events: events, spare: spare, touched: make(chan string, keptEvents),
		compiled: map[string]bool{}, compiledDirs: map[string]bool{}, saved: map[string]bool{},
	}
	if err != nil {
		w.startPolling(err)
	} else {
		go w.drain()
	}
	if _, err := w.changes(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close ends the watching.
func (w *Watcher) Close() error {
	if w.events == nil {
		return nil
	}
	return w.events.Close()
}

// Next is called after each run. It returns the files saved since that run began, and waits until there is one.
// If ctx ends first, the next call returns them.
func (w *Watcher) Next(ctx context.Context) ([]string, error) {
	suspect, err := w.noteRun(ctx)
	if err == nil && suspect {
		err = w.noteSaves(ctx, time.After(rest))
	}
	for err == nil && len(w.saved) == 0 {
		err = w.noteSaves(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	defer clear(w.saved)
	return slices.Sorted(maps.Keys(w.saved)), nil
}

// noteRun takes the changes that were made during the last run. It reports whether the next run should wait for a rest.
func (w *Watcher) noteRun(ctx context.Context) (suspect bool, err error) {
	changes, err := w.nextChanges(ctx, time.After(quiet))
	if err != nil {
		return false, err
	}
	w.repeats.addRun(changes)

	newOutputs := map[string]bool{}
	for _, c := range changes {
		switch left := w.repeats.runsLeft(c); {
		case left > 0:
			w.saved[c.Path] = true
			suspect = suspect || left == 1
		case left == 0:
			newOutputs[c.key] = true
		}
	}
	if len(newOutputs) == 0 {
		return suspect, nil
	}

	w.Notef("changes to %s during run after run are taken for the runs' own, and start no more; a save between runs does",
		finding.Some(slices.Sorted(maps.Keys(newOutputs))))
	// Through a pipe to tee, that note changes the file once more.
	changes, err = w.nextChanges(ctx, time.After(quiet))
	for _, c := range changes {
		if w.repeats.byKey[c.key] == 0 || w.repeats.runsLeft(c) > 0 {
			w.saved[c.Path] = true
		}
	}
	return suspect, err
}

// noteSaves takes the changes of the next burst. No test is running, so they are saves.
func (w *Watcher) noteSaves(ctx context.Context, patience <-chan time.Time) error {
	changes, err := w.nextChanges(ctx, patience)
	for _, c := range changes {
		w.saved[c.Path] = true
		w.repeats.addSave(c)
	}
	return err
}

func (w *Watcher) nextChanges(ctx context.Context, patience <-chan time.Time) ([]change, error) {
	if err := w.awaitQuiet(ctx, patience); err != nil {
		return nil, err
	}
	return w.changes(ctx)
}
