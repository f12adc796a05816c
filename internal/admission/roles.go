package admission

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// Roles requires each of a package's test files to have a role, and a test
// unless it may be a support file.
func Roles(p *inventory.Package, m *manifest.Manifest) []finding.Finding {
	var found []finding.Finding
	for _, f := range p.Files {
		if f.Role == "" {
			found = append(found, finding.New(finding.UnassignedTest, "no role's paths match this test file").At(f.Path, 1))
		}
		if m.SupportFiles != nil && len(f.Tests) == 0 && !f.Empty && f.Syntax == nil && !m.SupportFiles.Match(f.Path) {
			found = append(found, finding.New(finding.EmptyTestFile, "this test file holds no test, and support_files does not list it").At(f.Path, 1).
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
			found = append(found, finding.New(finding.EmptyRole, fmt.Sprintf("role %s has no test", role.Name)).At(manifest.FileName, role.Line))
		}
	}
	return found
}
