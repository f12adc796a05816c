package traceability

import (
	"github.com/canonrun/canonrun/internal/finding"
)

// Rules lists the rules that the join checks.
var Rules = finding.Rules{
	TestFailed, LowCoverage, PackageFailed, MissingOutcome, UnexpectedOutcome, SkippedTest, FlakyTest,
	LeakedProcess, TeardownFailed, CanaryFound, UnverifiedRequirement, NoCases, UnreportedScenarios, InterruptedTest,
}
