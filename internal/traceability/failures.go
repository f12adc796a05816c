package traceability

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// explain attaches the output of the given nodes to a finding. The subtests where the trouble began come first,
// and then the others that printed something.
func (j *join) explain(f finding.Finding, s start, nodes []*node) finding.Finding {
	nodes = where(nodes, func(n *node) bool { return n.End != events.Skip })
	slices.SortStableFunc(nodes, naturally)

	var origins, others []*node
	for _, n := range nodes {
		if n.failedItself() || n.isInnermostUnfinished() {
			origins = append(origins, n)
		} else if n.Output != "" {
			others = append(others, n)
		}
	}

	var failures []finding.Failure
	for _, n := range slices.Concat(origins, others) {
		failures = append(failures, j.explainer(s).Failure(n.Test))
	}
	return events.Showing(f, failures)
}

func (j *join) explainer(s start) events.Explainer {
	return events.Explainer{Dir: s.execution.Dir, Sources: j.inv.Sources, Calls: s.execution.Calls}
}

func naturally(a, b *node) int { return finding.Natural(a.Name, b.Name) }

// failedItself reports whether the node failed although none of its subtests did.
func (n *node) failedItself() bool { return n.End == events.Fail && !n.childFailed }

// isInnermostUnfinished reports whether the test never ended, and none of its subtests was running when the binary did.
func (n *node) isInnermostUnfinished() bool {
	if n.End != "" || n.Case != nil {
		return false
	}
	running := func(t *events.Test) bool { return t.End == "" && !t.Waiting() }
	return !slices.ContainsFunc(n.Children, running)
}

// reportFailure reports a failed test or suite method, at the line that failed. A suite's methods and a
// framework's cases get findings of their own, so the test that only ran them gets none.
func (j *join) reportFailure(root *node, s start) {
	row := root.row
	own := where(root.subtree, func(n *node) bool { return n.top == root })
	repeats := subtestsOf(where(root.subtree, (*node).isFailedCase), own)
	leaves := where(own, func(n *node) bool { return n.failedItself() && !slices.Contains(repeats, n) })
	ownCheck := s.execution.Calls.HasFailedCheck(root.Output)
	if len(leaves) == 0 && !ownCheck && (root.Output == "" || slices.ContainsFunc(root.subtree, (*node).isFailedCase)) {
		return
	}
	if len(leaves) == 0 {
		leaves = []*node{root}
	}
	slices.SortStableFunc(leaves, naturally)

	f := j.explain(about(row, TestFailed, firstAndCount(leaves)+" failed"), s, own)
	f = f.RerunWith(j.rerun(row.Package, narrowest(root, leaves)))
	f.Firm = !isPlainFailure(s, leaves)
	f.Bisect = j.bisect(row, s)
	for _, leaf := range leaves {
		f.Subjects = append(f.Subjects, row.ID+leaf.suffix())
	}
	j.report(placed(f))
}

// firstAndCount names a few subtests of one test, and of more only the first. The finding's failures have them all.
func firstAndCount(nodes []*node) string {
	const mostNamed = 3
	if len(nodes) <= mostNamed {
		return names(nodes)
	}
	return fmt.Sprintf("%s and %d more subtests", nodes[0].Name, len(nodes)-1)
}

// placed puts a finding at the line of its first failure. If that has none, a crash of the test above it may have one.
func placed(f finding.Finding) finding.Finding {
	for i, failure := range f.Failures {
		if failure.Line > 0 && (i == 0 || events.IsIncident(failure.Message)) {
			return f.At(failure.File, failure.Line)
		}
	}
	if len(f.Failures) > 0 && f.Failures[0].Unplaced {
		f.Message += ", and its output does not show at which line"
	}
	return f
}

// reportCutOff reports a test during which its binary crashed or exited with an error.
func (j *join) reportCutOff(root *node, s start) {
	running := hung(root.subtree)
	if len(running) == 0 {
		running = []*node{root}
	}
	f := about(root.row, MissingOutcome, fmt.Sprintf("%s started and never ended: its binary %s", names(running), s.execution.Exit))
	f.Subjects = []string{root.row.Package + "." + root.Name}
	j.report(placed(j.explain(f, s, root.subtree)).RerunWith(j.rerun(root.row.Package, narrowest(root, running))))
}

// isPlainFailure reports whether the nodes only failed a check, which is all that a quarantine can excuse.
func isPlainFailure(s start, failed []*node) bool {
	wentWrong := func(n *node) bool { return n.FailedLate || n.Case != nil && n.Case.Aborted }
	return !s.log.Raced && !s.log.Crashed(s.Test) && !slices.ContainsFunc(failed, wentWrong)
}

// reportOverrun reports a top-level test that ran past --test-timeout.
func (j *join) reportOverrun(root *node, s start) {
	stuck := hung(root.subtree)
	if len(stuck) == 0 {
		stuck = []*node{root}
	}
	f := about(root.row, TestFailed, fmt.Sprintf("%s hung: still running after %s", names(stuck), j.observed.Flags.TestTimeout))
	j.report(j.withStacks(f.Firmly().RerunWith(j.rerun(root.row.Package, narrowest(root, stuck))), root, s))
}

// narrowest returns the name to run the nodes again by: that of the only node, or else that of root, under which they ran.
func narrowest(root *node, nodes []*node) string {
	if root.isScenario() && root.parent.Name == inventory.MainName {
		return ""
	}
	if root.isScenario() { // It need not be a subtest, so a pattern cannot select it.
		return root.parent.Name
	}
	if len(nodes) == 1 {
		return nodes[0].Name
	}
	return root.Name
}

// hung returns the innermost tests that were running when their binary ended.
func hung(nodes []*node) []*node {
	return where(nodes, func(n *node) bool { return n.isInnermostUnfinished() && !n.Waiting() })
}

// reportTimeout says of a test that never ended whether it hung or only waited, and where.
func (j *join) reportTimeout(root *node, s start) {
	stuck := hung(root.subtree)
	limit := j.observed.Flags.Timeout
	f := about(root.row, MissingOutcome, fmt.Sprintf("%s was waiting for its turn when the binary timed out after %s", root.Name, limit))
	f.Subjects = []string{root.row.Package + "." + root.Name}
	f = f.RerunWith(j.rerun(root.row.Package, narrowest(root, stuck)))
	if len(stuck) == 0 {
		j.report(f)
		return
	}

	f.Message = fmt.Sprintf("%s hung: still running when the binary timed out after %s", names(stuck), limit)
	j.report(j.withStacks(f, root, s))
}

// withStacks adds to a finding the output, the stacks and the line of a test that was running when its binary printed a dump.
func (j *join) withStacks(f finding.Finding, root *node, s start) finding.Finding {
	target := narrowest(root, hung(root.subtree))
	f = j.explain(f, s, where(root.subtree, func(n *node) bool { return !n.Waiting() }))
	stacks := events.Stacks(closingLine.ReplaceAllString(s.log.Dump(), ""), root.Name)
	if file, line := j.explainer(s).StackLine(stacks); line > 0 {
		f.Message += fmt.Sprintf(", at %s:%d", file, line)
		f = f.At(file, line)
	}

	if stacks != "" {
		// The dump does not name subtests, so with several the stacks stand under their test.
		i := slices.IndexFunc(f.Failures, func(failure finding.Failure) bool { return failure.Name == target })
		if i < 0 {
			i = len(f.Failures)
			f.Failures = append(f.Failures, finding.Failure{Name: target})
		}
		j.explainer(s).Hung(&f.Failures[i], stacks)
	}
	return events.Showing(f, f.Failures)
}

// timedOutIn names the tests that were running when the binary timed out, as ", in TestA". It is empty if there are none.
func timedOutIn(log *events.Log) string {
	if !log.TimedOut {
		return ""
	}
	var stuck []*node
	for _, t := range log.Tests {
		if t.End == "" {
			stuck = append(stuck, hung(appendTree(nil, t, nil))...)
		}
	}
	if len(stuck) == 0 {
		return ""
	}
	return ", in " + names(stuck)
}
