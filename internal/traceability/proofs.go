package traceability

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// An attrLink is a link that a test or subtest made as it ran, with t.Attr.
type attrLink struct {
	Requirement string
	// Subtest is empty for the test itself, else a slash and the name.
	Subtest string
	Outcome inventory.Outcome
	// UnderCut says that something above the subtest was cut, so that others like it may not have run.
	UnderCut bool
}

// A linkKey identifies an attrLink within one test.
type linkKey struct{ requirement, subtest string }

// provenOutcome is the outcome that counts as proof: a pass does not, if a part of the test can have been left out.
func provenOutcome(outcome inventory.Outcome, cut bool) inventory.Outcome {
	if cut && outcome == inventory.Passed {
		return inventory.NotSelected
	}
	return outcome
}

// proofs returns, by requirement, what the test contributes.
// A test or subtest that started several times counts with its worst outcome.
func (row *Row) proofs() map[string][]Proof {
	all := map[string][]Proof{}
	indexOf := map[linkKey]int{}
	partMissing := slices.ContainsFunc(row.Subtests, func(s Subtest) bool { return s.Outcome == inventory.NotRun })
	add := func(id, subtest string, outcome inventory.Outcome) {
		switch {
		case row.Outcome == inventory.Flaky && (outcome == inventory.Passed || outcome == inventory.Failed):
			outcome = inventory.Flaky
		case outcome == inventory.Passed && subtest == "" && partMissing:
			outcome = inventory.NotRun
		}

		if i, known := indexOf[linkKey{id, subtest}]; known {
			all[id][i].Outcome = inventory.Worse(all[id][i].Outcome, outcome)
			return
		}
		indexOf[linkKey{id, subtest}] = len(all[id])
		all[id] = append(all[id], Proof{
			ID: row.declared.ID + subtest, Outcome: outcome, File: row.declared.File, Simulated: row.declared.Simulated,
			ranInPart: subtest == "" && row.Outcome != inventory.NotRun,
			doubted:   row.doubted && outcome == inventory.NotSelected,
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

// missedAttr reports whether some t.Attr call that links the requirement may not have been reached.
func (row *Row) missedAttr(id string) bool {
	calls := where(row.links, func(l attrLink) bool { return l.Requirement == id })
	if slices.ContainsFunc(calls, func(l attrLink) bool { return l.Subtest == "" }) {
		return false // The whole test is linked, as by a directive.
	}
	if slices.ContainsFunc(calls, func(l attrLink) bool { return l.UnderCut }) {
		return true
	}

	// Where everything passed, a call that was not made is one in a branch that was not taken.
	inSource := max(1+occurrences(row.declared.RepeatedAttrs, id), occurrences(row.declared.TableAttrs, id))
	if inSource == 1 || row.allPassed() {
		return len(calls) == 0
	}

	// A call in a loop is made many times, so the count alone can hide one that was not.
	return len(calls) < inSource || row.subtestNeverReached()
}

func occurrences(ids []string, id string) (count int) {
	for _, other := range ids {
		if other == id {
			count++
		}
	}
	return count
}

// allPassed reports whether the test and each of its subtests passed.
func (row *Row) allPassed() bool {
	notPassed := func(s Subtest) bool { return s.Outcome != inventory.Passed }
	return row.Outcome == inventory.Passed && !slices.ContainsFunc(row.Subtests, notPassed)
}

// subtestNeverReached reports whether a declared subtest has no outcome, under a parent that has one other than a pass.
func (row *Row) subtestNeverReached() bool {
	outcomes := row.subtestOutcomes()
	outcomes[""] = row.Outcome
	for _, s := range row.declared.Subtests {
		parent := outcomes[s.Parent]
		if outcomes[s.Name] == "" && parent != "" && parent != inventory.Passed {
			return true
		}
	}
	return false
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
