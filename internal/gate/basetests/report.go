package basetests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// report adds what became of a folder's tests. v is nil if none of them ran. causes holds the changed files that concern them.
func (s *stage) report(branch *side, dir string, tests []*inventory.Test, v *verdict, causes []string) {
	causes = slices.DeleteFunc(slices.Clone(causes), inventory.IsTestFile)
	for _, t := range tests {
		why := cmp.Or(branch.cutBecause(t), branch.problems[dir])
		if why == "" && slices.Contains(branch.targets[dir].Owed, t.Name) {
			if failed := v.failedIn(t.Name); len(failed) > 0 {
				s.reportFailure(t, failed, v.first.output[t.Name], causes)
				continue
			}
			why = v.doubt(t.Name)
		}
		if why != "" && !branch.leftOut[t.File] {
			s.result.notJudged = append(s.result.notJudged, inventory.Remark{Test: t.ID, File: t.File, Details: why})
		}
	}

	if v != nil && v.failing[binary] {
		whole := &inventory.Test{ID: tests[0].Package, File: dir}
		s.reportFailure(whole, nil, v.first.output[binary], causes)
	}
}

// reportFailure adds a finding, unless a reason excuses it. failed holds the full names of what failed in the test.
func (s *stage) reportFailure(t *inventory.Test, failed []string, output string, causes []string) {
	var ids []string
	for _, name := range failed {
		ids = append(ids, t.Package+"."+name)
	}
	details := fmt.Sprintf("as %s has it fails on this code, and passes on that of %[1]s", s.Branch.Name)
	if t.Name == "" {
		details += ": its test binary fails outside any test"
	} else if !slices.Contains(failed, t.Name) {
		details += ": " + finding.Some(failed)
	}

	file, line := s.placeNow(t)
	strict := s.project.Flags.Strict
	if reason := s.Branch.ReasonForBroken(t, ids, causes); reason != "" && !strict {
		s.result.excused = append(s.result.excused, inventory.Remark{Test: t.ID, File: file, Line: line, Details: details, Reason: reason})
		return
	}

	f := drift.BaseTestFailed.New(t.ID+" "+details).At(file, line).Showing(strings.TrimRight(output, "\n"))
	if t.Name != "" {
		f = f.About(t.ID)
	}
	if strict {
		f.Severity = finding.Error
		f = f.Fix("Change the code so that this test passes as it was.")
	} else {
		f = f.Fix(s.Branch.BrokenRemedy(t))
	}
	s.result.Findings = append(s.result.Findings, f)
}

// placeNow is where the branch has the test, since the base's lines mean nothing in its files.
func (s *stage) placeNow(t *inventory.Test) (file string, line int) {
	for _, pair := range s.Branch.Kept {
		if pair.Old.ID == t.ID && pair.Old.File == t.File {
			return pair.New.File, pair.New.Line
		}
	}
	return t.File, 0
}
