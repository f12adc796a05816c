package admission

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

var UnassignedTest = finding.Rule{
	Code: "unassigned-test", Severity: finding.Error, Decided: finding.Statically,
	What:   "No role matches a test file.",
	Why:    "Counts and policy go by role, so a test without one would escape both.",
	Remedy: "Add the file to a role's paths, or end with a role whose paths are [\"**\"].",
}

var EmptyRole = finding.Rule{
	Code: "empty-role", Severity: finding.Error, Decided: finding.Statically,
	What:   "A role has no test.",
	Why:    "A whole layer of tests can vanish when its folder is renamed and another role takes its files.",
	Remedy: "Correct the role's paths, put it before the role that takes its files, or remove it.",
}

// Roles requires each of a package's test files to have a role. If the manifest lists support files, it requires a test in every other.
func Roles(p *inventory.Package, m *manifest.Manifest) []finding.Finding {
	var found []finding.Finding
	for _, f := range p.Files {
		if f.Role == "" {
			found = append(found, UnassignedTest.New("no role's paths match this test file").At(f.Path, 1))
		}
		// A file that is empty, or does not parse, has a finding of its own.
		holdsOnlyHelpers := len(f.Tests) == 0 && !f.Empty && f.Syntax == nil
		if holdsOnlyHelpers && m.SupportFiles != nil && !m.SupportFiles.Match(f.Path) {
			found = append(found, EmptyTestFile.New("this test file holds no test, and support_files does not list it").At(f.Path, 1).
				Fix("Restore its tests, or add it to support_files."))
		}
	}
	return found
}

// EmptyRoles requires each declared role to have a test, in whatever profile.
func EmptyRoles(suite *inventory.Suite, m *manifest.Manifest) []finding.Finding {
	filled := map[string]bool{}
	for t := range suite.Tests() {
		filled[t.Role] = true
	}
	var found []finding.Finding
	for _, role := range m.Roles {
		if !filled[role.Name] {
			found = append(found, EmptyRole.New(fmt.Sprintf("role %s has no test", role.Name)).At(manifest.FileName, role.Line))
		}
	}
	return found
}
