package gate

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/tree"
)

// ran is what running the binaries gave.
type ran struct {
	executions []observation.Execution
	strays     map[string][]string
	// changes holds what differs in the tree afterwards.
	changes []tree.Change
}

// execute runs the very binaries that were listed, the slowest first.
func execute(ctx context.Context, s *load.Survey, b load.Binaries, listed load.Listed, journal *runner.Journal) (r ran, err error) {
	if len(b.Targets) == 0 {
		return ran{changes: listed.Changes}, nil
	}
	s.Observer.Stage("running", len(b.Targets))
	targets, err := withConverters(ctx, b, s.Built)
	if err != nil {
		return r, err
	}
	timings := b.Cache.Timings(s.Root)
	slices.SortStableFunc(targets, func(a, b runner.Target) int {
		return cmp.Or(cmp.Compare(timings.Expected(b.Dir), timings.Expected(a.Dir)), len(b.Declared)-len(a.Declared))
	})
	// Once there are canaries, output waits until the last of them is known.
	hold := func() bool {
		info, err := os.Stat(b.CanaryFile)
		return s.Profile.Canary != nil || err == nil && info.Size() > 0
	}
	run := s.Runner(b)
	if run.Bench {
		run.Jobs = 1 // Another binary would disturb the measurements.
	}
	watcher := showFailures(s.Observer, targets, hold)
	r.executions, err = run.Run(ctx, targets, runner.Session{Journal: journal, Watcher: watcher, Spool: b.Cache.Work, Hold: hold})
	r.strays = run.EndStrays()
	if err != nil {
		return r, err
	}
	if s.Flags.HasUsualTimings() {
		for _, x := range slices.Backward(r.executions) {
			timings[x.Dir] = x.Elapsed
		}
		b.Cache.KeepTimings(s.Root, timings)
	}
	r.changes, err = s.Rescan(ctx)
	return r, err
}

// withConverters gives each target the test2json of its own toolchain.
func withConverters(ctx context.Context, b load.Binaries, packages []*gotool.Package) ([]runner.Target, error) {
	units := map[string]*gotool.Unit{}
	byGoRoot := map[string]string{}
	for _, p := range packages {
		units[p.Dir] = p.Unit
	}
	targets := slices.Clone(b.Targets)
	for i, t := range targets {
		goroot := units[t.Dir].Env["GOROOT"]
		if byGoRoot[goroot] == "" {
			converter, err := units[t.Dir].Converter(ctx, b.Cache.Work)
			if err != nil {
				return nil, err
			}
			byGoRoot[goroot] = converter
		}
		targets[i].Converter = byGoRoot[goroot]
	}
	return targets, nil
}
