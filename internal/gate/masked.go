package gate

import (
	"io"
	"sync"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/secrets"
)

// A maskedWatcher masks the secrets in what is shown during the run. The journal gets
// the events as they are, since a secret may also be a canary, which must still be found.
type maskedWatcher struct {
	runner.Watcher
	masker *secrets.Masker

	mu sync.Mutex
	// streams holds one for each running package.
	streams map[string]*secrets.Stream
}

func maskSecrets(to runner.Watcher, masker *secrets.Masker) runner.Watcher {
	return &maskedWatcher{Watcher: to, masker: masker, streams: map[string]*secrets.Stream{}}
}

func (w *maskedWatcher) Event(line []byte, e events.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.streams[e.Package] == nil {
		w.streams[e.Package] = w.masker.Stream(w.Watcher.Event)
	}
	_ = w.streams[e.Package].Add(line, e) // The line was decoded before.
}

func (w *maskedWatcher) Finished(x observation.Execution, log *events.Log, replay io.Reader) {
	w.mu.Lock()
	if stream := w.streams[x.Package]; stream != nil {
		_ = stream.Flush() // Its lines were decoded before.
		delete(w.streams, x.Package)
	}
	w.mu.Unlock()

	w.show(replay, func(masked io.Reader) { w.Watcher.Finished(x, log, masked) })
}

func (w *maskedWatcher) Carried(x observation.Execution, replay io.Reader) {
	w.show(replay, func(masked io.Reader) { w.Watcher.Carried(x, masked) })
}

// show masks a replay while it is read. Few watchers read all: closing the pipe fails the write, and the rest is not masked in vain.
func (w *maskedWatcher) show(replay io.Reader, read func(masked io.Reader)) {
	masked, pipe := io.Pipe()
	copying := fault.NewGroup()
	copying.Go(func() error {
		defer pipe.Close() // After a panic too, the reader must not wait.
		return pipe.CloseWithError(w.masker.CopyEvents(pipe, replay))
	})
	read(masked)
	masked.Close()
	_ = copying.Wait() // The reader was given the error.
}

// masker knows the secrets of the stages that were reached, and spares the names of the packages.
func (r results) masker(p *load.Project) *secrets.Masker {
	var exports, names []string
	if r.services != nil {
		exports = r.services.Exports()
	}
	for _, pkg := range r.inspection.Declared.Packages {
		names = append(names, pkg.ImportPath)
	}
	return p.Masker(exports).Sparing(names...)
}
