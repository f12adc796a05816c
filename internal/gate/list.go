package gate

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/admit"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/tree"
)

// Listed is what the binaries say that they hold, and what is wrong with it.
type Listed struct {
	Listings []observation.Listing
	// Checked says that every binary was compared with its source.
	Checked bool
	// Changes holds what differs in the tree once the binaries have been started.
	Changes  []tree.Change
	Findings []finding.Finding
	// Refused holds the folders of the packages whose listing has an error.
	Refused map[string]bool
}

// checkListings compares the listings with the source, and the tree with its scan: to list, a binary runs the project's code.
// booted says that the profile's services are up.
func checkListings(ctx context.Context, p *load.Project, in Inspection, listings []observation.Listing, booted bool) (Listed, error) {
	slices.SortStableFunc(listings, func(a, b observation.Listing) int { return strings.Compare(a.Dir, b.Dir) })
	listed := Listed{Listings: listings}
	listed.Findings, listed.Refused, listed.Checked = admit.Listings(p, in.Declared.Suite, listings, booted)
	if p.Flags.Desk { // There a change stops nothing, and the scan after the run sees it too.
		return listed, nil
	}

	var err error
	listed.Changes, err = admit.Changes(ctx, p, in.Tree, in.Declared.Suite)
	listed.Findings = append(listed.Findings, admission.Drift(listed.Changes)...)
	return listed, err
}

// BuildAndList takes admission as far as it goes with no service started and no test run.
// The search masks the canaries that the binaries handed over.
func BuildAndList(ctx context.Context, p *load.Project, in Inspection, packages []*gotool.Package) (Listed, *secrets.Search, error) {
	built, err := build.Build(ctx, p, in.Declared.Suite, packages, io.Discard)
	defer built.Close() //nolint:staticcheck // A failed build has a folder to remove too.
	if err != nil || p.Refuses(built.Findings) {
		return Listed{Findings: built.Findings}, newCanarySearch(p, built.Scratch), err
	}

	var listed Listed
	listings, err := built.List(ctx, p, built.Targets)
	if err == nil {
		listed, err = checkListings(ctx, p, in, listings, false)
	}
	return listed, newCanarySearch(p, built.Scratch), err
}
