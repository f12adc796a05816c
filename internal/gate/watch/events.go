package watch

import (
	"context"
	"time"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/tree"
)

const (
	// A burst of events ends once there has been none for quiet, or at the latest after longestBurst.
	quiet        = 100 * time.Millisecond
	longestBurst = 2 * time.Second
	// keptEvents is how many events can wait for the end of a run.
	keptEvents = 1024
)

// drain takes every event at once, until the watcher is closed. On Windows, adding a watch blocks while an event is not taken.
func (w *Watcher) drain() {
	defer fault.Exit()
	for {
		var touched string
		select {
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			touched = w.Git.Dir // Events were lost, and a walk makes up for them.
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			touched = event.Name
		}

		select {
		case w.touched <- touched:
		default:
			w.overflowed.Store(true)
		}
	}
}

// awaitQuiet returns at the end of the next burst of events, or when patience ends before one has begun.
// A nil patience never ends, unless the watcher polls.
func (w *Watcher) awaitQuiet(ctx context.Context, patience <-chan time.Time) error {
	if patience == nil && w.polls {
		patience = time.After(pollEvery)
	}
	calm := patience
	var limit <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-calm:
			return nil
		case <-limit:
			return nil
		case touched := <-w.touched:
			name, _ := tree.Relative(w.Git.Dir, touched)
			if !w.overflowed.Swap(false) && w.ignores(name) {
				continue
			}
			calm = time.After(quiet)
			if limit == nil {
				limit = time.After(longestBurst)
			}
		}
	}
}
