// Package reuse decides, with nothing compiled, which packages keep the results of an earlier run, and records
// the grounds on which a later run can decide the same.
package reuse

import (
	"fmt"
	"iter"
	"sync"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
)

// An Earlier is what --reuse names: one run, or with "last" all stored runs of the root. It is read in the background,
// and is nil without that flag.
type Earlier struct {
	done chan struct{}
	// err says why nothing can be carried.
	err   error
	cover bool
	// One of these is set, unless err is.
	named   *run
	history *history

	settings settings
	// reading guards the runs, which are opened and sorted out when they are first needed.
	reading sync.Mutex
}

// Open starts to read.
func Open(p *load.Project) *Earlier {
	if p.Flags.Reuse == "" {
		return nil
	}
	e := &Earlier{done: make(chan struct{}), cover: p.Flags.Cover}
	go func() {
		defer close(e.done)
		defer fault.Recover(&e.err)
		bincache.ThisBuild() // It is hashed while the tree is scanned.
		e.err = e.read(p)
	}()
	return e
}

func (e *Earlier) read(p *load.Project) error {
	if p.Flags.Reuse == verify.Last {
		e.history = readHistory(p.Store())
		if len(e.history.runs) > 0 && p.Complete() { // The whole suite nearly always needs the newest run.
			e.history.runs[0].open(e.cover)
		}
		return nil
	}

	folder, err := verify.Locate(p.Flags.Reuse, p.Dir, p.Environ)
	if err != nil {
		return err
	}
	e.named = openRun(folder, e.cover, func(string) bool { return true })
	return nil
}

// Close releases the runs' files.
func (e *Earlier) Close() {
	if e == nil {
		return
	}
	<-e.done
	e.named.close()
	if e.history != nil {
		e.history.close()
	}
}

// narrow leaves only the results that this build made with these settings. An error says why there is none.
func (e *Earlier) narrow(now settings) error {
	<-e.done
	fault.PassOn(e.err)
	e.settings = now
	switch {
	case e.err != nil:
		return fmt.Errorf("that run cannot serve: %w", e.err)
	case e.history != nil:
		return e.history.narrow(now, e.cover)
	}
	if _, err := e.named.results(now); err != nil {
		return fmt.Errorf("that run cannot serve: %w", err)
	}
	return nil
}

// candidates yields the results that may stand for a package, the best first. It follows narrow, and goes by the
// folder, key and selection of want. The caller still checks each one, and stops at the first that fits.
func (e *Earlier) candidates(want observation.Ground) iter.Seq[*result] {
	return func(yield func(*result) bool) {
		e.reading.Lock()
		defer e.reading.Unlock()
		resultsIn := func(r *run) []*result {
			results, _ := r.results(e.settings) // A run that is damaged or gone has none.
			return results[want.Dir]
		}

		if e.history != nil {
			e.history.search(want, func(s *storedRun) []*result { return resultsIn(s.open(e.cover)) }, yield)
			return
		}
		for _, r := range resultsIn(e.named) {
			if !yield(r) {
				return
			}
		}
	}
}
