package traceability

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// A Test is what became of a declared test, as far as that bears on requirements.
type Test struct {
	Declared *inventory.Test
	Outcome  inventory.Outcome
	Started  bool
	// Cut says that some of its subtests can have been kept from running.
	Cut      bool
	Subtests []Subtest
	Links    []Link
	// UnprovenElsewhere holds, in a merge, what it left unproven in the parts where it had trouble.
	UnprovenElsewhere []Link
	// Rules is the number of those that judge it.
	Rules int
}

// A Subtest hangs under its test, and is never counted as one.
type Subtest struct {
	// Name is what follows the test's own name and a slash.
	Name    string            `json:"name"`
	Outcome inventory.Outcome `json:"outcome"`
	Elapsed float64           `json:"elapsed"`
	// Cut is as in a Test.
	Cut bool `json:"-"`
}

// A Link is one that a test or subtest made as it ran, with t.Attr.
type Link struct {
	Requirement string
	// Subtest is empty for the test itself, else a slash and the name.
	Subtest string
	Outcome inventory.Outcome
	// UnderCut says that something above the subtest was cut, so that others like it may not have run.
	UnderCut bool
}

// Counted is the outcome that counts as proof: a pass does not, if a part of the test can have been left out.
func Counted(outcome inventory.Outcome, cut bool) inventory.Outcome {
	if cut && outcome == inventory.Passed {
		return inventory.NotSelected
	}
	return outcome
}

// Proofs returns, by requirement, what the test contributes. What started several times takes its worst outcome.
func (t *Test) Proofs() map[string][]Proof {
	all := map[string][]Proof{}
	places := map[[2]string]int{}
	partMissing := slices.ContainsFunc(t.Subtests, func(s Subtest) bool { return s.Outcome == inventory.NotRun })
	add := func(id, subtest string, outcome inventory.Outcome) {
		switch {
		case t.Outcome == inventory.Flaky && (outcome == inventory.Passed || outcome == inventory.Failed):
			outcome = inventory.Flaky
		case outcome == inventory.Passed && subtest == "" && partMissing:
			outcome = inventory.NotRun
		}
		if i, known := places[[2]string{id, subtest}]; known {
			all[id][i].Outcome = inventory.Worse(all[id][i].Outcome, outcome)
			return
		}
		places[[2]string{id, subtest}] = len(all[id])
		all[id] = append(all[id], Proof{
			ID: t.Declared.ID + subtest, Outcome: outcome, File: t.Declared.File, Simulated: t.Declared.Simulated,
			ranInPart: subtest == "" && t.Outcome != inventory.NotRun,
			elsewhere: outcome == inventory.Excluded && (t.Declared.Owed() || !t.Declared.LeftOut.Nowhere),
		})
	}
	// A part that left no trace did not run, whatever became of the whole.
	absent := t.Outcome
	if t.Started && absent != inventory.Skipped {
		absent = inventory.NotRun
	}
	for _, id := range t.Declared.Covers {
		add(id, "", Counted(t.Outcome, t.Cut))
	}
	for _, link := range t.Declared.SubtestLinks {
		ran := false
		for _, s := range t.Subtests {
			if s.Name == link.Subtest {
				add(link.Requirement, "/"+s.Name, Counted(s.Outcome, s.Cut))
				ran = true
			}
		}
		if !ran {
			add(link.Requirement, "/"+link.Subtest, absent)
		}
	}
	for _, l := range slices.Concat(t.Links, t.UnprovenElsewhere, t.hiddenLinks()) {
		add(l.Requirement, l.Subtest, l.Outcome)
	}
	for _, id := range t.Declared.Attrs {
		if !slices.Contains(t.Declared.Covers, id) && t.missedAttr(id) {
			add(id, "", absent)
		}
	}
	return all
}

// missedAttr reports whether a part of the test that links the requirement may not have been reached.
func (t *Test) missedAttr(id string) bool {
	calls := slices.DeleteFunc(slices.Clone(t.Links), func(l Link) bool { return l.Requirement != id })
	if slices.ContainsFunc(calls, func(l Link) bool { return l.Subtest == "" }) {
		return false // The whole test is linked, as by a directive.
	}
	if slices.ContainsFunc(calls, func(l Link) bool { return l.UnderCut }) {
		return true
	}
	times := func(ids []string) int {
		return len(slices.DeleteFunc(slices.Clone(ids), func(other string) bool { return other != id }))
	}
	sites := max(1+times(t.Declared.RepeatedAttrs), times(t.Declared.TableAttrs))
	// Where everything passed, a call that was not made is one in a branch that was not taken.
	notPassed := func(s Subtest) bool { return s.Outcome != inventory.Passed }
	if sites == 1 || t.Outcome == inventory.Passed && !slices.ContainsFunc(t.Subtests, notPassed) {
		return len(calls) == 0
	}
	outcomes := t.subtestOutcomes()
	outcomes[""] = t.Outcome
	// A call in a loop is made many times, so the count alone can hide one that was not.
	return len(calls) < sites || slices.ContainsFunc(t.Declared.Subtests, func(s inventory.Subtest) bool {
		return outcomes[s.Name] == "" && outcomes[s.Parent] != "" && outcomes[s.Parent] != inventory.Passed
	})
}

// Unproven returns what keeps the test from verifying each of its requirements.
func (t *Test) Unproven() (all []Link) {
	proofs := t.Proofs()
	for _, id := range slices.Sorted(maps.Keys(proofs)) {
		for _, p := range proofs[id] {
			if p.Outcome != inventory.Passed {
				all = append(all, Link{Requirement: id, Subtest: p.ID[len(t.Declared.ID):], Outcome: p.Outcome})
			}
		}
	}
	return all
}

func (t *Test) subtestOutcomes() map[string]inventory.Outcome {
	outcomes := map[string]inventory.Outcome{}
	for _, s := range t.Subtests {
		outcomes[s.Name] = s.Outcome
	}
	return outcomes
}
