package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/framework"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// execute starts a binary once, for the named tests, or with nil for all that the filter selects. It adds the events to the journal.
// x says which execution of the package this is, and is returned with the rest filled in.
func (p *packageRun) execute(
	ctx context.Context, t Target, only []string, x observation.Execution,
) (observation.Execution, *events.Log, error) {
	x.Package = t.Package
	x.Dir = t.Dir
	spool, err := newSpool(p.Session, p.Bench)
	if err != nil {
		return x, nil, err
	}
	defer spool.remove()
	spool.unseen = x.Without != nil
	limit := p.startLimit()
	defer limit.stop()
	spool.each = limit.see

	for _, f := range t.Frameworks {
		report := spool.sibling(f.Name)
		if err := f.Ask(t.Binary, report, f.Selection); err != nil {
			return x, nil, err
		}
	}

	err = convert(ctx, t, func(to io.Writer) (err error) {
		x.Witness = p.watch(t, spool, func() proc.Exit {
			x.Exit, x.Elapsed, err = p.runBinary(ctx, t, only, limit.passed, to)
			return x.Exit
		})
		return err
	}, spool.add)
	if err = errors.Join(err, spool.flush()); err == nil {
		err = t.readCases(framework.Execution{Args: p.Args}, spool)
	}
	x.Events = spool.count
	x.Held = spool.held
	if hung := limit.stop(); x.Exit.TimedOut {
		x.Hung = hung
	}
	if err := errors.Join(err, spool.flush()); err != nil {
		return x, nil, fmt.Errorf("running %s: %w", t.Package, err)
	}

	log := spool.log
	log.Close()
	x.NestsRuns = log.MayNest() && canNestRuns(t.Binary)
	if x.NestsRuns {
		log.DropNested()
	}
	endedBadly := !x.Exit.OK() || x.Exit.HeldOutput
	x.Troubled = endedBadly || t.owedTestFailed(log) || x.Without == nil && t.leftUnstarted(only, log)
	if x.Troubled {
		x.Calls = ReadCalls(t.Folder)
	}
	x.Skips, x.Wavered = skipsAndRetries(log)

	x.FirstEvent, err = p.Journal.add(spool.upTo(spool.size), x.Events)
	if err != nil {
		return x, nil, err
	}
	if !spool.unseen {
		p.Watcher.Finished(x, log, spool.upTo(spool.shown))
	}
	return x, log, nil
}

// owedTestFailed reports whether one of the tests that the binary is to run failed or never ended.
func (t Target) owedTestFailed(log *events.Log) bool {
	return slices.ContainsFunc(log.Tests, func(test *events.Test) bool {
		_, owed := slices.BinarySearch(t.Owed, test.Name)
		return owed && (test.End == events.Fail || test.End == "")
	})
}

func skipsAndRetries(log *events.Log) (skips int, retried bool) {
	roots := log.Tests
	if log.Main != nil {
		roots = append(slices.Clip(roots), log.Main)
	}
	for _, root := range roots {
		root.Walk(func(test *events.Test) {
			if test.End == events.Skip {
				skips++
			}
			retried = retried || test.Case != nil && test.Case.Retries > 0
		})
	}
	return skips, retried
}

// leftUnstarted reports whether the binary never started one of the tests that it was asked for.
func (t Target) leftUnstarted(only []string, log *events.Log) bool {
	if only == nil {
		only = t.Owed
	}
	started := map[string]bool{}
	for _, test := range log.Tests {
		started[test.Name] = true
	}
	return slices.ContainsFunc(only, func(name string) bool { return !started[name] })
}
