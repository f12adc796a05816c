package gate

import (
	"cmp"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/tree"
)

// NewContext names a run of this release.
func NewContext(version, id string, started time.Time) observation.Context {
	return observation.Context{RunID: id, Canonrun: version, Rules: finding.CurrentRules, Edition: report.Edition, StartedAt: started}
}

// observations puts together what the stages saw.
func (r results) observations(p *load.Project, version string) *observation.Observations {
	scanned := r.inspection.Tree
	o := &observation.Observations{
		Schema: observation.Schema, Context: NewContext(version, p.RunID, p.StartedAt), Plan: r.share.plan,
		Listings: r.listed.Listings, Executions: r.ran.executions, Strays: r.ran.strays,
		Rescans: observation.Rescans{AfterListing: r.listed.Changes, AfterRun: r.changes},
	}
	o.Root = p.Root
	o.Toolchain = scanned.Toolchain
	o.Flags = p.Flags
	o.Environment = recordedEnvironment(p)
	o.Shard = r.share.shard
	o.Binaries = r.binaries.Counts
	if scanned.Snapshot == nil {
		return o
	}
	o.Checkout = scanned.Snapshot.Checkout
	o.Streams = scanned.Snapshot.StreamPaths()
	for _, file := range p.Outputs() {
		if name, inside := tree.Relative(p.Root, tree.ResolveExisting(file)); inside {
			o.Streams = append(o.Streams, name)
		}
	}
	o.Streams = tree.RecordedList(o.Streams)
	o.Dirty = tree.RecordedList(o.Dirty)
	o.Scan = scanned.Snapshot.Scan(func(name string) bool {
		return name == manifest.FileName || name == manifest.LockName || r.inspection.Declared.Requirements.Files[name] != nil
	})
	return o
}

// inventory puts together what admission found, with the canaries masked.
func (r results) inventory(p *load.Project, search *secrets.Search) *inventory.Inventory {
	in := r.inspection
	inv := inventory.New(in.Declared.Suite)
	inv.Admitted = r.admitted
	inv.Complete = p.Complete()
	inv.LockChecked = in.Drift.LockChecked
	inv.ListingChecked = r.listed.Checked
	inv.Profile = p.Profile.Name
	inv.Requirements = in.Declared.Requirements.All
	if in.Drift.LockChecked {
		inv.Requirements = in.Drift.Requirements
	}
	inv.Review = in.Drift.Review
	inv.Findings = finding.Sorted(p.Policy.Apply(r.findings))
	if snapshot := in.Tree.Snapshot; snapshot != nil {
		inv.Sources = tree.RecordedMap(snapshot.Sums())
		inv.Links = tree.RecordedMap(snapshot.Links())
	}

	search.MaskFindings(inv.Findings)
	search.MaskReview(inv.Review)
	return inv
}

// recordedEnvironment holds only variables that bear on a result and are no secrets.
func recordedEnvironment(p *load.Project) map[string]string {
	recorded := map[string]string{}
	for _, name := range []string{
		"GOFLAGS", "GOEXPERIMENT", "GOTOOLCHAIN", "GOFIPS140", "GOAMD64", "GOARM64", "CGO_ENABLED",
		"GOWORK", "GODEBUG", "GORACE", "GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GOTRACEBACK", "TZ", "CI",
	} {
		if value := cmp.Or(p.Go[name], proc.Getenv(p.ProfileEnviron(), name)); value != "" {
			recorded[name] = value
		}
	}
	if p.Go["GOCACHEPROG"] != "" {
		recorded["GOCACHEPROG"] = "set" // Its arguments can hold a token.
	}
	return recorded
}
