package traceability

import (
	"cmp"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/framework"
)

// rowsOfCase returns the rows that a framework's case belongs to. A case that no source declares gets a new row,
// modelled on that of the test that ran it.
func (j *join) rowsOfCase(pkg *folder, n *node, runner *Row) []*Row {
	rows := pkg.cases[n.Case.Name]
	if n.isScenario() {
		rows = j.rowsOfScenario(rows, n.Case.File)
	}
	if len(rows) > 0 {
		return rows
	}

	from := runner.declared
	t := &inventory.Test{
		ID: from.Package + "." + n.Case.Name, Package: from.Package, Name: n.Case.Name, Kind: inventory.KindSpec, Role: from.Role,
		File: from.File, Line: from.Line, Class: from.Class, Framework: cmp.Or(from.Framework, "unknown"), Runners: []string{from.Name},
	}
	if n.isScenario() {
		t.Kind = inventory.KindScenario
		t.PackageDir = from.Dir()
		t.ExpectsFailure = from.ExpectsFailure
	} else if n.Case.File == "" {
		t.Kind = inventory.KindMethod // Only the report of a spec has a file.
	}
	row := j.newRow(t)
	if sum := j.inv.Sources[n.Case.File]; sum != "" {
		row.File = n.Case.File
		row.Line = n.Case.Line
		row.SHA256 = sum
	}

	pkg.cases[t.Name] = append(pkg.cases[t.Name], &row)
	j.undeclared = append(j.undeclared, &row)
	return []*Row{&row}
}

// addUndeclared adds the rows of the cases that no source declares. It moves the rows, so pointers to them become stale.
func (j *join) addUndeclared() {
	if len(j.undeclared) == 0 {
		return
	}
	for _, row := range j.undeclared {
		j.rows = append(j.rows, *row)
	}
	slices.SortStableFunc(j.rows, byIDAndFile)
}

// mayLeaveOut reports whether the command line explains why a case has no outcome.
func (j *join) mayLeaveOut(row *Row) bool {
	if framework.Filtered(j.observed.Flags.Args) {
		return true
	}
	selects := func(runner string) bool { return framework.SelectsCase(j.filter, runner, row.Name) }
	return !slices.ContainsFunc(row.declared.Runners, selects)
}

func (n *node) isFailedCase() bool { return n.Case != nil && n.outcome == inventory.Failed }

// wasRetried reports whether the node is a case that passed only when its framework tried it again.
func (n *node) wasRetried() bool { return n.Case != nil && n.Case.Retries > 0 }

// forgetIdleAttempts lets the outcome of a case's new attempt stand, if it only skipped or was missed in the earlier ones.
// A framework leaves cases out after a failure, and that failure is why there is a retry.
func (row *Row) forgetIdleAttempts(attempt int) {
	idle := row.Outcome == inventory.Skipped || row.Outcome == inventory.NotRun
	if idle && attempt > row.lastAttempt {
		row.Outcome = inventory.Passed
		row.Reason = ""
	}
	row.lastAttempt = max(row.lastAttempt, attempt)
}

// ranNoSpec reports whether the test started Ginkgo, which found nothing to run.
func (n *node) ranNoSpec() bool {
	passedAtTop := n.parent == nil && n.End == events.Pass
	if !passedAtTop || n.CasesLost != "" || n.row.declared.Framework != framework.Ginkgo.Name {
		return false
	}
	ran := func(t *events.Test) bool { return t.Case == nil || !t.Case.LeftOut }
	return !slices.ContainsFunc(n.Children, ran)
}

var NoCases = finding.Rule{
	Code: "no-cases", Severity: finding.Warn, Decided: finding.ByRunning,
	What:   "A test passed, and the subtests, specs or files of cases that hold its checks came to none.",
	Why:    "A pattern that matches no file, an empty table or a filter leaves a test that passes without checking anything.",
	Remedy: "Mend the pattern, the table or the filter, and fail the test when it finds no case.",
}

// checkCases reports a test that passed although the cases that hold its checks came to none.
func (j *join) checkCases(row *Row, top *node) {
	for _, cases := range row.declared.CaseLoops {
		for _, n := range top.subtree {
			passedEmpty := n.End == events.Pass && len(n.Children) == 0
			excused := n.cut && !cases.None // A filter can explain it, unless the source shows that there is no case.
			if !passedEmpty || excused || n.Name != top.Name+cases.Under {
				continue
			}

			f := NoCases.New(row.Name + cases.Under + " passed, but the cases that hold its checks came to none")
			f = f.At(row.File, cases.Line).About(row.ID + cases.Under)
			same := func(other finding.Finding) bool { return other.Code == f.Code && other.Test == f.Test }
			if !slices.ContainsFunc(j.findings, same) {
				j.report(f)
			}
		}
	}
}
