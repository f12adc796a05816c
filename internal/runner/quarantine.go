package runner

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// runWithoutFailures follows the failures of a package that has a quarantine, and reports whether the package has failed.
//
// A failure hides two others: that of its parent, and that of a TestMain, which may check more only after a pass.
// Where either could be, the package runs again without the tests that failed, and must then pass.
func (p *packageRun) runWithoutFailures(ctx context.Context) (bool, error) {
	hasParent := func(t *events.Test) bool { return t.Parent != nil && t.Case == nil }
	onlyQuarantined := p.allQuarantined(p.failures)
	if !p.target.TearsDown && !slices.ContainsFunc(p.failures, hasParent) {
		return !onlyQuarantined, nil
	}

	batches := [][]string{nil}
	if !p.target.All {
		batches = p.Filter.Batches(p.target.Owed)
	}
	without := skippable(p.failures)
	for len(batches) > 0 && ctx.Err() == nil {
		target := p.target
		target.Flags = append(slices.Clip(target.Flags), "-test.failfast=false", p.skipping(without))
		x, log, err := p.execute(ctx, target, batches[0], observation.Execution{Without: without})
		if err != nil {
			return true, err
		}

		// Another quarantined test may have its bad day now.
		failures := innermostFailures(log)
		more := slices.DeleteFunc(skippable(failures), func(name string) bool { return slices.Contains(without, name) })
		endedWell := log.Finished && !log.Raced && x.Exit.Code == 1
		x.Provisional = len(more) > 0 && endedWell && p.allQuarantined(failures)
		p.executions = append(p.executions, x)
		switch {
		case x.Provisional:
			without = slices.Concat(without, more)
		case x.Troubled:
			return true, nil
		default:
			batches = batches[1:]
		}
	}
	return !onlyQuarantined, nil
}

func (p *packageRun) allQuarantined(tests []*events.Test) bool {
	return !slices.ContainsFunc(tests, func(t *events.Test) bool { return !p.target.Quarantined(t.Name) })
}

func innermostFailures(log *events.Log) (found []*events.Test) {
	failed := func(t *events.Test) bool { return t.End == events.Fail }
	for _, root := range log.Tests {
		root.Walk(func(t *events.Test) {
			if failed(root) && failed(t) && !slices.ContainsFunc(t.Children, failed) {
				found = append(found, t)
			}
		})
	}
	return found
}

// skippable names the tests as go knows them. A framework's case goes with the test that runs it.
func skippable(tests []*events.Test) (names []string) {
	for _, t := range tests {
		if t.Case != nil {
			t = t.Parent
		}
		names = append(names, t.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// skipping returns the flag that leaves out the named tests, besides those that the binary leaves out anyway.
func (p *packageRun) skipping(names []string) string {
	const flag = "-test.skip="
	var patterns []string
	for _, word := range slices.Concat(p.Flags, p.target.Flags) {
		if pattern, ok := strings.CutPrefix(word, flag); ok && pattern != "" {
			patterns = []string{pattern}
		}
	}
	for _, name := range names {
		patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
	}
	return flag + strings.Join(patterns, "|")
}
