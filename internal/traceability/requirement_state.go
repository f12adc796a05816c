package traceability

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

var UnverifiedRequirement = finding.Rule{
	Code: "unverified-requirement", Severity: finding.Error,
	What:   "After a complete run, a requirement has no test, or one that did not pass.",
	Why:    "A requirement is verified only if all its tests passed. Only those of another profile or platform may be lacking.",
	Remedy: "Make its tests pass, link one with //canonrun:covers if it has none, or waive the requirement by its id.",
}

// A RequirementState is how far a requirement is proven.
type RequirementState string

// The states.
const (
	// StateVerified: it has tests, and all of them passed.
	StateVerified    RequirementState = "verified"
	StateFailed      RequirementState = "failed"
	StateSuspect     RequirementState = "suspect"
	StateNotExecuted RequirementState = "not-executed"
	StateUncovered   RequirementState = "uncovered"
	// StateRetired: its document has withdrawn it, and it is owed nothing.
	StateRetired RequirementState = "retired"
)

// RequirementStates returns every state, in the order in which reports show them.
func RequirementStates() []RequirementState {
	return []RequirementState{StateVerified, StateFailed, StateSuspect, StateNotExecuted, StateUncovered, StateRetired}
}

// A Requirement is a declared requirement with its state after a run.
type Requirement struct {
	ID    string           `json:"id"`
	State RequirementState `json:"state"`
	Title string           `json:"title"`
	Text  string           `json:"text"`
	File  string           `json:"file"`
	Line  int              `json:"line"`
	// OnlySimulated says that each of its tests stands in for some part.
	OnlySimulated bool     `json:"only_simulated"`
	Tests         []Proof  `json:"tests"`
	Parents       []string `json:"parents,omitempty"`
	// RolledUp says that its state is the worst of its children's: it has no test, or its own tests did better.
	RolledUp bool `json:"rolled_up,omitempty"`

	// own is the state that its own tests and text give it.
	own RequirementState
}

// A Proof is one test or subtest that a requirement rests on.
type Proof struct {
	ID        string            `json:"id"`
	Outcome   inventory.Outcome `json:"outcome"`
	File      string            `json:"file"`
	Simulated []string          `json:"simulated"`

	// Outside says that it is a scenario, which was recorded outside canonrun.
	Outside bool `json:"recorded_outside,omitempty"`
	// ranInPart matters if the outcome is not-run. It says that the test itself ran, and only a part of it did not.
	ranInPart bool
	// doubted says that it passed, but that a goroutine which may be its own then went wrong.
	doubted bool
	// elsewhere says that another profile or platform runs it.
	elsewhere bool
}

// judgeRequirements gives each requirement its state, from the proofs of its id.
func judgeRequirements(declared []inventory.Requirement, proofs map[string][]Proof) []Requirement {
	judged := make([]Requirement, len(declared))
	for i, r := range declared {
		judged[i] = Requirement{ID: r.ID, Title: r.Title, Text: r.Text, File: r.File, Line: r.Line, Parents: r.Parents}
		judged[i].Tests = distinctProofs(proofs[r.ID])
		judged[i].judge(r)
	}
	rollUp(judged)
	return judged
}

// distinctProofs sorts the proofs and drops repeats. Where a test is declared for this platform, it also drops
// the declarations of the same id for other platforms.
func distinctProofs(proofs []Proof) []Proof {
	here := map[string]bool{}
	for _, p := range proofs {
		here[p.ID] = here[p.ID] || !p.elsewhere
	}
	proofs = slices.DeleteFunc(proofs, func(p Proof) bool { return p.elsewhere && here[p.ID] })

	order := func(a, b Proof) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File), cmp.Compare(a.Outcome, b.Outcome))
	}
	slices.SortFunc(proofs, order)
	return slices.CompactFunc(proofs, func(a, b Proof) bool { return order(a, b) == 0 })
}

func (r *Requirement) judge(declared inventory.Requirement) {
	some := func(outcomes ...inventory.Outcome) bool {
		return slices.ContainsFunc(r.Tests, func(p Proof) bool { return slices.Contains(outcomes, p.Outcome) })
	}
	switch {
	case declared.Retired:
		r.State = StateRetired
	case len(r.Tests) == 0:
		r.State = StateUncovered
	case some(inventory.Failed, inventory.Unfinished, inventory.Flaky):
		r.State = StateFailed
	case declared.Suspect:
		r.State = StateSuspect
	case len(r.lacking()) > 0:
		r.State = StateNotExecuted
	default:
		r.State = StateVerified
	}

	// If any test passed, only those that did count.
	counted := r.Tests
	if some(inventory.Passed) {
		counted = where(r.Tests, func(p Proof) bool { return p.Outcome == inventory.Passed })
	}
	usesRealParts := func(p Proof) bool { return len(p.Simulated) == 0 }
	r.OnlySimulated = len(counted) > 0 && !slices.ContainsFunc(counted, usesRealParts)
}

// lacking returns the requirement's tests that did not pass.
func (r *Requirement) lacking() []Proof {
	return where(r.Tests, func(p Proof) bool { return p.Outcome != inventory.Passed })
}

// reportUnverified reports the requirements that a complete run leaves unproven.
// A test that belongs to another profile or platform is not held against them.
func reportUnverified(requirements []Requirement) []finding.Finding {
	var found []finding.Finding
	for _, r := range requirements {
		var lacking []string
		for _, p := range r.lacking() {
			switch {
			case p.Outcome == inventory.NotRun && p.ranInPart:
				lacking = append(lacking, "a part of "+p.ID+" did not run")
			case p.doubted:
				lacking = append(lacking, p.ID+" passed, but a goroutine that may be its own failed, crashed or raced")
			case p.Outcome == inventory.NotSelected && !p.elsewhere: // A complete run selects every test, so this pass was cut.
				lacking = append(lacking, p.ID+" passed, but not all of its test did")
			case !p.elsewhere:
				lacking = append(lacking, fmt.Sprintf("%s is %s", p.ID, p.Outcome))
			}
		}

		message := fmt.Sprintf("%s is not verified: %s", r.ID, finding.Some(lacking))
		switch {
		case r.RolledUp && r.own == StateUncovered: // Its children answer for it.
			continue
		case r.own == StateUncovered:
			message = r.ID + " is not verified: no test covers it"
		case r.own == StateSuspect && len(lacking) == 0:
			message = r.ID + " is not verified: its text has changed since its links were reviewed"
		case len(lacking) == 0:
			continue
		}
		f := inventory.Requirement{ID: r.ID, File: r.File, Line: r.Line}.Finding(UnverifiedRequirement, message)
		if r.own == StateSuspect && len(lacking) == 0 {
			f = inventory.AskingForReview(f, r.ID)
		}
		found = append(found, f)
	}
	return found
}
