package traceability

import (
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/proof"
)

// Rules lists the rules that the join checks.
var Rules = finding.Rules{
	TestFailed, PackageFailed, MissingOutcome, UnexpectedOutcome, SkippedTest, FlakyTest,
	LeakedProcess, TeardownFailed, CanaryFound, proof.UnverifiedRequirement, NoCases,
}
