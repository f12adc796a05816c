package load

import (
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// isFixture reports whether the unit lies under a folder whose name starts with _ or a dot, and does not load.
func (u Unit) isFixture() bool {
	return tree.IsHiddenPath(path.Dir(u.Go.File)) &&
		(u.Problem != "" || slices.ContainsFunc(u.Packages, func(p *gotool.Package) bool { return len(p.Errors) > 0 }))
}

// splitFixtures takes out the fixture modules. With a manifest there are none, since it has to exclude them.
func splitFixtures(p *Project, all []Unit) (kept []Unit, fixtures []*tree.Module) {
	for _, u := range all {
		if !p.Config.HasManifest() && p.Selection.EveryPackage() && u.isFixture() {
			fixtures = append(fixtures, u.Go.Modules...)
		} else {
			kept = append(kept, u)
		}
	}
	return kept, fixtures
}

// hideFixtures makes the tests of fixture modules unreachable.
func hideFixtures(suite *inventory.Suite, fixtures []*tree.Module) {
	for p, f := range suite.Files() {
		if slices.Contains(fixtures, p.Module) {
			f.Hidden = "go cannot load its module, which lies under a name that starts with _ or a dot"
			for _, t := range f.Tests {
				t.Inert = true
			}
		}
	}
}
