package admission

import (
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// Measured refuses a -bench that selects nothing, and a -fuzz that does not select one target of one package.
func Measured(suite *inventory.Suite, filter inventory.Filter, bench, fuzz string) (found []finding.Finding) {
	var targets []string
	benchmarks := false
	packages := 0
	for t := range suite.Tests() {
		benchmarks = benchmarks || t.Owed() && filter.Benchmarks(t.Name)
		if t.Owed() && filter.Fuzzes(t.Name) {
			targets = append(targets, t.Name)
		}
	}
	for _, p := range suite.Packages {
		if p.Selected {
			packages++
		}
	}
	if bench != "" && bench != "^$" && !benchmarks {
		found = append(found, NoTests.New("--bench selects no benchmark").Fix("Correct the pattern, or drop --bench."))
	}
	switch {
	case fuzz == "":
	case packages > 1:
		found = append(found, NoTests.New("--fuzz cannot be used with several packages").Fix("Name one package."))
	case len(targets) == 0:
		found = append(found, NoTests.New("--fuzz selects no fuzz test").Fix("Correct the pattern, or name the test's package."))
	case len(targets) > 1:
		found = append(found, NoTests.New("--fuzz selects several fuzz tests: "+finding.Some(targets)).Fix("Have it match one."))
	}
	return found
}
