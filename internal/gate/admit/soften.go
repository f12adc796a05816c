package admit

import (
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// soften is for a tree without a manifest. It turns errors into warnings, except those that surely mean a lost test.
func soften(p *load.Project, scanned load.Tree, suite *inventory.Suite, found []finding.Finding) []finding.Finding {
	if !p.Lenient() {
		return found
	}
	gutted := map[string]bool{}
	for _, f := range suite.Files() {
		gutted[f.Path] = f.Gutted
	}
	for i, f := range found {
		harmless := f.Code == admission.DuplicateTest.Code || f.Code == admission.EmptyTestFile.Code && !gutted[f.File]
		if f.Severity == finding.Error && (harmless || goSkips(scanned, suite, path.Dir(f.File))) {
			found[i].Severity = finding.Warn
		}
	}
	return found
}

// goSkips reports whether go builds no test of the folder, because its name or one above it starts with _ or a dot.
func goSkips(scanned load.Tree, suite *inventory.Suite, dir string) bool {
	if p := suite.Package(dir); p != nil && slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Built }) {
		return false
	}
	if m := scanned.Modules.Of(dir); m != nil && !slices.Contains(scanned.FixtureModules, m) {
		dir = m.Below(dir)
	}
	return tree.IsHiddenPath(dir)
}

// Ease is for the desk. It turns into warnings the errors about what a developer has yet to record or link, in place.
// Those that a review gives are firm, and stay.
func Ease(found []finding.Finding) {
	eased := slices.Concat(drift.Rules, finding.Rules{
		manifest.BadLock, manifest.StaleWaiver, admission.UnassignedTest, admission.EmptyRole, requirement.UnknownRequirement,
	})
	for i, f := range found {
		_, isEased := eased.Lookup(f.Code)
		if isEased && !f.Firm || f.Code == admission.Symlink.Code {
			found[i].Eased = true
		}
	}
}
