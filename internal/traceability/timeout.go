package traceability

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/cause"
	"github.com/canonrun/canonrun/internal/events"
	"github.com/canonrun/canonrun/internal/finding"
)

// hung returns the innermost tests that were at work when their binary ended.
func hung(nodes []*node) []*node {
	return where(nodes, func(n *node) bool { return n.End == "" && n.Case == nil && !n.Waiting() && n.isLastOpen() })
}

// reportTimeout says of a test that never ended whether it hung or only waited, and where.
func (j *join) reportTimeout(root *node, s start) {
	stuck, limit := hung(root.subtree), j.observed.Flags.Timeout
	f := about(root.row, MissingOutcome, fmt.Sprintf("%s was waiting for its turn when the binary timed out after %s", root.Name, limit))
	target := root.Name
	if len(stuck) == 1 {
		target = stuck[0].Name
	}
	f.Subjects = []string{root.row.Package + "." + root.Name}
	f = f.Fix("Rerun: " + j.rerun(root.row.Package, target))
	if len(stuck) == 0 {
		j.report(f)
		return
	}
	f.Message = fmt.Sprintf("%s hung: still running when the binary timed out after %s", names(stuck), limit)
	f = j.explain(f, s, where(root.subtree, func(n *node) bool { return !n.Waiting() }))
	stacks := cause.Stacks(closingLine.ReplaceAllString(s.log.Dump(), ""), root.Name)
	if file, line := j.causes(s).StackLine(stacks); line > 0 {
		f.Message += fmt.Sprintf(", at %s:%d", file, line)
		if j.observed.Rules >= 2 {
			f = f.At(file, line)
		}
	}
	if stacks != "" {
		// The dump does not name subtests, so with several the stacks stand under their test.
		i := slices.IndexFunc(f.Failures, func(failure finding.Failure) bool { return failure.Name == target })
		if i < 0 {
			i, f.Failures = len(f.Failures), append(f.Failures, finding.Failure{Name: target})
		}
		j.causes(s).Hung(&f.Failures[i], stacks)
	}
	j.report(cause.Showing(f, f.Failures))
}

// timedOutIn names the tests that a timeout caught at work.
func timedOutIn(log *events.Log) string {
	if !log.TimedOut {
		return ""
	}
	var stuck []*node
	for _, t := range log.Tests {
		if t.End == "" {
			stuck = append(stuck, hung(grow(nil, t, nil))...)
		}
	}
	if len(stuck) == 0 {
		return ""
	}
	return ", in " + names(stuck)
}
