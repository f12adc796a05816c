package gate

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/secrets"
)

// ran is what running the binaries gave.
type ran struct {
	executions []observation.Execution
	strays     map[string][]string
}

// execute runs the very binaries that were listed, the slowest first.
func execute(
	ctx context.Context, p *load.Project, b build.Set, targets []runner.Target, packages []*gotool.Package, journal *runner.Journal,
	masker *secrets.Masker,
) (r ran, err error) {
	if len(targets) == 0 {
		return r, nil
	}
	p.Observer.Stage("running", len(targets))
	targets, err = withConverters(ctx, targets, packages, b.Cache.Work)
	if err != nil {
		return r, err
	}
	timings := b.Cache.Timings(p.Root)
	slices.SortStableFunc(targets, func(a, b runner.Target) int {
		return cmp.Or(cmp.Compare(timings.Expected(b.Dir), timings.Expected(a.Dir)), len(b.Declared)-len(a.Declared))
	})

	// Once there are canaries, output waits until the last of them is known.
	hold := func() bool {
		info, err := os.Stat(b.Scratch.CanaryFile)
		return p.Profile.Canary != nil || err == nil && info.Size() > 0
	}
	run := build.NewRunner(p, b.Scratch.Cover)
	if run.Bench {
		run.Jobs = 1 // Another binary would disturb the measurements.
	}
	watcher := maskSecrets(p.Observer, masker)
	r.executions, err = run.Run(ctx, targets, runner.Session{Journal: journal, Watcher: watcher, Spool: b.Cache.Work, Hold: hold})
	r.strays = run.EndStrays()
	if err != nil {
		return r, err
	}
	if p.Flags.HasUsualTimings() {
		for _, x := range slices.Backward(r.executions) {
			timings[x.Dir] = x.Elapsed
		}
		b.Cache.KeepTimings(p.Root, timings)
	}
	return r, nil
}

// withConverters gives each target the test2json of its own toolchain.
func withConverters(ctx context.Context, targets []runner.Target, packages []*gotool.Package, work string) ([]runner.Target, error) {
	units := map[string]*gotool.Unit{}
	byGoRoot := map[string]string{}
	for _, p := range packages {
		units[p.Dir] = p.Unit
	}
	targets = slices.Clone(targets)
	for i, t := range targets {
		goroot := units[t.Dir].Env["GOROOT"]
		if byGoRoot[goroot] == "" {
			converter, err := units[t.Dir].Converter(ctx, work)
			if err != nil {
				return nil, err
			}
			byGoRoot[goroot] = converter
		}
		targets[i].Converter = byGoRoot[goroot]
	}
	return targets, nil
}
