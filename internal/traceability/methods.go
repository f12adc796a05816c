package traceability

import (
	"cmp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// assign gives each node of a start the row that it belongs to, and records the outcomes of the suite methods and
// cases among them. rows holds the declarations of the start's own test.
func (j *join) assign(pkg *folder, rows []*Row, s start) {
	root := s.node
	root.row = rows[0]
	root.top = root
	if len(rows) == 1 {
		j.checkSubtests(rows[0], root)
	}

	pkg.noteSuites(root)
	methods := pkg.methods[root.Name]
	findCandidates(root, where(methods, func(row *Row) bool { return !row.declared.IsCase() }))
	for _, n := range root.subtree {
		if n != root {
			n.row = n.parent.row
			n.top = n.parent.top
			n.inSuites = slices.Clip(n.parent.inSuites)
		}
		if n.Case != nil {
			cases := j.rowsOfCase(pkg, n, rows[0])
			for _, row := range cases {
				row.forgetIdleAttempts(s.execution.Attempt)
			}
			j.takeMethod(pkg, n, cases)
		} else if n != root {
			j.takeMethod(pkg, n, n.possibleMethods(methods))
		}
	}

	noteUnstarted(root, suiteStarters(rows), methods)
}

// possibleMethods returns the candidates that the subtest can really be. It is not a method of a suite that it
// runs inside of, since a method's own subtest may share a name with another method.
func (n *node) possibleMethods(methods []*Row) []*Row {
	return where(n.candidates, func(row *Row) bool {
		return !slices.Contains(n.inSuites, suiteOf(row)) && !holdsSuite(n, row, methods)
	})
}

// noteUnstarted records in root's methods what may explain why they did not start. settleMethods decides later.
func noteUnstarted(root *node, starters []string, methods []*Row) {
	anySkip := skipOutsideSuites(root, nil)
	starterSkip := skipOutsideSuites(root, starters)
	for _, row := range methods {
		if row.declared.IsCase() {
			row.skippedAbove = cmp.Or(row.skippedAbove, anySkip)
		} else {
			row.skippedAbove = cmp.Or(row.skippedAbove, starterSkip)
		}
		if len(row.Attempts) == 0 && row.Outcome == inventory.NotRun && root.End != "" {
			row.Reason = root.Name + " ended without running it"
			if row.declared.IsCase() {
				row.Reason = root.Name + " ended with no whole report of " + row.declared.Framework + " that has it"
			}
		}
	}
}

// suiteStarters returns the unnumbered names of all that can start a suite under these declarations of a test, or nil if any can.
func suiteStarters(declarations []*Row) (starters []string) {
	for _, row := range declarations {
		if len(row.declared.SuiteStarters) == 0 {
			return nil
		}
		for _, name := range row.declared.SuiteStarters {
			starters = append(starters, unnumbered(name))
		}
	}
	return starters
}

// skipOutsideSuites returns the first skipped node that is not in a suite's method and can have been meant to start
// a suite, or nil. It prefers one that has subtests.
func skipOutsideSuites(root *node, starters []string) *node {
	childless := childlessSubtests(root.row.declared)
	var first *node
	for _, n := range root.subtree {
		if n.End != events.Skip || len(n.inSuites) > 0 {
			continue
		}
		if starters != nil && !slices.Contains(starters, unnumbered(n.Name)) {
			continue
		}
		if len(n.Children) > 0 {
			return n
		}
		if first == nil && !childless[unnumbered(n.Name)] {
			first = n
		}
	}
	return first
}

// childlessSubtests says of each unnumbered full name whether the source shows that no subtest of that name starts others.
func childlessSubtests(test *inventory.Test) map[string]bool {
	childless := map[string]bool{}
	for _, sub := range test.Subtests {
		name := unnumbered(test.Name + "/" + sub.Name)
		soFar, repeated := childless[name]
		childless[name] = sub.Childless && (soFar || !repeated)
	}
	return childless
}

// takeMethod counts a subtest as a start of each method that it can be.
func (j *join) takeMethod(pkg *folder, n *node, methods []*Row) {
	if len(methods) == 0 {
		return
	}

	n.row = methods[0]
	n.top = n
	pkg.methodStarts = append(pkg.methodStarts, methods)
	for _, row := range methods {
		if len(row.Attempts) == 0 {
			row.Outcome = inventory.Passed
			row.Reason = ""
		}
		row.Outcome = inventory.Worse(row.Outcome, n.outcome)
		n.inSuites = append(n.inSuites, suiteOf(row))
		row.take(n)
		pkg.suiteRan[suiteOf(row)] = max(pkg.suiteRan[suiteOf(row)], perhaps)
	}

	if len(methods) == 1 {
		pkg.suiteRan[suiteOf(n.row)] = surely
		j.checkSubtests(n.row, n)
	}
}

// A certainty says whether a suite ran. A start that could be a method of several suites shows only that each perhaps did.
type certainty int

const (
	perhaps certainty = iota + 1
	surely
)

// holdsSuite reports whether a subtest is named like a method, but is really the parent of that method's whole suite.
func holdsSuite(n *node, method *Row, methods []*Row) bool {
	below := map[*Row]bool{}
	for _, sub := range n.subtree[1:] {
		for _, row := range sub.candidates {
			below[row] = true
		}
	}
	notBelow := func(row *Row) bool { return suiteOf(row) == suiteOf(method) && !below[row] }
	return len(below) > 1 && below[method] && !slices.ContainsFunc(methods, notBelow)
}

func suiteOf(method *Row) string {
	suite, _, _ := strings.Cut(method.Name, ".")
	return suite
}

// settleMethods gives an outcome to each method that never started, if a filter, a skip or a left-out runner explains that.
func (j *join) settleMethods() {
	for _, pkg := range j.folders {
		if !j.filtersSubtests {
			pkg.countNamesakes()
		}
	}

	for i := range j.rows {
		row := &j.rows[i]
		if !row.Kind.Inner() || row.Outcome != inventory.NotRun {
			continue
		}
		pkg := j.folder(row.declared.Dir())
		if row.isScenario() && j.settleScenario(pkg, row) {
			continue
		}
		skip := row.skippedAbove
		switch absent := pkg.absentRunner(row); {
		case row.declared.IsCase() && len(row.Attempts) > 0:
			row.Reason = cmp.Or(row.Reason, "a failure before it kept it from running")
		case j.filtersSubtests && !row.declared.IsCase():
			row.Outcome = inventory.NotSelected
			row.Reason = "--run or --skip leaves it out"
		case j.filtersSubtests && j.mayLeaveOut(row):
			row.Outcome = inventory.NotSelected
			row.Reason = "--run, --skip or a filter of its framework leaves it out"
		case pkg.skipExplains(row):
			row.Outcome = inventory.Skipped
			row.Reason = strings.TrimSuffix(skip.Name+" skipped: "+skipReason(skip), ": ")
		case absent != nil && pkg.suiteRan[suiteOf(row)] < perhaps:
			row.Outcome = absent.LeftOut.Outcome
			row.Reason = absent.Name + " runs its suite, and " + absent.LeftOut.Reason
		}
	}
}

// skipExplains reports whether a skip can have kept the method from running.
// A skipped subtest without children does not, if it merely stands beside a suite that surely ran.
func (pkg *folder) skipExplains(method *Row) bool {
	skip := method.skippedAbove
	if skip == nil {
		return false
	}
	return len(skip.Children) > 0 || len(method.Attempts) > 0 || pkg.suiteRan[suiteOf(method)] < surely
}

// absentRunner returns a test that runs the method and is left out of this run, or nil. Tests that share
// a helper can each seem to run every suite, so the one that is left out may be the method's only real runner.
func (pkg *folder) absentRunner(method *Row) *inventory.Test {
	for _, name := range method.declared.Runners {
		if pkg.leftOut[name] != nil && len(pkg.owed[name]) == 0 {
			return pkg.leftOut[name]
		}
	}
	return nil
}
