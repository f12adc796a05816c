package runner

import (
	"io"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// Release gives the watcher the events that were held back, from a journal that is masked by now.
func Release(executions []observation.Execution, journal io.Reader, watcher Watcher) error {
	reader := events.NewReader(journal)
	for _, x := range executions {
		for end := x.FirstEvent + x.Events; x.Held > 0 && reader.Count < end; {
			e, err := reader.Next()
			if err != nil {
				return err
			}
			if reader.Count > end-x.Held && e.Case == nil {
				watcher.Late(append(slices.Clone(reader.Line()), '\n'), e)
			}
		}
	}
	return nil
}
