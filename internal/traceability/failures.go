package traceability

import (
	"slices"

	"github.com/canonrun/canonrun/internal/cause"
	"github.com/canonrun/canonrun/internal/events"
	"github.com/canonrun/canonrun/internal/finding"
)

// explain gives a finding the failures among a test's nodes: the innermost first, and then the parents that said something.
func (j *join) explain(f finding.Finding, s start, nodes []*node) finding.Finding {
	innermost := func(n *node) bool {
		return n.End == events.Fail && !n.childFailed || n.End == "" && n.Case == nil && n.isLastOpen()
	}
	nodes = where(nodes, func(n *node) bool { return n.End != events.Skip && (n.Output != "" || innermost(n)) })
	slices.SortStableFunc(nodes, naturally)
	var failures []finding.Failure
	for _, n := range slices.Concat(where(nodes, innermost), slices.DeleteFunc(nodes, innermost)) {
		failures = append(failures, j.causes(s).Failure(n.Name, n.Output))
	}
	return cause.Showing(f, failures)
}

func (j *join) causes(s start) cause.Package {
	return cause.Package{Dir: s.execution.Dir, Sources: j.inv.Sources, Calls: s.execution.Calls, Rules: j.observed.Rules}
}

func naturally(a, b *node) int { return finding.Natural(a.Name, b.Name) }

// isLastOpen reports whether none of the node's subtests was at work when the binary ended.
func (n *node) isLastOpen() bool {
	return !slices.ContainsFunc(n.Children, func(t *events.Test) bool { return t.End == "" && !t.Waiting() })
}

// reportFailure leaves the failures of a suite's methods to those.
func (j *join) reportFailure(root *node, s start) {
	row, own := root.row, where(root.subtree, func(n *node) bool { return n.top == root })
	leaves := where(own, func(n *node) bool { return n.End == events.Fail && !n.childFailed })
	if len(leaves) == 0 && (root.Output == "" || slices.ContainsFunc(root.subtree, (*node).isFailedCase)) {
		return
	} else if len(leaves) == 0 {
		leaves = []*node{root}
	}
	if j.observed.Rules >= 2 { // Rules 1 place the finding by the first that started.
		slices.SortStableFunc(leaves, naturally)
	}
	target := root.Name
	if len(leaves) == 1 {
		target = leaves[0].Name
	}
	f := j.explain(about(row, TestFailed, names(leaves)+" failed"), s, own).Fix("Rerun: " + j.rerun(row.Package, target))
	for _, output := range []string{leaves[0].Output, root.Output} {
		if file, line := j.causes(s).FailingLine(output); line > 0 {
			f = f.At(file, line)
			break
		}
	}
	j.report(f)
}
