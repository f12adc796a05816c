package admission

import (
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

var UnmappedTest = finding.Rule{
	Code: "unmapped-test", Severity: finding.Off, Decided: finding.Statically,
	What:   "A test covers no requirement, where the manifest asks that each does.",
	Why:    "In some roles, a test that traces to nothing is a requirement that nobody wrote down.",
	Remedy: "Add //canonrun:covers ID above the test.",
}

// unmapped reports each test of a package that covers no requirement. It passes over a test that
// never runs, and one that runs a suite: there, each method must cover one.
func unmapped(p *inventory.Package) []finding.Finding {
	runners := map[string]bool{}
	for _, f := range p.Files {
		for _, t := range f.Tests {
			for _, name := range t.Runners {
				runners[name] = true
			}
		}
	}

	var found []finding.Finding
	for _, f := range p.Files {
		for _, t := range f.Tests {
			if t.Runs() && !runners[t.Name] && len(t.Linked()) == 0 {
				found = append(found, UnmappedTest.New(t.Name+" covers no requirement").At(t.File, t.Line).About(t.ID))
			}
		}
	}
	return found
}
