package traceability

import (
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

var FlakyTest = finding.Rule{
	Code: "flaky-test", Severity: finding.Warn,
	What:   "A test failed, and passed when --retries or its framework ran it again.",
	Why:    "It verifies nothing: the failure was real, and may be the code's.",
	Remedy: "Find what differs between the attempts; the evidence keeps them all.",
}

// A start is one time that a top-level test began.
type start struct {
	*node
	execution *observation.Execution
	log       *events.Log
}

// add records one execution of a binary. Its tests are judged only after the folder's last execution, which may run them again.
func (j *join) add(x *observation.Execution, log *events.Log) {
	pkg := j.folder(x.Dir)
	if x.NestsRuns {
		log.DropNested()
	}
	if len(x.Without) > 0 {
		j.judgeWithout(x, log)
		return
	}
	for _, t := range log.Tests {
		s := start{appendTree(nil, t, nil)[0], x, log}
		if x.Attempt > 0 && s.lostItsTurn() && !x.Exit.OK() { // The retry died before this test's turn, so its earlier outcome stands.
			continue
		}

		earlier := slices.DeleteFunc(pkg.starts[t.Name], func(s start) bool { return s.execution != x && s.lostItsTurn() })
		pkg.starts[t.Name] = append(earlier, s)
	}

	j.judgeMain(pkg, x, log)

	if x.Attempt == 0 {
		pkg.ended = howItEnded(*x, log)
	}
	pkg.raced = pkg.raced || log.Raced
	pkg.failed = pkg.failed || log.AnyFailed

	if x.Exit.Stopped {
		j.reportQuitOutsideTests(x, log)
		return
	}
	if len(x.Hung) > 0 { // Each of those has a finding.
		return
	}
	if name := admission.UnknownFlag(log.Output.String()); name != "" && len(log.Tests) == 0 && !x.Exit.OK() {
		pkg.lacksFlag = true
		j.report(admission.LacksFlag(PackageFailed, x.Package, name).At(x.Dir, 0))
	} else if f, failed := j.packageFailure(*x, log); failed {
		j.report(f)
	}
	j.reportSurvivors(x.Dir, x.Exit.Survivors)
}

// judgeFolder judges a folder's tests, after its last execution. It then frees the starts that reportUnmatched and
// changesAfterRun will not need: together, the starts are a third of a large run's memory.
func (j *join) judgeFolder(dir string) {
	pkg := j.folder(dir)
	for _, name := range slices.Sorted(maps.Keys(pkg.starts)) {
		first := pkg.starts[name][0]
		if len(pkg.owed[name]) > 0 {
			j.judgeTest(pkg, pkg.owed[name], pkg.starts[name])
		} else if !pkg.nestsRuns || !first.log.Finished { // Otherwise another test ran it with testing.RunTests, and judged it.
			message := fmt.Sprintf("the binary of %s reported %s, which it was not to run", first.execution.Package, name)
			j.report(j.explain(UnexpectedOutcome.New(message).At(dir, 0).About(first.execution.Package+"."+name), first, first.subtree))
		}

		pkg.firstIn[name] = first.execution
		if !j.filtersSubtests && !j.filter.Measures(name) {
			delete(pkg.starts, name)
		}
	}
}

// judgeTest gives a top-level test its outcome, from all of its starts, and reports what went wrong in them. There are two
// rows if a package and its external tests both declare the name. go's output does not tell them apart, so each takes the worst.
func (j *join) judgeTest(pkg *folder, rows []*Row, starts []start) {
	final := starts[len(starts)-1].execution.Attempt
	lastStarts := where(starts, func(s start) bool { return s.execution.Attempt == final })
	times := j.filter.Starts(rows[0].Name)
	expected := times * len(rows)
	if mostInOneRound(lastStarts) > expected {
		j.report(about(rows[0], UnexpectedOutcome, fmt.Sprintf("%s ran %d times", rows[0].Name, len(lastStarts))))
	}
	result := resultOf(starts, lastStarts, expected, pkg.raced)

	findingsBefore := len(j.findings)
	flakyRows := slices.Clone(rows)
	firstRepeat := len(starts) - len(lastStarts) + len(rows) // The index from which --count or --cpu repeats the test.
	for i, s := range starts {
		j.markCuts(s)

		// Methods are counted in just one run of the test. Otherwise a method that ran twice would hide that
		// another suite's method of the same name never ran.
		methodsBefore := len(pkg.methodStarts)
		j.assign(pkg, rows, s)
		isRepeat := times > 1 && i >= firstRepeat
		if isRepeat || s.execution.Attempt != final || s.Round != lastStarts[0].Round {
			pkg.methodStarts = pkg.methodStarts[:methodsBefore]
		}

		reported := s.execution.Attempt == final || s.execution.Attempt == result.explainingAttempt
		for _, n := range s.subtree {
			n.noteLinks()
			if reported {
				j.judge(n, s)
			}
			if n == n.top && n.End == events.Fail {
				flakyRows = append(flakyRows, n.row)
			}
		}

		for _, row := range rows {
			row.Outcome = result.outcome
			row.take(s.node)
		}
	}

	if times > 1 {
		j.findings = append(j.findings[:findingsBefore], withRates(j.findings[findingsBefore:], times)...)
	}
	if result.flaky {
		for _, row := range flakyRows {
			row.Outcome = inventory.Flaky
		}
		j.reportFlaky(rows[len(rows)-1], starts)
	}
}

// A testResult is what all the starts of a top-level test add up to.
type testResult struct {
	// outcome is the worst of any start, and at best not-run if the last attempt has too few.
	outcome inventory.Outcome
	// flaky says that something failed, that all that failed has passed since, and that nothing else went wrong.
	flaky bool
	// explainingAttempt is the attempt that shows why the test has its outcome. It is reported, as well as the last.
	explainingAttempt int
}

// resultOf sums up a test's starts. lastStarts holds those of the last attempt, and expected is how many each call of m.Run owes.
func resultOf(starts, lastStarts []start, expected int, raced bool) testResult {
	result := testResult{outcome: inventory.Passed, explainingAttempt: lastStarts[0].execution.Attempt}
	count := mostInOneRound(lastStarts)
	if count < expected {
		result.outcome = inventory.NotRun
	}

	ranCleanly := count == expected && !raced
	for _, s := range starts {
		if s.overran() {
			s.outcome = inventory.Failed
		}
		result.outcome = inventory.Worse(result.outcome, s.outcome)
		if s.End == "" || s.log.Crashed(s.Test) {
			ranCleanly = false
		}
	}

	failedAttempt, unresolved := lastUnresolvedFailure(starts)
	result.flaky = ranCleanly && slices.ContainsFunc(starts, start.failed) && !unresolved
	if !result.flaky && !slices.ContainsFunc(lastStarts, start.failed) {
		result.explainingAttempt = attemptWithOutcome(starts, result.outcome, failedAttempt, unresolved)
	}
	return result
}

// reportFlaky shows the test's first failure.
func (j *join) reportFlaky(row *Row, starts []start) {
	failures := where(starts, start.failed)
	passedOn := failures[len(failures)-1].execution.Attempt + 2 // The one after the last failure, counted from 1.
	f := about(row, FlakyTest, fmt.Sprintf("%s failed, and passed only on attempt %d", row.Name, passedOn))
	j.report(j.explain(f, failures[0], failures[0].subtree))
}

// overran reports whether the test ran past --test-timeout.
func (s start) overran() bool { return s.End == "" && slices.Contains(s.execution.Hung, s.Name) }

// lostItsTurn reports whether the binary died while the test was paused, or was ended for another test that hung.
// Such a start does not count once the test has started again.
func (s start) lostItsTurn() bool {
	innocent := s.End == "" && len(s.execution.Hung) > 0 && !s.overran()
	return s.Waiting() || innocent
}

func (s start) failed() bool { return s.End == events.Fail }

// mostInOneRound counts the starts in the call of m.Run that has the most.
func mostInOneRound(starts []start) int {
	counts := map[int]int{}
	most := 0
	for _, s := range starts {
		counts[s.Round]++
		most = max(most, counts[s.Round])
	}
	return most
}

// lastUnresolvedFailure returns the last attempt in which a test or subtest failed that has not passed since.
// A pass counts only in the same call of m.Run, since a TestMain may call that once for each backend.
func lastUnresolvedFailure(starts []start) (attempt int, found bool) {
	type place struct {
		round int
		name  string
	}
	failedIn := map[place]int{}
	// passed says, for each attempt since the failure, whether all starts in it passed.
	passed := map[place]map[int]bool{}
	for _, s := range starts {
		for _, n := range s.subtree {
			at := place{s.Round, n.Name}
			now := s.execution.Attempt
			// A failure that did not reach its parent comes from a nested run, and does not count.
			reachedParent := n.parent == nil || n.parent.End == events.Fail
			if n.End == events.Fail && s.failed() && reachedParent {
				failedIn[at] = now
				passed[at] = map[int]bool{now: false}
			} else if since := passed[at]; since != nil {
				soFar, seen := since[now]
				passes := n.outcome == inventory.Passed || n.outcome == inventory.Flaky
				since[now] = passes && (soFar || !seen)
			}
		}
	}

	for at, failed := range failedIn {
		if !slices.Contains(slices.Collect(maps.Values(passed[at])), true) {
			attempt = max(attempt, failed)
			found = true
		}
	}
	return attempt, found
}

// attemptWithOutcome returns the last attempt in which the test had the outcome, or else the first attempt.
// If there is an unresolved failure, only its attempt is considered.
func attemptWithOutcome(starts []start, outcome inventory.Outcome, failedAttempt int, unresolved bool) int {
	for _, s := range slices.Backward(starts) {
		if s.outcome == outcome && (!unresolved || s.execution.Attempt == failedAttempt) {
			return s.execution.Attempt
		}
	}
	return 0
}
