package admit

import (
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
)

// Suite applies to the selected packages the rules that need nothing compiled, and no lock.
func Suite(p *load.Project, scanned load.Tree, declared load.Declared) []finding.Finding {
	return slices.Concat(
		soften(p, scanned, declared.Suite, checkLinks(p.Selection, declared)),
		declared.Requirements.Warnings,
		checkUnits(p, scanned.Units, declared),
		soften(p, scanned, declared.Suite, checkPackages(p, declared.Suite)),
	)
}

// checkLinks reports the selected tests' links to unknown requirements, or else what is wrong with the requirements.
func checkLinks(selection load.Selection, declared load.Declared) (found []finding.Finding) {
	if problems := declared.Requirements.Problems; len(problems) > 0 {
		return slices.Clone(problems) // The ids that could not be read would only seem unknown.
	}
	for _, f := range declared.UnknownLinks {
		selected := selection.WholeTree()
		if f.Test != "" {
			selected = isSelected(declared.Suite, f)
		}
		if selected {
			found = append(found, f)
		}
	}
	return found
}

// isSelected reports whether a finding is about a test of a selected package.
func isSelected(suite *inventory.Suite, f finding.Finding) bool {
	for t := range suite.Tests() {
		if t.ID == f.Test && t.File == f.File {
			return suite.Package(t.Dir()).Selected
		}
	}
	pkg := suite.Package(path.Dir(f.File))
	return pkg == nil || pkg.Selected
}

// checkUnits reports what go cannot load, or else each pattern that would silently stand for nothing.
func checkUnits(p *load.Project, units []load.Unit, declared load.Declared) (found []finding.Finding) {
	built := map[string]bool{}
	for _, u := range units {
		if u.Problem != "" {
			found = append(found, admission.Unloadable(u.Go, u.Problem))
		}
		for _, pkg := range u.Packages {
			built[pkg.Dir] = true
		}
	}
	if len(found) == 0 {
		found = admission.Patterns(p.Selection.Patterns, declared.Suite, built)
	}
	for _, pkg := range declared.Packages {
		found = append(found, admission.Loaded(declared.Suite.Package(pkg.Dir), pkg)...)
	}
	return found
}

func checkPackages(p *load.Project, suite *inventory.Suite) (found []finding.Finding) {
	for _, pkg := range suite.Packages {
		switch {
		case pkg.Selected:
			found = append(found, admission.Package(pkg, p.Manifest)...)
		case p.Selection.Names(pkg) && slices.ContainsFunc(pkg.Files, func(f *inventory.File) bool { return f.Role == "" }):
			found = append(found, admission.Roles(pkg, p.Manifest)...) // No --role selects a package whose files have none.
		}
	}
	if p.Selection.WholeTree() {
		found = slices.Concat(found, admission.EmptyRoles(suite, p.Manifest), suite.Strays, admission.Buried(suite))
	}
	return found
}
