package traceability

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/framework"
)

// A node is one start of a test or subtest, with what the join concludes about it. The tree is built once, and all rules read it.
type node struct {
	*events.Test
	parent *node
	// subtree holds the node and all that ran under it, each before its own subtests.
	subtree     []*node
	outcome     inventory.Outcome
	childFailed bool
	// cut says that some of its subtests can have been kept from running.
	cut bool
	// candidates holds the methods that its name can stand for, and inSuites the suites whose methods run at or above it.
	candidates []*Row
	inSuites   []string
	// row is the nearest declared test or suite method at or above the node, and top is the node at which that began.
	row *Row
	top *node
}

// appendTree appends the nodes of a test and of all its subtests, each parent before its children.
func appendTree(nodes []*node, t *events.Test, parent *node) []*node {
	n := &node{Test: t, parent: parent, outcome: inventory.Unfinished}
	first := len(nodes)
	nodes = append(nodes, n)
	allSkipped := len(t.Children) > 0
	flaky := n.wasRetried()
	for _, child := range t.Children {
		at := len(nodes)
		nodes = appendTree(nodes, child, n)
		allSkipped = allSkipped && nodes[at].outcome == inventory.Skipped
		flaky = flaky || nodes[at].outcome == inventory.Flaky
		n.childFailed = n.childFailed || child.End == events.Fail
	}

	switch {
	case t.Case != nil && t.End == "":
		n.outcome = inventory.NotRun
	case t.End == events.Fail:
		n.outcome = inventory.Failed
	case t.End == events.Skip || t.End == events.Pass && allSkipped:
		n.outcome = inventory.Skipped
	case t.End == events.Pass && flaky:
		n.outcome = inventory.Flaky
	case t.End == events.Pass:
		n.outcome = inventory.Passed
	}
	n.subtree = slices.Clip(nodes[first:])
	return nodes
}

// markCuts marks each node whose subtests may not all have run. There are four causes: a pattern for subtests,
// the test's own skip or failure, a crash, and -test.failfast. Under that flag t.Run does nothing after a failure,
// even in a parallel test that passes. A node whose goroutine may have gone wrong after its end has not run whole either.
func (j *join) markCuts(s start) {
	failFast := j.observed.Flags.FailFast && s.execution.Attempt >= j.observed.Flags.Retries && s.log.AnyFailed
	filtered := j.filtersSubtests && framework.Filtered(j.observed.Flags.Args)
	parallel := slices.ContainsFunc(s.subtree, func(n *node) bool { return n.Parallel })
	for _, n := range s.subtree {
		byPattern := j.filtersSubtests && j.filter.Cuts(n.Name)
		byFrameworkFilter := filtered && n.Case == nil
		byFilter := byPattern || byFrameworkFilter
		ranToItsEnd := n.End == events.Pass || n.End == events.Fail && n.childFailed
		endedEarly := !ranToItsEnd || s.log.Crashed(n.Test)
		byFailFast := failFast && (parallel || n.End == events.Fail)

		n.cut = byFilter || endedEarly || byFailFast || n.Doubted
	}
}

// suffix is what follows the name of the node's test or method: nothing, or a slash and the subtest's name.
func (n *node) suffix() string { return n.Name[len(n.top.Name):] }

// take adds one start to a row.
func (row *Row) take(n *node) {
	row.Attempts = append(row.Attempts, Attempt{Outcome: n.outcome, Elapsed: n.Elapsed})
	row.cut = row.cut || n.cut
	row.doubted = row.doubted || n.Doubted
	if n.outcome == inventory.Skipped {
		row.Reason = skipReason(n)
	}
	for _, sub := range n.subtree[1:] {
		name := sub.Name[len(n.Name)+1:]
		row.Subtests = append(row.Subtests, Subtest{Name: name, Outcome: sub.outcome, Elapsed: sub.Elapsed, Cut: sub.cut})
	}
	slices.SortStableFunc(row.Subtests, func(a, b Subtest) int { return strings.Compare(a.Name, b.Name) })
}

// checkSubtests reports the owed subtests that are missing under a parent that passed.
func (j *join) checkSubtests(row *Row, top *node) {
	j.checkCases(row, top)
	if j.filtersSubtests || j.filter.Measures(row.Name) || len(row.declared.Subtests) == 0 {
		return
	}

	ran, passed := indexSubtests(top)
	for _, sub := range row.declared.Subtests {
		above := sub.Parent
		if above != "" {
			above += "/"
		}
		own, isChild := strings.CutPrefix(sub.Name, above)
		expected := isChild && sub.Owed && passed[unnumbered(sub.Parent)]
		if expected && !ran[splitName{unnumbered(above), own}] {
			row.Subtests = append(row.Subtests, Subtest{Name: sub.Name, Outcome: inventory.NotRun})
			f := MissingOutcome.New(fmt.Sprintf("%s/%s did not run, although its parent passed", top.Name, sub.Name))
			j.missingSubtests = append(j.missingSubtests, f.At(row.File, sub.Line).About(row.ID+"/"+sub.Name))
		}
	}
}

// A splitName is a subtest's name, split after a slash. above has none of the numbers that go adds to repeated names:
// a subtest with a computed name can take a declared one's name, which shifts those numbers.
type splitName struct{ above, own string }

// indexSubtests returns the names that ran under top, and whether all starts of each unnumbered name passed.
// A name is entered once for each way to split it, since a subtest's own name may hold slashes.
func indexSubtests(top *node) (ran map[splitName]bool, passed map[string]bool) {
	ran = map[splitName]bool{}
	passed = map[string]bool{}
	for _, n := range top.subtree {
		name := strings.TrimPrefix(n.Name[len(top.Name):], "/")
		passedBefore, repeated := passed[unnumbered(name)]
		passed[unnumbered(name)] = n.End == events.Pass && (passedBefore || !repeated)

		for i := range len(name) + 1 {
			if i == 0 || name[i-1] == '/' {
				ran[splitName{unnumbered(name[:i]), name[i:]}] = true
			}
		}
	}
	return ran, passed
}

// reportUnmatched reports a --run or --bench pattern for subtests that matched none, which go takes for a pass.
func (j *join) reportUnmatched() {
	if j.observed.Shard != nil {
		return
	}

	// A subtest is reached if the pattern names it, or if it did not pass.
	reached := func(s start, matches func(string) bool) bool {
		return slices.ContainsFunc(s.subtree, func(n *node) bool { return n.End != events.Pass || matches(n.Name) })
	}

	noSubtest := j.filtersSubtests && j.observed.Flags.Run != "" && len(j.observed.Executions) > 0
	benchmarked := false
	measured := false
	for _, pkg := range j.folders {
		for name, starts := range pkg.starts {
			noSubtest = noSubtest && !j.filter.Measures(name) && !reached(starts[0], j.filter.Reaches)
			if j.filter.Benchmarks(name) {
				benchmarked = true
				measured = measured || reached(starts[0], j.filter.Bench().Reaches)
			}
		}
	}

	if noSubtest {
		j.report(admission.NoTests.New("--run matches no subtest of the tests that it selects"))
	}
	if benchmarked && !measured {
		j.report(admission.NoTests.New("--bench matches no sub-benchmark of the benchmarks that it selects"))
	}
}
