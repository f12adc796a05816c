package inventory

import "github.com/canonrun/canonrun/internal/finding"

// SkippedTest is reported from outcomes, and from the source for a pending spec or a GoConvey block, which get no outcome.
var SkippedTest = finding.Rule{
	Code: "skipped-test", Severity: finding.Warn, Decided: finding.ByRunning,
	What:   "A test or subtest skipped itself.",
	Why:    "A skip verifies nothing, and go test shows it only under -v.",
	Remedy: "Give the test what it needs, or put it behind a build constraint.",
}
