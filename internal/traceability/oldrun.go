package traceability

import (
	"cmp"
	"fmt"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
)

// convertOldRun makes up for what an earlier release did not record, so that the join need not ask how old a run is.
// It refuses the run of a later release.
func convertOldRun(run *observation.Observations) error {
	run.Rules = cmp.Or(run.Rules, 1)
	if run.Rules < 1 || run.Rules > finding.CurrentRules {
		return fmt.Errorf("the run was made under rules %d, and this release knows them only up to %d: use canonrun %s or later",
			run.Rules, finding.CurrentRules, run.Canonrun)
	}

	if run.Rules == 1 { // Its inventory lacks also_listed.
		for i := range run.Listings {
			run.Listings[i].MayHoldExcluded = true
		}
	}

	if run.Merge == nil {
		return nil
	}
	for _, group := range run.Merge.Groups { // A merge may be newer than its parts.
		for i := range group.Parts {
			if err := convertOldRun(&group.Parts[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
