package load

import (
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// lenient reports that no manifest, written or proposed, holds the tree to every rule.
func (p *Project) lenient() bool { return !p.HasManifest() && p.Proposal == nil }

// isFixture reports whether the unit lies under a folder whose name starts with _ or a dot, and does not load.
func (l load) isFixture() bool {
	return tree.IsHiddenPath(path.Dir(l.unit.File)) &&
		(l.Problem != "" || slices.ContainsFunc(l.Packages, func(p *gotool.Package) bool { return len(p.Errors) > 0 }))
}

// setFixturesAside notes the fixture modules, and returns the other loads. A manifest has to exclude its fixtures.
func (s *Survey) setFixturesAside(all loads) (kept loads) {
	for _, l := range all {
		if !s.HasManifest() && s.everyPackage() && l.isFixture() {
			s.FixtureModules = append(s.FixtureModules, l.unit.Modules...)
		} else {
			kept = append(kept, l)
		}
	}
	return kept
}

// hideFixtures makes the tests of the modules that were set aside unreachable.
func (s *Survey) hideFixtures() {
	for p, f := range s.Suite.Files() {
		if slices.Contains(s.FixtureModules, p.Module) {
			f.Hidden = "go cannot load its module, which lies under a name that starts with _ or a dot"
			for _, t := range f.Tests {
				t.Inert = true
			}
		}
	}
}

// passedOver reports whether go builds no test of the folder, because its name or one above it starts with _ or a dot.
func (s *Survey) passedOver(dir string) bool {
	if p := s.Suite.Package(dir); p != nil && slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Built }) {
		return false
	}
	if m := s.Modules.Of(dir); m != nil && !slices.Contains(s.FixtureModules, m) {
		dir = m.Below(dir)
	}
	return tree.IsHiddenPath(dir)
}

// soften leaves as errors, where there is no manifest, only those findings about sources that surely mean a lost test.
func (s *Survey) soften(found []finding.Finding) []finding.Finding {
	if !s.lenient() {
		return found
	}
	gutted := map[string]bool{}
	for _, f := range s.Suite.Files() {
		gutted[f.Path] = f.Gutted
	}
	for i, f := range found {
		harmless := f.Code == admission.DuplicateTest.Code || f.Code == admission.EmptyTestFile.Code && !gutted[f.File]
		if f.Severity == finding.Error && (harmless || s.passedOver(path.Dir(f.File))) {
			found[i].Severity = finding.Warn
		}
	}
	return found
}
