package admit

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
)

// Owed reports a run that would have nothing to do: no test is selected, or no benchmark or fuzz target that a flag asks for.
func Owed(p *load.Project, suite *inventory.Suite) []finding.Finding {
	found := admission.Measured(suite, p.Selection.Filter, p.Flags.Bench, p.Flags.Fuzz)
	// As for go, a package without tests is healthy at the desk, and ^$ asks only to build. Any other pattern may be a slip.
	mayBeSlip := p.Flags.Selects() && p.Flags.Run != "^$"
	if p.Flags.Desk && !mayBeSlip {
		return found
	}
	return append(admission.AnyOwed(suite), found...)
}

// Rerun reports the tests that --rerun asks for and that this build leaves out: the run would be green without them.
func Rerun(p *load.Project, suite *inventory.Suite) []finding.Finding {
	accounted := map[string]bool{}
	for t := range suite.Tests() {
		if p.Selection.Rerun[t.ID] {
			built := t.Owed() || t.LeftOut.Outcome == inventory.NotSelected
			accounted[t.ID] = accounted[t.ID] || built || !p.Selection.Names(suite.Package(t.Dir()))
		}
	}

	var lost []string
	for _, id := range slices.Sorted(maps.Keys(p.Selection.Rerun)) {
		if ok, declared := accounted[id]; !declared {
			p.Observer.Notef("--rerun: %s is gone", id)
		} else if !ok {
			lost = append(lost, id)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return []finding.Finding{admission.NoTests.New("--rerun selects what these flags do not run: " + finding.Some(lost)).
		Fix("Give the profile, tags and -bench of that run, or name the packages to run again.")}
}

// narrowed reports whether the run is a developer's quick one, in which drift is only a warning:
// it leaves out a test, and is not one of CI's shards or roles.
func narrowed(p *load.Project, suite *inventory.Suite) bool {
	if p.Flags.Shard != "" || len(p.Selection.Roles) > 0 || p.Flags.Repeats() == 0 {
		return false
	}
	for t := range suite.Tests() {
		deselected := !t.Owed() && t.LeftOut.Outcome == inventory.NotSelected
		if deselected && t.Listed && t.Kind != inventory.KindBenchmark {
			return true
		}
	}
	return false
}
