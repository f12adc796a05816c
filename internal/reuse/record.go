package reuse

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/reuse/inputs"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/tree"
)

// Record returns the grounds of a run that has ended. A nil Plan is that of a refused suite.
func (p *Plan) Record(o *observation.Observations, started []runner.Target, admitted bool) *observation.Grounds {
	if p == nil || !admitted {
		return &observation.Grounds{Unfit: "it ended before any test ran"}
	}
	grounds := p.grounds
	if o.Canaries != nil {
		grounds.Unfit = cmp.Or(grounds.Unfit, "its tests handed over canaries, which every package's output is searched for")
	}
	executions := map[string][]observation.Execution{}
	for _, x := range o.Executions {
		executions[x.Dir] = append(executions[x.Dir], x)
	}
	for _, t := range started {
		p.entries[t.Dir].Tests = len(t.Owed)
	}
	group := fault.NewGroup()
	group.SetLimit(runtime.GOMAXPROCS(0))
	var packages []*gotool.Package
	unsettled := cmp.Or(grounds.Unfit, p.unsettled(o))
	for _, e := range p.own {
		packages = append(packages, e.pkg)
		if e.carried != nil {
			continue
		}
		e.Unfit = cmp.Or(e.Unfit, unsettled, trouble(e, executions[e.Dir], o))
		if e.Unfit == "" && len(e.pkg.TestFiles) > 0 {
			run := p.runOf(e.pkg, executions[e.Dir])
			group.Go(func() error { e.Reads = []inputs.Set{p.recorder.Record(run)}; return nil })
		}
	}
	_ = group.Wait() // None fails.
	grounds.Parts = p.contents.Parts(packages...)
	for name, digest := range grounds.Parts {
		grounds.Parts[name] = shorten(digest)
	}
	for _, e := range p.own {
		grounds.Packages = append(grounds.Packages, e.Ground)
	}
	return &grounds
}

// unsettled says why the binaries may not be those of the keys.
func (p *Plan) unsettled(o *observation.Observations) string {
	weighty := func(c tree.Change) bool { return c.Class != tree.Other }
	if o.Signal != "" {
		return "the earlier run was interrupted"
	} else if slices.ContainsFunc(slices.Concat(o.Rescans.AfterListing, o.Rescans.AfterRun), weighty) || p.contents.Changed() {
		return "files changed during the earlier run"
	}
	return ""
}

// trouble says what went wrong with a package, whether or not a waiver lets it pass.
func trouble(e *entry, executions []observation.Execution, o *observation.Observations) string {
	for _, x := range executions {
		if x.Troubled || x.Attempt > 0 {
			return "it had a failure"
		} else if len(x.Exit.Survivors)+len(o.Strays[e.Dir]) > 0 {
			return "it left a process running"
		}
	}
	if e.Tests > 0 && len(executions) == 0 {
		return "its binary was never started"
	}
	return ""
}

func (p *Plan) runOf(pkg *gotool.Package, executions []observation.Execution) inputs.Run {
	run := inputs.Run{Folder: pkg.Folder(), Environ: pkg.Unit.TestEnviron(pkg.Dir), Closure: pkg.Closure(), Watched: p.project.Flags.Watch}
	for _, x := range executions {
		run.Logs = append(run.Logs, x.Reads)
	}
	return run
}
