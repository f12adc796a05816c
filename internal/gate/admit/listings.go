package admit

import (
	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// Listings requires each binary to hold exactly what its source declares. booted says that the profile's services are up.
// refused holds the folders of those that do not, and checked says that every binary could be compared.
func Listings(
	p *load.Project, suite *inventory.Suite, listings []observation.Listing, booted bool,
) (found []finding.Finding, refused map[string]bool, checked bool) {
	refused = map[string]bool{}
	checked = true
	lacksServices := p.Profile.Live() && !booted
	notStarted := map[string]bool{}
	for _, listing := range listings {
		notStarted[listing.Dir] = listing.FromTable
		problems := admission.Listed(suite.Package(listing.Dir), listing)
		if len(problems) == 0 {
			continue
		}
		// Without its services, a live profile's binary may fail or exit before it lists.
		if lacksServices && (!listing.Exit.OK() || len(listing.Names) == 0) {
			p.Observer.Notef("%s cannot list its tests without what profile %s needs", listing.Package, p.Profile.Name)
			checked = false
			continue
		}
		checked = checked && listing.Exit.OK()
		refused[listing.Dir] = p.Refuses(problems)
		found = append(found, problems...)
	}
	found = admission.JoinUnknownFlags(found)
	if !checked || !p.Complete() {
		return found, refused, checked
	}

	// A waiver of a test that only another profile or platform builds may still be needed there.
	// Nor does a binary that was not started show that a waiver of its listing is stale.
	unproven := waiversReaching(p.Policy, suite, func(t *inventory.Test) bool {
		builtElsewhere := !t.Owed() && t.LeftOut.Outcome == inventory.Excluded
		return builtElsewhere || notStarted[t.Dir()]
	})
	unused := p.Policy.Unused(found, rulebook.All, func(w *manifest.Waiver, rule finding.Rule) bool {
		return rule.Decided == finding.ByListing && !unproven[w]
	})
	return append(found, unused...), refused, true
}
