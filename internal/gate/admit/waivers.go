package admit

import (
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
)

// Waivers reports those that have expired, and those that can be seen, given the static findings, to excuse nothing.
func Waivers(p *load.Project, suite *inventory.Suite, findings []finding.Finding) []finding.Finding {
	expired := p.Policy.Expired()
	// Other tags make other tests reachable.
	if !p.Selection.WholeTree() || !slices.Equal(p.Flags.Tags, p.Profile.Tags) || p.InventoryOnly {
		return expired
	}
	// The waivers of these rules name requirements, or tests that no source declares.
	undeclared := finding.Rules{
		traceability.UnexpectedOutcome, admission.ListingMismatch, drift.TestRemoved,
		traceability.UnverifiedRequirement, requirement.UnknownRequirement, drift.SuspectLink, drift.RequirementRemoved,
	}
	reaching := waiversReaching(p.Policy, suite, func(*inventory.Test) bool { return true })
	unused := p.Policy.Unused(findings, rulebook.All, func(w *manifest.Waiver, rule finding.Rule) bool {
		namesOnlyTests := len(w.Tests) > 0 && len(w.Paths) == 0 && !slices.Contains(undeclared, rule)
		return rule.Decided == finding.Statically || namesOnlyTests && !reaching[w]
	})
	return append(expired, unused...)
}

// waiversReaching returns the waivers that can concern one of the wanted tests.
func waiversReaching(policy *manifest.Policy, suite *inventory.Suite, wanted func(*inventory.Test) bool) map[*manifest.Waiver]bool {
	return policy.Reaching(func(yield func(id, file string) bool) {
		for t := range suite.Tests() {
			if wanted(t) && !yield(t.ID, t.File) {
				return
			}
		}
	})
}
