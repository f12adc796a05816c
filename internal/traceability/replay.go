package traceability

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// Replay derives the record from the observations in a run's folder, by today's rules.
// The gate and merge come to their verdicts this way too.
func Replay(run fs.FS) (*Record, error) {
	inv, observed, err := Observed(run)
	if err != nil {
		return nil, err
	}
	return ReplayObserved(run, inv, observed)
}

// ReplayWhole is Replay for a terminal: its findings have the tests' output whole, and are not those that were sealed.
func ReplayWhole(run fs.FS) (*Record, error) {
	inv, observed, err := Observed(run)
	if err != nil {
		return nil, err
	}
	j := newJoin(inv, observed)
	j.whole = true
	return j.replay(run, nil) // The lock's dispositions affect only the rows.
}

// ReplayObserved is Replay for a caller that has read the documents already.
func ReplayObserved(run fs.FS, inv *inventory.Inventory, observed *observation.Observations) (*Record, error) {
	lock, err := fs.ReadFile(run, observation.LockFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return newJoin(inv, observed).replay(run, manifest.ParseDispositions(lock))
}

// ReplayOwn is a cheaper replay, which for a shard looks only at that shard's tests. It fills in only the
// record's Run and Tree. It also returns the part of the inventory that it used.
func ReplayOwn(run fs.FS, inv *inventory.Inventory, observed *observation.Observations) (*Record, *inventory.Inventory, error) {
	own := inv
	isShard := observed.Merge == nil && observed.Shard != nil && observed.Plan != nil
	// A complete run needs all rows, to judge requirements and waivers.
	if isShard && !inv.Complete {
		touched := map[string]bool{}
		for _, x := range observed.Executions {
			touched[x.Dir] = true
		}
		for _, listing := range observed.Listings {
			touched[listing.Dir] = true
		}
		own = inv.Around(observed.Plan, observed.Shard.Index, touched)
	}

	record, err := newJoin(own, observed).replay(run, nil) // The lock's dispositions affect only the rows.
	if err != nil {
		return nil, nil, err
	}
	record.Run.Counts[inventory.NotSelected] += len(inv.Tests) - len(own.Tests)
	return &Record{Run: record.Run, Tree: record.Tree}, own, nil
}

func (j *join) replay(run fs.FS, dispositions []manifest.Disposition) (*Record, error) {
	m, err := readManifest(run, j.inv)
	if err != nil {
		return nil, err
	}
	j.manifest = cmp.Or(m, new(manifest.Manifest))
	j.dispositions = dispositions
	if j.coverage, err = readCoverage(run); err != nil {
		return nil, err
	}

	stream, err := run.Open(observation.EventsFile)
	if err != nil {
		return nil, err
	}
	defer stream.Close()

	reader := events.NewReader(stream)
	var record *Record
	if j.observed.Merge != nil {
		record, err = j.merged(run, reader)
	} else {
		record, err = j.single(reader)
	}
	if err != nil {
		return nil, err
	}

	if j.coverage != nil {
		record.Run.Coverage = new(j.coverage.Total())
	}
	return record, nil
}

// read adds each execution with its events, and judges each folder after its last one.
func (j *join) read(reader *events.Reader) error {
	last := map[string]int{}
	for i, x := range j.observed.Executions {
		last[x.Dir] = i
	}
	for i, x := range j.observed.Executions {
		log := events.NewLog(x.Calls, j.whole)
		log.Stopped = x.Exit.Stopped || len(x.Hung) > 0
		log.Benchmarks = j.observed.Flags.Bench != ""
		if err := fold(reader, x, log); err != nil {
			return fmt.Errorf("%s: %w", observation.EventsFile, err)
		}
		j.add(&j.observed.Executions[i], log)
		if last[x.Dir] == i {
			j.judgeFolder(x.Dir)
		}
	}
	return nil
}

// fold reads the events of one execution into a log. It passes over the lines before them.
func fold(reader *events.Reader, x observation.Execution, log *events.Log) error {
	if x.FirstEvent < reader.Count {
		return fmt.Errorf("the events of %s overlap those of another execution", x.Package)
	}

	printed := printedRetries{byPlace: map[string]int{}}
	for reader.Count < x.FirstEvent+x.Events {
		e, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("truncated: it stops after %d lines, before the last event of %s", reader.Count, x.Package)
		} else if err != nil {
			return err
		}
		if reader.Count <= x.FirstEvent {
			continue
		}

		if x.RetriesOnlyPrinted {
			printed.restore(e)
		}
		log.Add(e)
	}
	log.Close()
	return nil
}
