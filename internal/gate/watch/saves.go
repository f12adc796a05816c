// Package watch waits for saves under a root. The system's events only wake it: a scan of the tree says what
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
	// A burst of events ends after quiet without one, or after longestBurst.
	quiet, longestBurst = 100 * time.Millisecond, 2 * time.Second
	// echoRuns is the number of runs in a row during which a file must change to be taken for their own work.
	echoRuns = 3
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
	events  *fsnotify.Watcher
	files   map[string]file
	ignored map[string]bool
	// echoes counts, for a file, the latest runs in a row during which it changed.
	echoes map[string]int
}

// Start begins to watch.
func Start(ctx context.Context, scope Scope) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &Watcher{Scope: scope, events: events}
	if _, err := w.scan(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close ends the watching.
func (w *Watcher) Close() error { return w.events.Close() }

// Next is called after each run. It returns the files saved since that run began, and waits until there is one.
func (w *Watcher) Next(ctx context.Context) ([]string, error) {
	for duringRun := true; ; duringRun = false {
		if err := w.settle(ctx, duringRun); err != nil {
			return nil, err
		}
		changes, err := w.scan(ctx)
		if err != nil {
			return nil, err
		}
		if duringRun {
			w.countEchoes(changes)
		}
		var saved []string
		for _, c := range changes {
			if w.echoes[c.echoKey()] < echoRuns {
				saved = append(saved, c.name)
			}
		}
		if len(saved) > 0 {
			slices.Sort(saved)
			return saved, nil
		}
	}
}

// echoKey is the name under which a change is counted, or "" for an edit of Go code, which always starts a run.
// New files count under their folder, since a test may draw a new name each time.
func (c change) echoKey() string {
	switch {
	case c.edited && isGo(c.name):
		return ""
	case c.added:
		return path.Join(path.Dir(c.name), "*")
	}
	return c.name
}

// countEchoes keeps a test that writes into the tree, or a pipe to tee, from starting runs for ever.
func (w *Watcher) countEchoes(changes []change) {
	echoes := map[string]int{}
	for _, c := range changes {
		if key := c.echoKey(); key != "" && echoes[key] == 0 {
			if echoes[key] = w.echoes[key] + 1; echoes[key] == echoRuns {
				w.Notef("%s changes during every run, so it starts none while that lasts", key)
			}
		}
	}
	w.echoes = echoes
}

// settle returns at the end of a burst of events. Unless one has begun, it waits for one.
func (w *Watcher) settle(ctx context.Context, begun bool) error {
	var calm, limit <-chan time.Time
	for stirred := begun; ; {
		if stirred {
			if calm = time.After(quiet); limit == nil {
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
		case <-w.events.Errors: //nolint:errcheck // Events were lost, and the scan makes up for them.
			stirred = true
		case event := <-w.events.Events:
			name, _ := tree.Relative(w.Git.Dir, event.Name)
			stirred = !w.passesOver(name)
		}
	}
}
