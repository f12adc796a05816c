package traceability

import (
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

var UnreportedScenarios = finding.Rule{
	Code: "unreported-scenarios", Severity: finding.Warn, Decided: finding.ByRunning,
	What: "canonrun could not get godog's report of a suite, so its scenarios and its test verify nothing.",
	Why:  "Without Strict, a suite passes although a step has no definition. Only the report shows that.",
	Remedy: "Use godog v0.12.0 or later. Call godog.Format from init, or add a built-in formatter to Options.Format. " +
		"Give Paths and FeatureContents a suite each.",
}

func (row *Row) isScenario() bool { return row.Kind == inventory.KindScenario }

func (n *node) isScenario() bool { return n.Case != nil && n.Case.Kind == inventory.KindScenario }

// judgeMain gives their outcomes to the cases that TestMain ran. TestMain itself has no row: the binary's status stands for it.
func (j *join) judgeMain(pkg *folder, x *observation.Execution, log *events.Log) {
	if log.Main == nil {
		return
	}
	main := inventory.Test{
		ID: x.Package + "." + inventory.MainName, Package: x.Package, Name: inventory.MainName, File: x.Dir, PackageDir: x.Dir,
	}
	for _, row := range pkg.methods[inventory.MainName] {
		main.Role = row.Role
		main.Framework = row.declared.Framework
		main.ExpectsFailure = row.declared.ExpectsFailure
	}
	log.Main.End = events.Pass
	if !x.Exit.OK() {
		log.Main.End = events.Fail
	}

	s := start{appendTree(nil, log.Main, nil)[0], x, log}
	j.assign(pkg, []*Row{new(j.newRow(&main))}, s)
	j.judgeSuites(s.node)
	for _, n := range s.subtree[1:] {
		j.judge(n, s)
	}
}

// noteSuites records how the suites of one start ended, and takes from it what they do not prove.
func (pkg *folder) noteSuites(root *node) {
	late := func(row *Row) bool { return row.declared.LateFormatter }
	if len(root.Suites) == 0 && root.End != events.Skip && slices.ContainsFunc(pkg.methods[root.Name], late) {
		root.Suites = []events.SuiteEnd{events.SuiteUnreported}
	}
	if len(root.Suites) == 0 {
		return
	}
	pkg.suites[root.Name] = append(pkg.suites[root.Name], root.Suites...)

	// godog takes a step for passed if it reports its failure to the outer T.
	testFailed := root.End == events.Fail && root.Name != inventory.MainName
	failedUnseen := testFailed && !slices.ContainsFunc(root.subtree, (*node).isUnpassedScenario)
	if failedUnseen || slices.Contains(root.Suites, events.SuiteUnreported) {
		for _, n := range root.subtree {
			n.cut = true
		}
	}

	// go's subtest for a scenario passes although a step has no definition, and so does all above it.
	skipped := where(root.subtree, func(n *node) bool { return n.isScenario() && n.End == events.Skip })
	root.cut = root.cut || len(skipped) > 0
	for _, n := range subtestsOf(skipped, root.subtree) {
		for ; n != nil; n = n.parent {
			n.cut = true
		}
	}
}

func (n *node) isUnpassedScenario() bool { return n.isScenario() && n.End != events.Pass }

// subtestsOf returns the nodes that can be go's own subtests for some scenarios.
func subtestsOf(scenarios, nodes []*node) []*node {
	names := map[string]bool{}
	for _, n := range scenarios {
		if n.isScenario() {
			names[unnumbered(inventory.SubtestName(n.Case.Subtest))] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	return where(nodes, func(n *node) bool {
		return n.Case == nil && n.parent != nil && names[unnumbered(n.Name[len(n.parent.Name)+1:])]
	})
}

// judgeSuites reports the suites of a test that selected no scenario, or gave no whole report.
func (j *join) judgeSuites(n *node) {
	if slices.Contains(n.Suites, events.SuiteUnreported) {
		j.report(about(n.row, UnreportedScenarios, "there is no report of the scenarios that "+n.Name+" runs"))
	}
	if n.End != events.Pass {
		return
	}
	if slices.Contains(n.Suites, events.SuiteEmpty) && !j.filtersSubtests {
		j.report(about(n.row, NoCases, n.Name+" passed, but the paths and tags of its suite select no scenario"))
	}
	if slices.Contains(n.Suites, events.SuiteCut) {
		j.report(about(n.row, MissingOutcome, n.Name+" started a suite of scenarios that never ended"))
	}
}

// rowsOfScenario keeps, of the rows that have a scenario's name, those that can be of its file.
// The path of a file that was embedded or handed over as text need not be the one in the tree.
func (j *join) rowsOfScenario(rows []*Row, file string) []*Row {
	sameFile := where(rows, func(row *Row) bool { return row.File == file })
	if len(sameFile) > 0 || j.inv.Sources[file] != "" {
		return sameFile
	}
	if sameBase := where(rows, func(row *Row) bool { return path.Base(row.File) == path.Base(file) }); len(sameBase) > 0 {
		return sameBase
	}
	return rows
}

// settleScenario gives an outcome to a scenario that no report has, and reports whether its suites explain that.
func (j *join) settleScenario(pkg *folder, row *Row) bool {
	var ends []events.SuiteEnd
	for _, runner := range row.declared.Runners {
		ends = append(ends, pkg.suites[runner]...)
	}
	switch absent := pkg.absentRunner(row); {
	case j.filtersSubtests:
		row.Outcome = inventory.NotSelected
		row.Reason = "--run, --skip or a filter of its framework leaves it out"
	case len(ends) == 0 || slices.Contains(ends, events.SuiteCut):
		return false
	case slices.Contains(ends, events.SuiteUnreported):
		row.Outcome = inventory.Skipped
		row.Reason = "there is no report of its suite"
	case absent != nil:
		row.Outcome = absent.LeftOut.Outcome
		row.Reason = absent.Name + " runs its suite, and " + absent.LeftOut.Reason
	default:
		row.Outcome = inventory.Skipped
		row.Reason = "the paths or tags of its suite leave it out"
		j.report(about(row, SkippedTest, row.Name+" did not run: "+row.Reason).Fix("Have a suite select it, or delete it."))
	}
	return true
}
