package gate

import (
	"slices"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/runner"
)

// leaveIdle tells the observer of each package that has nothing to run, and returns the targets of the others.
// Only at the desk can a package be broken by now.
func (r results) leaveIdle(p *load.Project) []runner.Target {
	targets := map[string]runner.Target{}
	for _, t := range r.targets {
		targets[t.Dir] = t
	}

	for _, pkg := range r.share.packages {
		t, built := targets[pkg.Dir]
		switch {
		case slices.Contains(r.binaries.Broken, pkg.Dir):
			r.reuse.Broken(pkg.Dir)
			p.Observer.Idle(pkg.ImportPath, load.BuildFailed)
		case r.listed.Refused[pkg.Dir]:
			p.Observer.Idle(pkg.ImportPath, load.SetupFailed)
		case len(pkg.TestFiles) == 0:
			p.Observer.Idle(pkg.ImportPath, load.NoTestFiles)
		case built && len(t.Owed) == 0 && !t.All:
			p.Observer.Idle(pkg.ImportPath, load.NoTestsToRun)
		}
	}
	return slices.DeleteFunc(r.targets, func(t runner.Target) bool { return r.listed.Refused[t.Dir] })
}
