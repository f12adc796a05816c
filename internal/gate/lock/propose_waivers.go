package lock

import (
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
)

// mostTests is how many tests a waiver names before it names their files.
const mostTests = 40

// proposeWaivers proposes one waiver for each code among the findings.
func proposeWaivers(findings []finding.Finding, rules finding.Rules) []manifest.Waiver {
	var waivers []manifest.Waiver
	for _, rule := range rules {
		if own := ofRules(slices.Clone(findings), rule); len(own) > 0 {
			waivers = append(waivers, waiverFor(rule.Code, own))
		}
	}
	return waivers
}

// waiverFor names the requirements or the tests that the findings are about, or else their files.
func waiverFor(code finding.Code, findings []finding.Finding) manifest.Waiver {
	aboutRequirements := code == traceability.UnverifiedRequirement.Code || code == requirement.UnknownRequirement.Code
	var tests, files, requirements []string
	for _, f := range findings {
		if aboutRequirements && len(f.Subjects) == 1 {
			requirements = append(requirements, f.Subjects[0]) // A waiver of the file would excuse later requirements too.
		} else {
			tests = append(tests, f.Test)
			files = append(files, manifest.Literal(f.File))
		}
	}
	tests = sortedSet(tests)

	w := manifest.Waiver{Rule: code, Reason: "was so when canonrun was adopted"}
	eachHasTest := !slices.Contains(tests, "")
	switch {
	case len(requirements) > 0:
		w.Tests = sortedSet(requirements)
		w.Paths = sortedSet(files)
	case eachHasTest && len(tests) <= mostTests && code != admission.UnreachableTest.Code:
		w.Tests = tests
	default:
		w.Paths = sortedSet(files)
	}
	return w
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// splitWaivable separates the findings that init may waive from those that someone has to look at.
func splitWaivable(findings []finding.Finding) (waivable, others []finding.Finding) {
	never := finding.Rules{admission.ListingMismatch, admission.AmbientFlags, admission.NoTests, manifest.StaleWaiver}
	for _, f := range findings {
		if _, listed := never.Lookup(f.Code); listed || f.Firm {
			others = append(others, f)
		} else {
			waivable = append(waivable, f)
		}
	}
	return waivable, others
}

// unproven returns a finding for each requirement that a green run may not verify: it has no test, or one that may not run.
// A requirement that has children takes their state, and needs no test of its own.
func unproven(suite *inventory.Suite, requirements []inventory.Requirement) (found []finding.Finding) {
	linked := map[string]bool{}
	doubtful := map[string]bool{}
	for t := range suite.Tests() {
		for _, id := range t.Linked() {
			linked[id] = true
			if !t.Runs() || t.Inert || t.MaySkip {
				doubtful[id] = true
			}
		}
	}
	for _, r := range requirements {
		for _, parent := range r.Parents {
			linked[parent] = linked[parent] || !r.Retired
		}
	}
	for _, r := range requirements {
		switch {
		case r.Retired:
		case !linked[r.ID]:
			found = append(found, r.Finding(traceability.UnverifiedRequirement, "no test that runs proves "+r.ID))
		case doubtful[r.ID]:
			found = append(found, r.Finding(traceability.UnverifiedRequirement, r.ID+" rests on a test that may skip or does not run"))
		}
	}
	return found
}
