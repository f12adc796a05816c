package traceability

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// An attrLink is a link that a test or subtest made as it ran, with row.Attr.
type attrLink struct {
	Requirement string
	// Subtest is empty for the test itself, else a slash and the name.
	Subtest string
	Outcome inventory.Outcome
	// UnderCut says that something above the subtest was cut, so that others like it may not have run.
	UnderCut bool
}

// provenOutcome is the outcome that counts as proof: a pass does not, if a part of the test can have been left out.
func provenOutcome(outcome inventory.Outcome, cut bool) inventory.Outcome {
	if cut && outcome == inventory.Passed {
		return inventory.NotSelected
	}
	return outcome
}

// proofs returns, by requirement, what the test contributes. What started several times takes its worst outcome.
func (row *Row) proofs() map[string][]Proof {
	all := map[string][]Proof{}
	places := map[[2]string]int{}
	partMissing := slices.ContainsFunc(row.Subtests, func(s Subtest) bool { return s.Outcome == inventory.NotRun })
	add := func(id, subtest string, outcome inventory.Outcome) {
		switch {
		case row.Outcome == inventory.Flaky && (outcome == inventory.Passed || outcome == inventory.Failed):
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
			ID: row.declared.ID + subtest, Outcome: outcome, File: row.declared.File, Simulated: row.declared.Simulated,
			ranInPart: subtest == "" && row.Outcome != inventory.NotRun,
			elsewhere: outcome == inventory.Excluded && (row.declared.Owed() || !row.declared.LeftOut.Nowhere),
		})
	}
	// A part that left no trace did not run, whatever became of the whole.
	absent := row.Outcome
	if len(row.Attempts) > 0 && absent != inventory.Skipped {
		absent = inventory.NotRun
	}
	for _, id := range row.declared.Covers {
		add(id, "", provenOutcome(row.Outcome, row.cut))
	}
	for _, link := range row.declared.SubtestLinks {
		ran := false
		for _, s := range row.Subtests {
			if s.Name == link.Subtest {
				add(link.Requirement, "/"+s.Name, provenOutcome(s.Outcome, s.Cut))
				ran = true
			}
		}
		if !ran {
			add(link.Requirement, "/"+link.Subtest, absent)
		}
	}
	for _, l := range slices.Concat(row.links, row.unprovenElsewhere, row.hiddenLinks()) {
		add(l.Requirement, l.Subtest, l.Outcome)
	}
	for _, id := range row.declared.Attrs {
		if !slices.Contains(row.declared.Covers, id) && row.missedAttr(id) {
			add(id, "", absent)
		}
	}
	return all
}

// missedAttr reports whether a part of the test that links the requirement may not have been reached.
func (row *Row) missedAttr(id string) bool {
	calls := slices.DeleteFunc(slices.Clone(row.links), func(l attrLink) bool { return l.Requirement != id })
	if slices.ContainsFunc(calls, func(l attrLink) bool { return l.Subtest == "" }) {
		return false // The whole test is linked, as by a directive.
	}
	if slices.ContainsFunc(calls, func(l attrLink) bool { return l.UnderCut }) {
		return true
	}
	times := func(ids []string) int {
		return len(slices.DeleteFunc(slices.Clone(ids), func(other string) bool { return other != id }))
	}
	sites := max(1+times(row.declared.RepeatedAttrs), times(row.declared.TableAttrs))
	// Where everything passed, a call that was not made is one in a branch that was not taken.
	notPassed := func(s Subtest) bool { return s.Outcome != inventory.Passed }
	if sites == 1 || row.Outcome == inventory.Passed && !slices.ContainsFunc(row.Subtests, notPassed) {
		return len(calls) == 0
	}
	outcomes := row.subtestOutcomes()
	outcomes[""] = row.Outcome
	// A call in a loop is made many times, so the count alone can hide one that was not.
	return len(calls) < sites || slices.ContainsFunc(row.declared.Subtests, func(s inventory.Subtest) bool {
		return outcomes[s.Name] == "" && outcomes[s.Parent] != "" && outcomes[s.Parent] != inventory.Passed
	})
}

// unproven returns what keeps the test from verifying each of its requirements.
func (row *Row) unproven() (all []attrLink) {
	proofs := row.proofs()
	for _, id := range slices.Sorted(maps.Keys(proofs)) {
		for _, p := range proofs[id] {
			if p.Outcome != inventory.Passed {
				all = append(all, attrLink{Requirement: id, Subtest: p.ID[len(row.declared.ID):], Outcome: p.Outcome})
			}
		}
	}
	return all
}

func (row *Row) subtestOutcomes() map[string]inventory.Outcome {
	outcomes := map[string]inventory.Outcome{}
	for _, s := range row.Subtests {
		outcomes[s.Name] = s.Outcome
	}
	return outcomes
}
