package build

import (
	"context"
	"sync"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner"
)

// NewRunner returns what starts the binaries as the flags say. coverDir takes their coverage profiles.
func NewRunner(p *load.Project, coverDir string) *runner.Runner {
	f := p.Flags
	return &runner.Runner{
		Jobs: f.Jobs, Timeout: f.TimeLimit(), Flags: f.For(flags.Binary), Args: f.Args, Filter: p.Selection.Filter, FailFast: f.FailFast,
		Retries: f.Retries, CoverDir: coverDir, Mark: p.Mark(), Bench: f.Bench != "", Fuzz: f.Fuzz != "",
		Exec: flags.Split(f.Get("exec")), TestTimeout: f.TestTimeLimit(),
	}
}

// List returns the tests of each binary, in no order. targets holds the Set's, with the variables that services export.
func (b Set) List(ctx context.Context, p *load.Project, targets []runner.Target) ([]observation.Listing, error) {
	if b.listings != nil {
		return b.listings, nil
	}
	lister := startLister(ctx, p, b.Scratch.Cover, len(targets))
	defer lister.stop()
	for _, t := range targets {
		lister.add(t)
	}
	return lister.finish(ctx)
}

// A lister lists the binaries that it is given, as many at a time as tests may run.
type lister struct {
	runner   *runner.Runner
	observer load.Observer
	queue    chan runner.Target
	added    int
	workers  *fault.Group
	cancel   context.CancelFunc

	mu       sync.Mutex
	listings []observation.Listing
	// announced says that the progress that is shown is the lister's, and no longer the build's.
	announced bool
}

// startLister makes room for most binaries, so that add never blocks.
func startLister(ctx context.Context, p *load.Project, coverDir string, most int) *lister {
	ctx, cancel := context.WithCancel(ctx)
	l := &lister{
		runner: NewRunner(p, coverDir), observer: p.Observer, queue: make(chan runner.Target, most),
		workers: fault.NewGroup(), cancel: cancel, listings: []observation.Listing{},
	}
	for range min(l.runner.Jobs, most) {
		l.workers.Go(func() error {
			l.work(ctx)
			return nil
		})
	}
	return l
}

func (l *lister) add(t runner.Target) {
	l.added++
	l.queue <- t
}

func (l *lister) work(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case t, open := <-l.queue:
			if !open {
				return
			}
			l.record(l.runner.List(ctx, t))
		}
	}
}

func (l *lister) record(listing observation.Listing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listings = append(l.listings, listing)
	if l.announced {
		l.observer.Step(len(l.listings))
	}
}

// finish waits until every binary that was added has been listed.
func (l *lister) finish(ctx context.Context) ([]observation.Listing, error) {
	l.announce()
	close(l.queue)
	_ = l.workers.Wait() // A listing holds its own failure.
	return l.listings, ctx.Err()
}

func (l *lister) announce() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.announced = true
	l.observer.Stage("listing", l.added)
	l.observer.Step(len(l.listings))
}

// stop ends the listings that are under way, and any process that one left behind.
func (l *lister) stop() {
	if l.added > 0 {
		defer l.runner.EndStrays()
	}
	l.cancel()
	_ = l.workers.Wait()
}
