package load

import (
	"path"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// isFixture reports whether the unit lies under a folder whose name starts with _ or a dot, and does not load.
func (u Unit) isFixture() bool {
	return isHidden(u.Go) && (u.Problem != "" || slices.ContainsFunc(u.Packages, failsToLoad))
}

func isHidden(unit *gotool.Unit) bool { return tree.IsHiddenPath(path.Dir(unit.File)) }

// failsToLoad reports whether go found fault with the package, or with one that it or its tests import.
func failsToLoad(p *gotool.Package) bool {
	for imported := range packages.Postorder(p.Variants) {
		if len(imported.Errors) > 0 {
			return true
		}
	}
	return false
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
