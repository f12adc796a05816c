package runner

import (
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// A packageRun is the executions of one binary: its batches, what a crash kept them
// from reaching, and the retries of what failed.
type packageRun struct {
	*Runner
	Session
	target     Target
	executions []observation.Execution
	// failed holds the tests that failed in the last round and may be tried again.
	failed []string
	// unmeasured holds the benchmarks and the fuzz target that have not started, as none does after a failed test.
	unmeasured []string
	// broken says that something went wrong that no retry can mend, and raced that it was a data race.
	broken, raced bool
}

// run reports whether the package has failed.
func (p *packageRun) run(ctx context.Context) (bool, error) {
	names := p.target.Owed
	all := p.target.All
	p.unmeasured = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !p.Filter.Measures(name) })
	for attempt := 0; ; attempt++ {
		if err := p.round(ctx, names, all, attempt); err != nil {
			return true, err
		}
		if attempt == p.Retries || !p.worthRetrying() {
			return p.broken || len(p.failed) > 0, nil
		}

		// A failed test hides whether TestMain failed too, and only the same selection can show that it does not.
		if !p.target.HasMain {
			p.failed = append(p.failed, p.unmeasured...)
			slices.Sort(p.failed)
			names = slices.Compact(p.failed)
			all = false
		}
		p.failed = nil
	}
}

func (p *packageRun) worthRetrying() bool {
	switch {
	case p.raced: // The detector reports each race once, so which tests it concerns is not known.
		return false
	case p.broken && p.target.HasMain: // A retry would run the whole selection, and break again.
		return false
	}
	return len(p.failed) > 0
}

// round starts each named test once. all says that the filter selects exactly those, so they need not be named.
func (p *packageRun) round(ctx context.Context, names []string, all bool, attempt int) error {
	queue := [][]string{names}
	target := p.target
	if p.FailFast && attempt < p.Retries {
		// After a failure, -test.failfast lets parallel tests pass without their subtests, and a retry would make that green.
		target.Flags = append(slices.Clip(target.Flags), "-test.failfast=false")
	}
	if !all {
		queue = p.Filter.Batches(names)
	}

	for len(queue) > 0 && ctx.Err() == nil {
		batch := queue[0]
		queue = queue[1:]
		only := batch
		if all {
			only = nil
			all = false // What is left after a crash must be named.
		}

		x, log, err := p.execute(ctx, target, only, attempt)
		if err != nil {
			return err
		}
		p.record(x, log, batch)

		failedForGood := p.broken || len(p.failed) > 0 && attempt == p.Retries
		if p.FailFast && failedForGood {
			return nil
		}
		if rest := unreached(batch, x.Exit, log); len(rest) > 0 {
			queue = append(queue, p.Filter.Batches(rest)...)
		}
	}
	return nil
}

// record notes what became of the tests that one execution was asked to run.
func (p *packageRun) record(x observation.Execution, log *events.Log, asked []string) {
	p.executions = append(p.executions, x)
	p.raced = p.raced || log.Raced

	anyFailed := false
	for _, t := range log.Tests {
		p.unmeasured = slices.DeleteFunc(p.unmeasured, func(name string) bool { return name == t.Name })
		if t.End == events.Fail && !log.Crashed(t) && slices.Contains(asked, t.Name) {
			p.failed = append(p.failed, t.Name)
			anyFailed = true
		}
	}

	testsExplainExit := log.Finished && anyFailed
	if !x.Exit.OK() && !testsExplainExit {
		p.broken = true
	}
}

// unreached returns the tests that an execution never got to, if they are to be
// run after all. It is always fewer than were asked for, so resuming ends.
func unreached(asked []string, exit proc.Exit, log *events.Log) []string {
	timedOut := exit.TimedOut || log.TimedOut && !exit.OK()
	if exit.Stopped || timedOut {
		return nil
	}

	reached := map[string]bool{}
	cutOff := false
	for _, t := range log.Tests {
		if !t.Waiting() {
			reached[t.Name] = true
			cutOff = cutOff || t.End == ""
		}
	}
	crashed := !log.Finished && (!exit.OK() || cutOff)
	rest := slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return reached[name] })
	if !crashed || len(rest) == len(asked) {
		return nil
	}
	return rest
}
