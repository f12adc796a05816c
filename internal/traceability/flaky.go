package traceability

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// IsQuarantined reports whether a finding is about a failure that a quarantine excuses.
func IsQuarantined(f finding.Finding) bool { return f.Code == TestFailed.Code && f.Waiver != nil }

// judgeWithout judges an execution that left out a package's failed tests, to see what their failure hid.
func (j *join) judgeWithout(x *observation.Execution, log *events.Log) {
	endedBadly := func(t *events.Test) bool { return t.End != events.Pass && t.End != events.Skip }
	exitedWell := x.Exit.OK() && !x.Exit.HeldOutput
	passed := exitedWell && log.End == events.Pass && !slices.ContainsFunc(log.Tests, endedBadly)
	if passed || x.Provisional || x.Exit.Stopped {
		return
	}

	var output strings.Builder
	for _, root := range log.Tests {
		root.Walk(func(t *events.Test) {
			if t.End == events.Fail || t.End == "" {
				output.WriteString("--- " + t.Name + "\n" + t.Output)
			}
		})
	}
	output.WriteString(closingLine.ReplaceAllString(log.Output.String(), ""))
	f := PackageFailed.New(fmt.Sprintf("the binary of %s also fails without %s", x.Package, finding.Some(x.Without)))
	f = f.At(x.Dir, 0).Showing(x.Calls.Shorten(output.String(), events.KeptOutput))
	f.Unshown = true
	j.report(f.Fix("A quarantine excuses only its own tests. Mend what fails besides: another test, their parent, or a check in TestMain."))
}

// withRates takes the findings about a test that was to run several times. It joins those about the failures of one test or method,
// says how often that failed, and keeps each different message once.
func withRates(found []finding.Finding, times int) (joined []finding.Finding) {
	position := map[string]int{}
	count := map[string]int{}
	for _, f := range found {
		if f.Code != TestFailed.Code {
			joined = append(joined, f)
			continue
		}
		if count[f.Test]++; count[f.Test] == 1 {
			position[f.Test] = len(joined)
			joined = append(joined, f)
			continue
		}
		first := &joined[position[f.Test]]
		first.Firm = first.Firm || f.Firm
		first.Subjects = append(first.Subjects, f.Subjects...)
		first.Failures = append(first.Failures, f.Failures...)
	}

	for test, i := range position {
		type said struct{ name, message string }
		seen := map[said]bool{}
		f := joined[i]
		f.Message += fmt.Sprintf(" in %d of %d runs", min(count[test], times), times)
		joined[i] = events.Showing(f, slices.DeleteFunc(f.Failures, func(failure finding.Failure) bool {
			key := said{failure.Name, failure.Message}
			repeated := seen[key]
			seen[key] = true
			return repeated
		}))
	}
	return joined
}

// bisect returns the command that looks for the tests that spoil a failed one, or "" where the run gives no reason to think of order.
// It does if it was shuffled, or if a retry failed too, and the test had another before it.
func (j *join) bisect(row *Row, s start) string {
	suspect := j.observed.Flags.Shuffle != "" || s.execution.Attempt > 0
	if !suspect || s.log.Tests[0] == s.Test {
		return ""
	}
	return j.command("bisect", []string{row.Package + "." + s.Name})
}
