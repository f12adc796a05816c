package admission

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

var NoTests = finding.Rule{
	Code: "no-tests", Severity: finding.Error,
	What:   "There is no test to run.",
	Why:    "go test passes when a pattern matches nothing, which turns a typing slip into a green run.",
	Remedy: "Write a test, or check the packages and patterns on the command line.",
}

// Patterns refuses each package pattern that matches nothing. built holds the folders that go builds.
func Patterns(patterns []inventory.Pattern, suite *inventory.Suite, built map[string]bool) (found []finding.Finding) {
	for _, pattern := range patterns {
		matches := func(p *inventory.Package) bool { return built[p.Dir] && pattern.Matches(p) }
		if !pattern.All && !slices.ContainsFunc(suite.Packages, matches) {
			found = append(found, NoTests.New(pattern.Text+" matches no package that the gate builds here"))
		}
	}
	return found
}

// AnyOwed refuses a run that would prove nothing.
func AnyOwed(suite *inventory.Suite) []finding.Finding {
	left := map[inventory.Outcome]int{}
	for t := range suite.Tests() {
		if t.Owed() {
			return nil
		}
		left[t.LeftOut.Outcome]++
	}

	message := "no test is declared under the root"
	switch {
	case left[inventory.NotSelected] > 0:
		message = "the command line selects no test that runs"
	case len(left) > 0:
		message = fmt.Sprintf("no test runs here: %d excluded, %d compile-only", left[inventory.Excluded], left[inventory.CompileOnly])
	}
	return []finding.Finding{NoTests.New(message)}
}

// Measured refuses a -bench that selects nothing, and a -fuzz that does not select one target of one package.
func Measured(suite *inventory.Suite, filter inventory.Filter, bench, fuzz string) []finding.Finding {
	var found []finding.Finding
	wantsBenchmarks := bench != "" && bench != "^$"
	if wantsBenchmarks && len(owedMatching(suite, filter.Benchmarks)) == 0 {
		found = append(found, NoTests.New("--bench selects no benchmark").Fix("Correct the pattern, or drop --bench."))
	}
	if fuzz == "" {
		return found
	}

	packages := 0
	for _, p := range suite.Packages {
		if p.Selected {
			packages++
		}
	}
	switch targets := owedMatching(suite, filter.Fuzzes); {
	case packages > 1:
		found = append(found, NoTests.New("--fuzz cannot be used with several packages").Fix("Name one package."))
	case len(targets) == 0:
		found = append(found, NoTests.New("--fuzz selects no fuzz test").Fix("Correct the pattern, or name the test's package."))
	case len(targets) > 1:
		found = append(found, NoTests.New("--fuzz selects several fuzz tests: "+finding.Some(targets)).Fix("Have it match one."))
	}
	return found
}

// owedMatching returns the names of the owed tests that match.
func owedMatching(suite *inventory.Suite, matches func(name string) bool) (names []string) {
	for t := range suite.Tests() {
		if t.Owed() && matches(t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}
