package reuse

import (
	"cmp"
	"maps"
	"runtime"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/reuse/inputs"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/tree"
)

// A recording notes the grounds of the packages that ran.
type recording struct {
	*Plan
	observed   *observation.Observations
	changes    []tree.Change
	targets    map[string]runner.Target
	executions map[string][]observation.Execution
	recorder   *inputs.Recorder
	sources    *inputs.Sources
}

// Record returns the grounds of a run that has ended. work is canonrun's own folder for it. A nil Plan is that of a refused suite.
func (p *Plan) Record(o *observation.Observations, started []runner.Target, work string, admitted bool) *observation.Grounds {
	if p == nil || !admitted {
		return &observation.Grounds{Unfit: "it ended before any test ran"}
	}
	grounds := p.grounds
	if o.Canaries != nil {
		grounds.Unfit = cmp.Or(grounds.Unfit, "its tests handed over canaries, which every package's output is searched for")
	}

	r := p.newRecording(o, started, work)
	unsettled := cmp.Or(grounds.Unfit, r.unsettled())
	group := fault.NewGroup()
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, e := range p.own {
		if e.carried == nil {
			e.Unfit = cmp.Or(e.Unfit, e.keyGap, unsettled)
			group.Go(func() error {
				r.record(e)
				return nil
			})
		}
	}
	_ = group.Wait() // None fails.

	for _, e := range p.own {
		grounds.Packages = append(grounds.Packages, e.Ground)
	}
	p.addHints(&grounds)
	return &grounds
}

func (p *Plan) newRecording(o *observation.Observations, started []runner.Target, work string) *recording {
	r := &recording{
		Plan: p, observed: o, changes: slices.Concat(o.Rescans.AfterListing, o.Rescans.AfterRun),
		targets: map[string]runner.Target{}, executions: map[string][]observation.Execution{},
	}
	for _, t := range started {
		r.targets[t.Dir] = t
	}
	for _, x := range o.Executions {
		r.executions[x.Dir] = append(r.executions[x.Dir], x)
	}

	unchanged := maps.Clone(p.sums)
	for _, c := range r.changes {
		delete(unchanged, c.Path)
	}
	r.recorder = inputs.NewRecorder(p.start, p.checker, unchanged, work)
	r.sources = inputs.NewSources(p.project.Root, unchanged, p.project.Notes())
	return r
}

// unsettled says why the binaries may not be those of the keys.
func (r *recording) unsettled() string {
	if r.observed.Signal != "" {
		return "the earlier run was interrupted"
	}
	for _, c := range r.changes {
		if c.Class == tree.GoSource || c.Class == tree.BuildInput {
			return c.Path + " changed during the earlier run"
		}
	}
	if name := r.snapshot.Rewritten(); name != "" {
		return name + " was written during the earlier run"
	}
	if r.contents.Changed() {
		return "source files changed during the earlier run"
	}
	return ""
}

// record notes what a package read, if it passed cleanly.
func (r *recording) record(e *entry) {
	if e.Unfit != "" || !e.hasBinary() {
		return
	}
	target := r.targets[e.Dir]
	executions := r.executions[e.Dir]
	closure := e.pkg.Closure()
	e.Unfit = cmp.Or(unclean(executions, len(target.Owed) == e.Tests, r.observed.Strays[e.Dir]), r.touched(e))
	if e.Unfit != "" {
		return
	}
	if user := r.sources.UsesCgo(closure); user != "" {
		e.Unfit = user + " uses cgo"
		return
	}

	log := executions[0].Witness
	e.Skips = executions[0].Skips
	if !log.Whole {
		e.Inputs = &observation.Inputs{Unknown: cmp.Or(log.Gap, "it left no whole log of what it read")}
		return
	}

	env := inputs.NewEnvironment(target.Env, r.grounds.Salt)
	lister := r.sources.ListsEnvironment(closure)
	if lister == "" {
		e.Inputs = r.recorder.Record(log, env, nil)
		return
	}
	listed := r.listed(env)
	e.Inputs = r.recorder.Record(log, env, listed)
	e.Inputs.Lister = lister
	e.Inputs.Environment = env.Digest(listed)
}

const notWhole = "its tests did not all run in one process"

// unclean says what a package's executions did against rule 3, whether or not a waiver let them pass.
func unclean(executions []observation.Execution, owedAll bool, strays []string) string {
	for _, x := range executions {
		if x.Troubled || x.Wavered || x.Attempt > 0 {
			return "it had a failure"
		}
		if x.Witness.Started || len(x.Exit.Survivors)+len(strays) > 0 {
			return "it starts a process"
		}
	}
	switch {
	case len(executions) == 0:
		return "its binary ran no test"
	case len(executions) > 1 || !owedAll:
		return notWhole
	}
	return ""
}

// touched names a file that changed during the run, and that the package might have read unseen.
func (r *recording) touched(e *entry) string {
	for _, c := range r.changes {
		if r.checkout.Counts(c.Path, e.Dir) {
			return c.Path + " changed during the earlier run"
		}
	}
	return ""
}

// addHints adds what lets a later run name a change.
func (p *Plan) addHints(grounds *observation.Grounds) {
	var packages []*gotool.Package
	anyLists := false
	for _, e := range p.own {
		packages = append(packages, e.pkg)
		anyLists = anyLists || e.Inputs != nil && e.Inputs.Lister != ""
	}

	grounds.Parts = p.contents.Parts(packages...)
	for name, digest := range grounds.Parts {
		grounds.Parts[name] = shorten(digest)
	}
	if p.checkout != nil {
		grounds.OtherFiles = p.checkout.OutOfScope()
	}
	if anyLists {
		env := inputs.NewEnvironment(p.project.TestEnviron(p.commit), grounds.Salt)
		grounds.Variables = env.Hints(p.listed(env))
	}
}
