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
		// The detector reports each race once, so which tests it concerns is not known.
		if len(p.failed) == 0 || attempt == p.Retries || p.raced || p.broken && p.target.HasMain {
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
	for ; len(queue) > 0 && ctx.Err() == nil; queue, all = queue[1:], false {
		only := queue[0]
		if all {
			only = nil
		}
		x, log, err := p.execute(ctx, target, only, attempt)
		if err != nil {
			return err
		}
		p.executions = append(p.executions, x)
		p.raced = p.raced || log.Raced
		before := len(p.failed)
		for _, t := range log.Tests {
			p.unmeasured = slices.DeleteFunc(p.unmeasured, func(name string) bool { return name == t.Name })
			if t.End == events.Fail && !log.Crashed(t) && slices.Contains(queue[0], t.Name) {
				p.failed = append(p.failed, t.Name)
			}
		}
		p.broken = p.broken || !x.Exit.OK() && (!log.Finished || len(p.failed) == before)
		if p.FailFast && (p.broken || len(p.failed) > 0 && attempt == p.Retries) {
			return nil
		}
		if rest := unreached(queue[0], x.Exit, log); len(rest) > 0 {
			queue = append(queue, p.Filter.Batches(rest)...)
		}
	}
	return nil
}

// unreached returns the tests that an execution never got to, if they are to be
// run after all. It is always fewer than were asked for, so resuming ends.
func unreached(asked []string, exit proc.Exit, log *events.Log) []string {
	if exit.Stopped || exit.TimedOut || log.TimedOut && !exit.OK() {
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
