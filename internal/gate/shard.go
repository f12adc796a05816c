package gate

import (
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory/shard"
	"github.com/canonrun/canonrun/internal/runner"
)

// A split is what --shard and --timings ask for. It is nil for a run that is no shard.
type split struct {
	spec    shard.Spec
	weights shard.Weights
}

func readSplit(p *load.Project) (*split, error) {
	if p.Flags.Shard == "" {
		return nil, nil
	}
	spec, err := shard.Parse(p.Flags.Shard, p.Getenv)
	if err != nil {
		return nil, flags.Usagef("%w", err)
	}
	if p.Flags.Timings == "" {
		return &split{spec, shard.ByCount()}, nil
	}
	earlier, err := earlierRun(p, "timings", p.Flags.Timings)
	if err != nil {
		return nil, err
	}
	return &split{spec, shard.ByTimings(earlier.Traceability.Timings())}, nil
}

// A share is the part of the selection that this run builds and runs: all of it, unless the run is a shard.
type share struct {
	packages []*gotool.Package
	shard    *observation.Shard
	plan     shard.Plan
}

// share picks this run's part. Every shard has inspected the whole selection, so they all arrive at the same plan.
// --reuse has no part in it, because one job may fail to fetch the run that the others have.
func (sp *split) share(p *load.Project, declared load.Declared) share {
	switch {
	case sp == nil:
		return share{packages: declared.Packages}
	case declared.Suite == nil:
		return share{shard: &observation.Shard{Spec: sp.spec}}
	}
	var weighed []shard.Package
	for _, pkg := range declared.Packages {
		weighed = append(weighed, declared.Suite.Package(pkg.Dir).Weigh(sp.weights, len(pkg.TestFiles) > 0))
	}
	own, plan := observation.PlanShard(sp.spec, weighed, p.Flags, p.WholeProfile())
	elsewhere := func(pkg *gotool.Package) bool { return !plan.Builds(pkg.Dir, own.Index) }
	packages := slices.DeleteFunc(slices.Clone(declared.Packages), elsewhere)
	return share{packages, own, plan}
}

// narrow leaves each target the tests of this shard, and adds the variables that the services export.
func (sh share) narrow(targets []runner.Target, exports []string) []runner.Target {
	targets = slices.Clone(targets)
	for i, t := range targets {
		targets[i].Env = slices.Concat(t.Env, exports)
		if sh.plan != nil {
			own := sh.plan.Keep(t.Dir, sh.shard.Index, t.Owed)
			targets[i].Owed = own
			targets[i].All = t.All && len(own) == len(t.Owed)
		}
	}
	return targets
}

// leads reports whether this run does the work that a folder needs only once.
// That falls to the first shard that has any of the package, or to shard 1 if none has.
func (sh share) leads(dir string) bool {
	if sh.shard == nil {
		return true
	}
	for index := 1; index <= sh.shard.Count; index++ {
		if sh.plan.Builds(dir, index) {
			return index == sh.shard.Index
		}
	}
	return sh.shard.Index == 1
}
