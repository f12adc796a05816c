package load

import (
	"slices"

	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
)

// A Selection is the part of the suite that the command line names.
type Selection struct {
	Filter inventory.Filter
	// Rerun holds the ids of the tests that --rerun selects. It is nil without that flag.
	Rerun    map[string]bool
	Patterns []inventory.Pattern
	Roles    []string

	// rerunDirs holds the folders in which the tests of Rerun were.
	rerunDirs map[string]bool
}

func newSelection(f flags.Values, root, dir string, likeGo bool) (s Selection, err error) {
	if f.Fuzz != "" && len(f.Packages) == 0 {
		f.Packages = []string{"."} // Only one package can be fuzzed.
	}
	for _, text := range f.Packages {
		pattern, err := inventory.NewPattern(text, root, dir)
		if err != nil {
			return s, err
		}
		if likeGo {
			pattern = pattern.LikeGo()
		}
		s.Patterns = append(s.Patterns, pattern)
	}
	s.Roles = f.Roles
	if s.Filter, err = inventory.NewFilter(f.Run, f.Skip); err != nil {
		return s, err
	}
	s.Filter, err = s.Filter.Measuring(f.Bench, f.Fuzz, f.Repeats())
	return s, err
}

// EveryPackage reports that neither a pattern nor --rerun leaves a package out.
func (s Selection) EveryPackage() bool {
	return s.Rerun == nil && (len(s.Patterns) == 0 || slices.ContainsFunc(s.Patterns, func(p inventory.Pattern) bool { return p.All }))
}

// WholeTree reports that every package is judged.
func (s Selection) WholeTree() bool { return s.EveryPackage() && len(s.Roles) == 0 }

// Names reports whether a pattern names the package.
func (s Selection) Names(p *inventory.Package) bool {
	return len(s.Patterns) == 0 || slices.ContainsFunc(s.Patterns, func(pattern inventory.Pattern) bool { return pattern.Matches(p) })
}

// selects gives a package without tests to every role, so that the runs of all roles together judge every package.
func (s Selection) selects(p *inventory.Package) bool {
	hasTests := false
	inRole := len(s.Roles) == 0
	inRerun := s.Rerun == nil
	for _, f := range p.Files {
		if len(f.Tests) == 0 {
			continue
		}
		hasTests = true
		inRole = inRole || slices.Contains(s.Roles, f.Role)
		inRerun = inRerun || slices.ContainsFunc(f.Tests, func(t *inventory.Test) bool { return s.Rerun[t.ID] })
	}
	if !s.Names(p) || !inRerun {
		return false
	}
	return inRole || !hasTests
}
