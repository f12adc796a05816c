package runner

import (
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// A packageRun is the executions of one binary: its batches, what a crash kept them
// from reaching, and the retries after a failure.
type packageRun struct {
	*Runner
	Session
	target     Target
	executions []observation.Execution
	// failed says that a test failed in the latest attempt.
	failed bool
	// broken says that something went wrong that no retry can mend, and raced that it was a data race.
	broken, raced bool
	// failures holds the innermost tests that failed in the latest attempt.
	failures []*events.Test
}

// run reports whether the package has failed.
//
// A retry runs the whole selection again, in the same order. Run alone, a test that fails because of
// an earlier one would pass, and so would a TestMain that finds what another test has leaked.
func (p *packageRun) run(ctx context.Context) (bool, error) {
	for attempt := 0; ; attempt++ {
		p.failed = false
		p.failures = nil
		if err := p.round(ctx, attempt); err != nil {
			return true, err
		}

		// The detector reports each race once, so which tests it concerns is not known.
		mendable := p.failed && !p.broken && !p.raced
		if attempt < p.Retries && mendable {
			continue
		}
		if mendable && p.target.Quarantined != nil {
			return p.runWithoutFailures(ctx)
		}
		return p.broken || p.failed, nil
	}
}

// round starts each owed test once.
func (p *packageRun) round(ctx context.Context, attempt int) error {
	target := p.target
	if p.FailFast && (attempt < p.Retries || target.Quarantined != nil) {
		// After a failure, -test.failfast lets parallel tests pass without their subtests, and a retry or a quarantine would
		// make that green.
		target.Flags = append(slices.Clip(target.Flags), "-test.failfast=false")
	}

	all := target.All
	queue := [][]string{target.Owed}
	if !all {
		queue = p.Filter.Batches(target.Owed)
	}

	for len(queue) > 0 && ctx.Err() == nil {
		batch := queue[0]
		queue = queue[1:]
		only := batch
		if all {
			only = nil
			all = false // What is left after a crash must be named.
		}

		x, log, err := p.execute(ctx, target, only, observation.Execution{Attempt: attempt})
		if err != nil {
			return err
		}
		p.record(x, log, batch)

		failedForGood := p.broken || p.failed && attempt == p.Retries && target.Quarantined == nil
		if p.FailFast && failedForGood {
			return nil
		}

		// A retry is not resumed: its tests have outcomes already, and would now run without those before the crash.
		if rest := unreached(batch, x, log); len(rest) > 0 && attempt == 0 {
			queue = append(queue, p.Filter.Batches(rest)...)
		}
	}
	return nil
}

// record notes what became of the tests that one execution was asked to run.
func (p *packageRun) record(x observation.Execution, log *events.Log, asked []string) {
	p.executions = append(p.executions, x)
	p.raced = p.raced || log.Raced

	anyFailed := slices.ContainsFunc(log.Tests, func(t *events.Test) bool {
		crashed := log.Crashed(t) || t.FailedLate
		return t.End == events.Fail && !crashed && slices.Contains(asked, t.Name)
	})
	p.failed = p.failed || anyFailed
	p.failures = append(p.failures, innermostFailures(log)...)

	testsExplainExit := log.Finished && anyFailed
	if !x.Exit.OK() && !testsExplainExit {
		p.broken = true
	}
}

// unreached returns the tests that an execution never got to, if they are to be
// run after all. It is always fewer than were asked for, so resuming ends.
func unreached(asked []string, x observation.Execution, log *events.Log) []string {
	if len(x.Hung) > 0 { // The others that were running are innocent, and start again.
		done := map[string]bool{}
		for _, t := range log.Tests {
			done[t.Name] = done[t.Name] || t.End != "" || slices.Contains(x.Hung, t.Name)
		}
		rest := slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return done[name] })
		if len(rest) == len(asked) {
			return nil
		}
		return rest
	}

	exit := x.Exit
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
