package gate

import (
	"cmp"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// NewContext names a run of this release.
func NewContext(version, id string, started time.Time) observation.Context {
	return observation.Context{RunID: id, Canonrun: version, Rules: finding.CurrentRules, Edition: report.Edition, StartedAt: started}
}

// observations puts together what the stages saw.
func (r results) observations(version string) *observation.Observations {
	s := r.survey
	o := &observation.Observations{
		Schema: observation.Schema, Context: NewContext(version, s.RunID, s.StartedAt), Plan: r.share.plan,
		Listings: r.listed.Listings, Executions: r.ran.executions, Strays: r.ran.strays,
		Rescans: observation.Rescans{AfterListing: r.listed.Changes, AfterRun: r.ran.changes},
	}
	o.Root = s.Root
	o.Toolchain = s.Toolchain
	o.Flags = s.Flags
	o.Environment = recordedEnvironment(s.Project)
	o.Shard = r.share.shard
	o.Binaries = r.binaries.Counts
	if s.Snapshot == nil {
		return o
	}
	o.Checkout = s.Snapshot.Checkout
	o.Streams = s.Snapshot.StreamPaths()
	for _, file := range s.Outputs() {
		if name, inside := tree.Relative(s.Root, tree.ResolveExisting(file)); inside {
			o.Streams = append(o.Streams, name)
		}
	}
	o.Scan = s.Snapshot.Scan(func(name string) bool {
		return name == manifest.FileName || name == manifest.LockName || s.Requirements.Files[name] != nil
	})
	return o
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
