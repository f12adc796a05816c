// Package admission holds the rules that decide whether a suite may run. Each
// is a pure function from facts to findings.
package admission

import (
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// Rules lists the rules that this package checks.
var Rules = finding.Rules{
	Symlink, SpecialFile, SourceDrift, LeftoverFile, DirtyTree, ParseError, NoTests, UnreachableTest, DuplicateTest, EmptyTestFile,
	UnassignedTest, EmptyRole, AmbientFlags, BuildFailed, ListingFailed, ListingMismatch, UnmappedTest,
}

// Package applies the static checks to one package, and adds what was found in reading its source.
func Package(p *inventory.Package, m *manifest.Manifest) []finding.Finding {
	return slices.Concat(p.LookAlikes, checkFiles(p), duplicates(p), unmapped(p), Roles(p, m))
}
