package load

import (
	"context"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// Declared is what the sources of a tree declare.
type Declared struct {
	Suite *inventory.Suite
	// Packages holds the selected packages that go builds.
	Packages []*gotool.Package
	// Release is the N of the newest Go 1.N in use.
	Release      int
	Requirements requirement.Set
	// UnknownLinks has a finding for each link to a requirement that does not exist.
	UnknownLinks []finding.Finding
	// Config is the project's, with only the part of the lock that concerns the tree's focus.
	Config Config
}

// Declare finds the tests and the requirements, links the two, and works out which tests this run owes an outcome.
func Declare(ctx context.Context, p *Project, scanned Tree) (d Declared, err error) {
	if d.Suite, err = parse(ctx, p, scanned); err != nil {
		return d, err
	}
	hideFixtures(d.Suite, scanned.FixtureModules)
	d.Release = resolve(ctx, p, scanned, d.Suite)
	d.Packages = selectedPackages(scanned.Units, d.Suite)

	if scanned.Focus == nil {
		d.Config = p.Config
		d.Requirements, err = readRequirements(p, scanned.Snapshot, p.Manifest, p.Config.Lock())
	} else {
		d.Config = focusedLock(p.Config, scanned.Focus)
		d.Requirements, err = recallRequirements(p, scanned.Snapshot, d.Config.Lock())
	}
	if err != nil {
		return d, err
	}

	d.UnknownLinks = requirement.Link(d.Suite, d.Requirements.All)
	if scanned.Focus != nil {
		d.Requirements.All = concerned(d.Requirements.All, d.Suite, d.Config.Lock())
	}
	return d, nil
}

// readRequirements reads those that a tree with this lock is held to. The commands that write or compare locks get them all.
func readRequirements(p *Project, source tree.Source, m *manifest.Manifest, lock *manifest.Lock) (requirement.Set, error) {
	return requirement.Read(source, m, func(set *requirement.Set) {
		if !p.InventoryOnly {
			drift.NarrowForOldLock(set, lock, m)
		}
	})
}
