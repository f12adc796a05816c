package load

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
)

// A Selection is the part of the suite that the command line names.
type Selection struct {
	Filter inventory.Filter
	// Rerun holds the ids of the tests that --rerun selects. It is nil without that flag.
	Rerun    map[string]bool
	patterns []inventory.Pattern
	roles    []string
}

func newSelection(f flags.Values, root, dir string) (s Selection, err error) {
	if f.Fuzz != "" && len(f.Packages) == 0 {
		f.Packages = []string{"."} // Only one package can be fuzzed.
	}
	for _, text := range f.Packages {
		pattern, err := inventory.NewPattern(text, root, dir)
		if err != nil {
			return s, err
		}
		s.patterns = append(s.patterns, pattern)
	}
	s.roles = f.Roles
	if s.Filter, err = inventory.NewFilter(f.Run, f.Skip); err != nil {
		return s, err
	}
	s.Filter, err = s.Filter.Measuring(f.Bench, f.Fuzz, f.Repeats())
	return s, err
}

func (s Selection) everyPackage() bool {
	return s.Rerun == nil && (len(s.patterns) == 0 || slices.ContainsFunc(s.patterns, func(p inventory.Pattern) bool { return p.All }))
}

// wholeTree reports that every package is judged.
func (s Selection) wholeTree() bool { return s.everyPackage() && len(s.roles) == 0 }

// names reports whether a pattern names the package.
func (s Selection) names(p *inventory.Package) bool {
	return len(s.patterns) == 0 || slices.ContainsFunc(s.patterns, func(pattern inventory.Pattern) bool { return pattern.Matches(p) })
}

// selects gives a package without tests to every role, so that the runs of all roles leave none unjudged.
func (s Selection) selects(p *inventory.Package) bool {
	tested := false
	inRole := len(s.roles) == 0
	again := s.Rerun == nil
	for _, f := range p.Files {
		again = again || slices.ContainsFunc(f.Tests, func(t *inventory.Test) bool { return s.Rerun[t.ID] })
		tested = tested || len(f.Tests) > 0
		inRole = inRole || len(f.Tests) > 0 && slices.Contains(s.roles, f.Role)
	}
	return s.names(p) && again && (inRole || !tested)
}

// narrowed reports whether the run is one at the desk: it watches or leaves out a test, and is no shard and no role's.
func (s *Survey) narrowed() bool {
	if s.Flags.Shard != "" || len(s.roles) > 0 || s.Flags.Repeats() == 0 {
		return false
	}
	if s.Flags.Watch {
		return true
	}
	for t := range s.Suite.Tests() {
		if !t.Owed() && t.LeftOut.Outcome == inventory.NotSelected && t.Listed && t.Kind != inventory.KindBenchmark {
			return true
		}
	}
	return false
}

// checkRerun reports the tests that --rerun asks for and that this build leaves out: the run would be green without them.
func (s *Survey) checkRerun() (found []finding.Finding) {
	reached := map[string]bool{}
	for t := range s.Suite.Tests() {
		if s.Rerun[t.ID] {
			reached[t.ID] = reached[t.ID] || t.Owed() || t.LeftOut.Outcome == inventory.NotSelected || !s.names(s.Suite.Package(t.Dir()))
		}
	}
	var lost []string
	for _, id := range slices.Sorted(maps.Keys(s.Rerun)) {
		if is, declared := reached[id]; !declared {
			s.Observer.Notef("--rerun: %s is gone", id)
		} else if !is {
			lost = append(lost, id)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return append(found, admission.NoTests.New("--rerun selects what these flags do not run: "+finding.Some(lost)).
		Fix("Give the profile, tags and -bench of that run, or name the packages to run again."))
}
