package traceability

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

var TestFailed = finding.Rule{
	Code: "test-failed", Severity: finding.Error, Yields: finding.ToQuarantine,
	What:   "A test failed.",
	Why:    "A failure counts whatever the binary's exit status says.",
	Remedy: "Fix the test or the code.",
}

var PackageFailed = finding.Rule{
	Code: "package-failed", Severity: finding.Error, Yields: finding.Never,
	What: "A test binary did not finish properly.",
	Why: "A crash, a timeout, a failing TestMain or a child that keeps the output open is a failure, even if every test reported " +
		"a pass.",
	Remedy: "Read the binary's last output for the cause.",
}

var MissingOutcome = finding.Rule{
	Code: "missing-outcome", Severity: finding.Error, Yields: finding.ToNamedWaiver, Decided: finding.ByRunning,
	What:   "A test that was owed an outcome has none.",
	Why:    "A test that never starts or never ends proves nothing, and go test can still exit 0.",
	Remedy: "Look for an exit, a crash, a replaced os.Stdout, or a TestMain that sets -test flags.",
}

var UnexpectedOutcome = finding.Rule{
	Code: "unexpected-outcome", Severity: finding.Error, Yields: finding.ToNamedWaiver, Decided: finding.ByRunning,
	What:   "A binary reported an outcome that no declared test accounts for.",
	Why:    "Each test has one outcome for each call of m.Run. With more, a pass can hide a failure.",
	Remedy: "Keep the output of other test binaries out of stdout, and let TestMain leave the -test flags alone.",
}

var SkippedTest = inventory.SkippedTest

// about returns a finding about a row's test, placed at its declaration.
func about(row *Row, code finding.Rule, message string) finding.Finding {
	return code.New(message).At(row.File, row.Line).About(row.ID)
}

// judge reports what is wrong with one test or subtest. root is the start of the top-level test that it ran under.
func (j *join) judge(n *node, root start) {
	report := func(rule finding.Rule, message string, shown ...*node) {
		f := j.explain(about(n.row, rule, n.Name+message).About(n.row.ID+n.suffix()), root, shown)
		f.Subjects = []string{n.row.Package + "." + n.Name}
		j.report(f)
	}

	if n == n.top && n.End == events.Fail && root.End != events.Pass {
		j.reportFailure(n, root)
	}
	if n.ranNoSpec() && !j.filtersSubtests {
		report(NoCases, " passed, but its suite has no spec, or a filter in its code leaves none")
	}
	if n == root.node {
		j.judgeSuites(n)
	}
	if n.wasRetried() {
		report(FlakyTest, fmt.Sprintf(" failed, and passed only on its framework's attempt %d", n.Case.Retries+1), n)
	}
	if n.CasesLost != "" && n.End == events.Pass {
		report(MissingOutcome, " passed, but its cases have no outcome: "+n.CasesLost)
	}

	parentDidNotFail := n.parent != nil && (n.parent.End == events.Pass || n.parent.End == events.Skip)
	switch {
	case n.parent != nil && root.End == events.Pass && n.row.declared.NestsRuns:
		// The test ran this one with testing.RunTests, and has judged the result itself.
	case n.isFailedCase() && n.row.declared.ExpectsFailure: // Its test judges the suite's status.
	case n.Unstarted:
		report(UnexpectedOutcome, " reported a result without having started")
	case n.End == events.Skip:
		report(SkippedTest, strings.TrimSuffix(" skipped: "+skipReason(n), ": "))
	case n.End == events.Fail && parentDidNotFail:
		if !root.execution.NestsRuns { // A real subtest's failure always reaches its parent.
			report(UnexpectedOutcome, " failed, although its parent did not", n)
		}
	case n.End == "" && n.parent == nil && root.execution.Exit.Stopped:
		j.noteInterrupted(n, root)
	case n.End == "" && len(root.execution.Hung) > 0:
		if n.parent == nil && root.overran() {
			j.reportOverrun(n, root)
		}
	case n.End != "" || root.execution.Exit.Stopped:
		// It ended, or canonrun stopped the binary. The cases below are about tests that never ended.
	case n.ResultLost:
		report(MissingOutcome,
			" has no result: go's converter loses the one that follows a multiple of 4,096 bytes of output with no newline")
	case n.parent == nil && root.log.TimedOut && !root.execution.Exit.OK():
		j.reportTimeout(n, root)
	case n.parent == nil && !root.execution.Exit.OK() && !n.Waiting():
		j.reportCutOff(n, root)
	case n.parent == nil:
		unfinished := where(n.subtree[1:], func(sub *node) bool { return sub.End == "" && len(sub.Children) == 0 })
		message := " started and never ended"
		if len(unfinished) > 0 {
			message += ", nor did " + names(unfinished)
		}
		report(MissingOutcome, message, n.subtree...)
	case n.parent.End != "" && root.End != events.Fail:
		report(MissingOutcome, " started and never ended", n.subtree...)
	}
}

// where returns the items that meet a condition.
func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func names(nodes []*node) string {
	all := make([]string, len(nodes))
	for i, n := range nodes {
		all[i] = n.Name
	}
	return finding.Some(all)
}

// skipReason says why a node counts as skipped.
func skipReason(t *node) string {
	if t.End != events.Skip {
		return "all its subtests skipped"
	}
	if t.Case != nil {
		reason, _, _ := strings.Cut(strings.TrimSpace(t.Output), "\n")
		return reason
	}
	return events.SkipReason(t.Output)
}

const timedOut = "the binary timed out"

// howItEnded says why a binary may have left tests unstarted.
func howItEnded(x observation.Execution, log *events.Log) string {
	switch {
	case log.TimedOut && !x.Exit.OK():
		return timedOut
	case !x.Exit.OK():
		return "the binary " + x.Exit.String()
	case log.End == "" && len(log.Tests) == 0:
		return "the binary exited with status 0 before it started a test; does every path through TestMain reach m.Run?"
	case log.End == "":
		return "the binary exited with status 0 before it had finished"
	}
	return "the binary finished without it; does TestMain set -test flags, or a test replace os.Stdout?"
}

// packageFailure returns a finding, and true, if a binary ended badly in a way that no failed test explains.
// It compares the exit status with the events, and trusts neither alone.
func (j *join) packageFailure(x observation.Execution, log *events.Log) (finding.Finding, bool) {
	owed := j.folder(x.Dir).owed
	explained := failedTestExplainsExit(x, log, owed)
	statusOfFailedTest := explained && (x.Exit.Code == 1 || x.Exit.Code == 2)

	var problem string
	switch {
	case x.Exit.HeldOutput:
		problem = "exited, but a process that it started kept its output open"
		if len(x.Exit.Survivors) > 0 {
			problem += ": " + finding.Some(x.Exit.Survivors)
		}
	case log.TimedOut && !x.Exit.OK():
		problem = "timed out after " + j.observed.Flags.Timeout + timedOutIn(log)
	case !x.Exit.OK() && !statusOfFailedTest:
		problem = x.Exit.String()
	case explained: // The test has a finding of its own.
	case log.End == events.Fail || log.RoundFailed:
		problem = "reported a failure, although it exited with status 0"
	case log.Muted() && !log.Raced: // Each test that it left unreported is still owed.
	case log.End != events.Pass && len(owed) > 0:
		problem = "exited with status 0 before it had finished"
	}

	output := closingLine.ReplaceAllString(log.Output.String(), "")
	if timedOutIn(log) == "" { // Else the test's own finding has its goroutines.
		output += x.Calls.Shorten(closingLine.ReplaceAllString(log.Dump(), ""), events.KeptOutput)
	}
	f := PackageFailed.New(fmt.Sprintf("the binary of %s %s", x.Package, problem))
	return f.At(x.Dir, 0).Showing(output).RerunWith(j.rerun(x.Package, "")), problem != ""
}

// failedTestExplainsExit reports whether an owed test failed, and the binary either finished normally (status 1 at most)
// or died of that test's panic (status 2).
func failedTestExplainsExit(x observation.Execution, log *events.Log, owed map[string][]*Row) bool {
	finishedNormally := log.Finished && x.Exit.Code <= 1
	for _, t := range log.Tests {
		failed := t.End == events.Fail && !t.FailedLate && len(owed[t.Name]) > 0
		if failed && (finishedNormally || log.Crashed(t)) {
			return true
		}
	}
	return false
}

// closingLine matches the PASS or FAIL with which a binary ends, and go's summary of a package.
var closingLine = regexp.MustCompile(`(?m)^(PASS|FAIL|(ok  |FAIL)\t.*)\n`)
