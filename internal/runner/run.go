package runner

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// A Watcher follows a run. Its methods are called from several goroutines.
type Watcher interface {
	// ShowsEvents reports whether it shows any, and so whether holding them back matters.
	ShowsEvents() bool
	// Event gets each line as it happens.
	Event(line []byte, e events.Event)
	// Finished gets an execution with its results, and a reader of the events that were not held back.
	Finished(x observation.Execution, log *events.Log, replay io.Reader)
	// Carried gets an execution of an earlier run that stands for one of this run, and a reader of its events.
	Carried(x observation.Execution, replay io.Reader)
	// Late gets the lines that were held back.
	Late(line []byte, e events.Event)
}

// A Session is where a run's events go.
type Session struct {
	Journal *Journal
	Watcher Watcher
	// Spool is a folder for the events of binaries that are still running.
	Spool string
	// Hold reports that events may hold a secret, and must wait for Release.
	Hold func() bool
}

// Run runs the binaries, starting them in the order given. After an interrupt
// it returns what did run, with the context's error.
func (r *Runner) Run(ctx context.Context, targets []Target, s Session) ([]observation.Execution, error) {
	var mu sync.Mutex
	var executions []observation.Execution
	var failed atomic.Bool
	err := r.each(ctx, targets, func(ctx context.Context, i int) error {
		if r.FailFast && failed.Load() {
			return nil
		}
		p := packageRun{Runner: r, Session: s, target: targets[i]}
		packageFailed, err := p.run(ctx)
		if packageFailed {
			failed.Store(true)
		}
		mu.Lock()
		defer mu.Unlock()
		executions = append(executions, p.executions...)
		return err
	})
	slices.SortFunc(executions, func(a, b observation.Execution) int { return a.FirstEvent - b.FirstEvent })
	return executions, err
}

// Once starts a binary for the named tests, or with nil for all that the filter selects, and returns what they reported.
func (r *Runner) Once(ctx context.Context, t Target, only []string, s Session) (*events.Log, error) {
	p := packageRun{Runner: r, Session: s, target: t}
	_, log, err := p.execute(ctx, t, only, observation.Execution{})
	return log, cmp.Or(ctx.Err(), err)
}
