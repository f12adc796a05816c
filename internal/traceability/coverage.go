package traceability

import (
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

var LowCoverage = finding.Rule{
	Code: "low-coverage", Severity: finding.Error,
	What:   "Fewer statements ran than a floor in the manifest's [coverage] asks for.",
	Why:    "Code that no test runs can break unseen.",
	Remedy: "Test the code that did not run. To see it, add --coverprofile FILE and run `go tool cover -html FILE`.",
}

// withCoverage returns the review as run.json has it: with what ran of the changed statements, in place of those.
// A shard's profile lacks what the other shards ran, so only the merge says that.
func (j *join) withCoverage(review *inventory.Review) *inventory.Review {
	if review == nil {
		return nil
	}
	concluded := *review
	concluded.Statements = nil
	if j.coverage == nil || j.observed.Shard != nil {
		return &concluded
	}

	find := j.coverage.Finder()
	concluded.Coverage = new(coverage.Total)
	concluded.Uncovered = []inventory.Line{}
	for _, s := range review.Statements {
		ran, measured := find(path.Join(s.Package, path.Base(s.File)), coverage.Position{Line: s.Line, Column: s.Column})
		if measured {
			concluded.Coverage.Add(1, ran)
		}
		if measured && !ran {
			concluded.Uncovered = append(concluded.Uncovered, inventory.Line{File: s.File, Line: s.Line})
		}
	}
	concluded.Uncovered = slices.Compact(concluded.Uncovered)
	return &concluded
}

// judgeCoverage holds the run to the floors. complete says that it ran every test, and wholePackages all of those in its packages.
func (j *join) judgeCoverage(review *inventory.Review, complete, wholePackages bool) (found []finding.Finding) {
	if j.coverage == nil {
		return nil
	}
	floors := j.manifest.Coverage
	if total := j.coverage.Total(); complete && total.Below(floors.Total) {
		found = append(found, belowFloor(total, "statements", floors.Total))
	}
	if review == nil || review.Coverage == nil || !wholePackages {
		return found
	}
	if review.Coverage.Below(floors.Changed) {
		f := belowFloor(*review.Coverage, "statements that the branch changed", floors.Changed)
		found = append(found, f.Fix("Test the lines that the review lists as uncovered."))
	}
	return found
}

func belowFloor(total coverage.Total, what string, floor float64) finding.Finding {
	percent := math.Floor(1000*float64(total.Covered)/float64(total.Statements)) / 10 // Rounded up, it might reach the floor.
	message := fmt.Sprintf("tests ran %.1f%% of the %s (%d of %d), and the floor is %v%%",
		percent, what, total.Covered, total.Statements, floor)
	return LowCoverage.New(message).At(manifest.FileName, 0)
}
