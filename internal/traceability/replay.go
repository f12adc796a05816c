package traceability

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/canonrun/canonrun/internal/events"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner"
)

// Replay derives the record from the observations in a run's folder. The gate
// itself comes to its verdict this way.
func Replay(run fs.FS) (*Record, error) {
	inv, err := readDocument[inventory.Inventory](run, InventoryFile, inventory.Schema)
	if err != nil {
		return nil, err
	}
	seen, err := readDocument[Observations](run, ObservationsFile, ObservationsSchema)
	if err != nil {
		return nil, err
	}
	stream, err := run.Open(EventsFile)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	j := newJoin(inv, seen)
	if err := j.readPolicy(run); err != nil {
		return nil, err
	}
	reader := events.NewReader(stream)
	for _, x := range seen.Executions {
		log, err := fold(reader, x)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", EventsFile, err)
		}
		j.add(x, log)
	}
	return j.record(), nil
}

func readDocument[T any](run fs.FS, name, schema string) (*T, error) {
	data, err := fs.ReadFile(run, name)
	if err != nil {
		return nil, err
	}
	document, err := evidence.Decode[T](data, schema)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return document, nil
}

// fold reads on to the end of an execution's events.
func fold(reader *events.Reader, x runner.Execution) (*events.Log, error) {
	if x.FirstEvent < reader.Count {
		return nil, fmt.Errorf("the events of %s overlap those of another execution", x.Package)
	}
	log := new(events.Log)
	for reader.Count < x.FirstEvent+x.Events {
		e, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("truncated: it stops after %d lines, before the last event of %s", reader.Count, x.Package)
		} else if err != nil {
			return nil, err
		}
		if reader.Count > x.FirstEvent {
			log.Add(e)
		}
	}
	log.Close()
	return log, nil
}
