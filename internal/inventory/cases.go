package inventory

import "slices"

// Inner reports whether tests of this kind run inside another, so that no binary lists them.
func (k Kind) Inner() bool { return k == KindMethod || k == KindSpec || k == KindScenario }

// IsCase reports whether the test's outcome comes from a framework's own report.
func (t *Test) IsCase() bool { return t.Kind.Inner() && t.Framework != "" }

// Frameworks returns those that the package's binary holds, each with the tests that start it.
func (p *Package) Frameworks() map[string][]string {
	runners := map[string][]string{}
	for _, f := range p.Files {
		if f.Built && f.MainFramework != "" {
			runners[f.MainFramework] = append(runners[f.MainFramework], MainName)
		}
		for _, t := range f.Tests {
			if !f.Built || t.Framework == "" {
				continue
			}
			names := t.Runners
			if !t.IsCase() {
				names = []string{t.Name}
			}
			runners[t.Framework] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(runners[t.Framework], names))))
		}
	}
	return runners
}

// Cases returns the names of the cases that the package declares for a framework.
func (p *Package) Cases(framework string) (names []string) {
	for t := range testsOf(p.Files) {
		if t.IsCase() && t.Framework == framework {
			names = append(names, t.Name)
		}
	}
	return names
}
