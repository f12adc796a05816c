package verify

import (
	"errors"
	"fmt"
	"io"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

// ReadRecord reads a run's conclusions and rows as they were sealed, which is far cheaper than a replay. It checks only their checksums.
func ReadRecord(dir string) (*traceability.Record, error) {
	sealed, err := Open(dir)
	if err != nil {
		return nil, err
	}
	defer sealed.Close()
	isRead := func(name string) bool { return name == traceability.RunFile || name == traceability.TraceabilityFile }
	if problems := sealed.Damaged(isRead); len(problems) > 0 {
		return nil, Unsoundf("%s is not as it was sealed: %s", dir, finding.Some(problems))
	}

	run, err := readDocument[traceability.Run](sealed, traceability.RunFile, traceability.RunSchema)
	if err != nil {
		return nil, err
	}
	rows, err := readDocument[traceability.Traceability](sealed, traceability.TraceabilityFile, traceability.TraceabilitySchema)
	if err != nil {
		return nil, err
	}
	return &traceability.Record{Run: *run, Traceability: *rows}, nil
}

func readDocument[T any](sealed *evidence.Sealed, name, schema string) (*T, error) {
	data, err := sealed.ReadFile(name)
	if err != nil {
		return nil, Unsound{err}
	}
	document, err := evidence.Decode[T](data, schema)
	if err != nil {
		return nil, Unsound{fmt.Errorf("%s: %w", name, err)}
	}
	return document, nil
}

// RebuildWhole is Rebuild for a terminal, with the tests' output whole.
func RebuildWhole(dir string) (*traceability.Record, error) {
	sealed, err := openObserved(dir)
	if err != nil {
		return nil, err
	}
	defer sealed.Close()
	record, err := traceability.ReplayWhole(sealed)
	if err != nil {
		return nil, Unsoundf("%s is not sound: %w", dir, err)
	}
	return record, nil
}

// EachEvent goes through a run's events.
func EachEvent(dir string, each func(events.Event)) error {
	sealed, err := openObserved(dir)
	if err != nil {
		return err
	}
	defer sealed.Close()
	stream, err := sealed.Open(observation.EventsFile)
	if err != nil {
		return Unsound{err}
	}
	defer stream.Close()

	for reader := events.NewReader(stream); ; {
		e, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return Unsoundf("%s: %w", observation.EventsFile, err)
		}
		each(e)
	}
}
