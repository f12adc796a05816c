package traceability

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

var FlakyTest = finding.Rule{
	Code: "flaky-test", Severity: finding.Warn,
	What:   "A test failed, and passed when --retries ran it again.",
	Why:    "It verifies nothing: the failure was real, and may be the code's.",
	Remedy: "Find what differs between the attempts; the evidence keeps them all.",
}

// A start is one time that a top-level test began.
type start struct {
	*node
	execution *observation.Execution
	log       *events.Log
}

// add takes one execution. Its tests are judged once all of its folder's are in, since a later one may run them again.
func (j *join) add(x *observation.Execution, log *events.Log) {
	pkg := j.folder(x.Dir)
	if x.NestsRuns {
		log.DropNested()
	}
	for _, t := range log.Tests {
		// A parallel test that was still waiting its turn when the binary died has not had it.
		earlier := slices.DeleteFunc(pkg.starts[t.Name], func(s start) bool { return s.execution != x && s.Waiting() })
		pkg.starts[t.Name] = append(earlier, start{grow(nil, t, nil)[0], x, log})
	}
	if x.Attempt == 0 {
		pkg.ended = howItEnded(*x, log)
	}
	pkg.raced = pkg.raced || log.Raced
	pkg.failed = pkg.failed || log.AnyFailed
	if x.Exit.Stopped {
		return
	}
	if f, failed := j.packageFailure(*x, log); failed {
		j.report(f)
	}
	j.reportSurvivors(x.Dir, x.Exit.Survivors)
}

// judgeFolder follows a folder's last execution. It keeps only the starts that reportUnmatched and changesAfterRun
// ask for, since all of them are a third of a large run's memory.
func (j *join) judgeFolder(dir string) {
	pkg := j.folder(dir)
	for _, name := range slices.Sorted(maps.Keys(pkg.starts)) {
		first := pkg.starts[name][0]
		if len(pkg.owed[name]) > 0 {
			j.judgeTest(pkg, pkg.owed[name], pkg.starts[name])
		} else if !pkg.nestsRuns || !first.log.Finished { // Else one of the package's tests ran it, and has judged it.
			message := fmt.Sprintf("the binary of %s reported %s, which it was not to run", first.execution.Package, name)
			j.report(j.explain(UnexpectedOutcome.New(message).At(dir, 0).About(first.execution.Package+"."+name), first, first.subtree))
		}
		pkg.firstIn[name] = first.execution
		if !j.filtersSubtests && !j.filter.Measures(name) {
			delete(pkg.starts, name)
		}
	}
}

// judgeTest takes the starts of one name. rows has two where a package and its
// external tests both declare it: they cannot be told apart, so each takes the worst.
func (j *join) judgeTest(pkg *folder, rows []*Row, starts []start) {
	final := starts[len(starts)-1].execution.Attempt
	last := where(starts, func(s start) bool { return s.execution.Attempt == final })
	times := j.filter.Starts(rows[0].Name)
	repeated := mostInOneRound(last) > times*len(rows)
	if repeated {
		j.report(about(rows[0], UnexpectedOutcome, fmt.Sprintf("%s ran %d times", rows[0].Name, len(last))))
	}
	outcome := inventory.Passed
	if mostInOneRound(last) < times*len(rows) {
		outcome = inventory.NotRun
	}
	whole := !repeated && outcome == inventory.Passed && !pkg.raced
	for _, s := range starts {
		outcome = inventory.Worse(outcome, s.outcome)
		whole = whole && s.End != "" && !s.log.Crashed(s.Test)
	}
	failures := where(starts, start.failed)
	standing, stands := standingFailure(starts)
	flaky := whole && len(failures) > 0 && !stands
	// The last attempt is shown, and with it an earlier one that explains the outcome if the last does not.
	shown := final
	if !flaky && !slices.ContainsFunc(last, start.failed) {
		shown = explaining(starts, outcome, standing, stands)
	}
	troubled := slices.Clone(rows)
	for i, s := range starts {
		j.markCuts(s)
		counted := len(pkg.methodStarts)
		j.assign(pkg, rows, s.node)
		again := times > 1 && i >= len(starts)-len(last)+len(rows)
		if again || s.execution.Attempt != final || s.Round != last[0].Round {
			pkg.methodStarts = pkg.methodStarts[:counted] // A method that runs again must not count for its namesake.
		}
		for _, n := range s.subtree {
			n.noteLinks()
			if s.execution.Attempt == final || s.execution.Attempt == shown {
				j.judge(n, s)
			}
			if n == n.top && n.End == events.Fail {
				troubled = append(troubled, n.row)
			}
		}
		for _, row := range rows {
			row.Outcome = outcome
			row.take(s.node)
		}
	}
	if flaky {
		for _, row := range troubled {
			row.Outcome = inventory.Flaky
		}
		row := rows[len(rows)-1]
		failure := failures[0]
		message := fmt.Sprintf("%s failed, and passed only on attempt %d", row.Name, failures[len(failures)-1].execution.Attempt+2)
		j.report(j.explain(about(row, FlakyTest, message), failure, failure.subtree))
	}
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

// standingFailure returns the last attempt in which a test or subtest failed that has not passed since.
// A pass counts only in the same call of m.Run, which may stand for a backend.
func standingFailure(starts []start) (attempt int, found bool) {
	type place struct {
		round int
		name  string
	}
	failedIn := map[place]int{}
	passed := map[place]map[int]bool{}
	for _, s := range starts {
		for _, n := range s.subtree {
			at := place{s.Round, n.Name}
			now := s.execution.Attempt
			// A failure that did not reach its parent is that of a nested run.
			if n.End == events.Fail && s.failed() && (n.parent == nil || n.parent.End == events.Fail) {
				failedIn[at] = now
				passed[at] = map[int]bool{now: false}
			} else if since := passed[at]; since != nil {
				soFar, seen := since[now]
				since[now] = n.outcome == inventory.Passed && (soFar || !seen)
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

// explaining returns the attempt that shows why a test that is not flaky has its outcome.
func explaining(starts []start, outcome inventory.Outcome, standing int, stands bool) int {
	for _, s := range slices.Backward(starts) {
		if s.outcome == outcome && (!stands || s.execution.Attempt == standing) {
			return s.execution.Attempt
		}
	}
	return 0
}

// markReused names, in each row that owes its outcome to carried events, the run that executed them.
func (j *join) markReused() {
	byDir := map[string]string{}
	for _, x := range j.observed.Executions {
		byDir[x.Dir] = cmp.Or(byDir[x.Dir], x.ReusedFrom)
	}
	for i := range j.rows {
		row := &j.rows[i]
		dir := row.declared.Dir()
		if byDir[dir] == "" || !row.declared.Owed() && len(row.Attempts) == 0 {
			continue
		}
		row.ReusedFrom = byDir[dir]
		// The tests of one package can have run in several shards.
		for _, name := range append([]string{row.Name}, row.declared.Runners...) {
			if x := j.folder(dir).firstIn[name]; x != nil {
				row.ReusedFrom = x.ReusedFrom
				break
			}
		}
	}
}
