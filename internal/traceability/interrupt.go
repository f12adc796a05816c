package traceability

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/runner/events"
)

var InterruptedTest = finding.Rule{
	Code: "interrupted-test", Severity: finding.Error, Yields: finding.Never,
	What:   "A test was running when a signal ended the run.",
	Why:    "It has no outcome, and may be the one that kept the run from ending.",
	Remedy: `To see where a test is stuck, end the run with Ctrl-\ (SIGQUIT).`,
}

const stuckRemedy = "If it was stuck, its stack shows what it waited for."

// noteInterrupted takes a top-level test that never ended, since canonrun stopped its binary.
// It gets a finding of its own if the binary printed its stacks.
func (j *join) noteInterrupted(root *node, s start) {
	running := hung(root.subtree)
	if j.observed.Signal == "" || len(running) == 0 {
		return
	}
	if s.log.Dump() == "" {
		for _, n := range running {
			j.interrupted = append(j.interrupted, root.row.Package+"."+n.Name)
		}
		return
	}
	f := about(root.row, InterruptedTest, names(running)+" did not end before the signal").Fix(stuckRemedy)
	f = f.RerunWith(j.rerun(root.row.Package, narrowest(root, running)))
	j.report(j.withStacks(f, root, s))
}

// reportQuitOutsideTests shows the stacks of a binary that was in no test, but in an init or its TestMain.
func (j *join) reportQuitOutsideTests(x *observation.Execution, log *events.Log) {
	inTest := slices.ContainsFunc(log.Tests, func(t *events.Test) bool { return len(hung(appendTree(nil, t, nil))) > 0 })
	stack := events.MainStack(log.Dump())
	if j.observed.Signal == "" || inTest || stack == "" {
		return
	}
	f := InterruptedTest.New(fmt.Sprintf("the binary of %s was outside its tests at the signal", x.Package)).At(x.Dir, 0)
	if file, line := j.explainer(start{execution: x}).StackLine(stack); line > 0 {
		f = f.At(file, line)
	}
	j.report(f.Showing(stack).Fix(stuckRemedy))
}

// reportInterrupted names, in one finding, the tests that were running and printed no stacks.
func (j *join) reportInterrupted() {
	if len(j.interrupted) == 0 {
		return
	}
	slices.SortFunc(j.interrupted, finding.Natural)
	j.report(InterruptedTest.New("still running at the signal: " + finding.Some(j.interrupted)))
}
