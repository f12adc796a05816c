// Package gate calls the stages of a run in order, and seals what they return. This file lists the stages.
// Run goes through them all. Collect, and the commands of package lock, use Inspect and then perhaps BuildAndList.
package gate

import (
	"cmp"
	"context"
	"errors"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/admit"
	"github.com/canonrun/canonrun/internal/gate/basetests"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/reuse"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/service"
	"github.com/canonrun/canonrun/internal/tree"
)

// An Inspection holds what the stages that compile nothing returned. Those that were not reached leave zero values.
type Inspection struct {
	Tree     load.Tree
	Declared load.Declared
	Drift    admit.Drifted
	// Findings holds those of all these stages.
	Findings []finding.Finding
	// finished says that every stage was reached.
	finished bool
}

// Inspect runs the stages that compile nothing.
func Inspect(ctx context.Context, p *load.Project) (Inspection, error) {
	if p.Refuses(p.Config.Problems) { // Without the manifest, nothing says what is in scope.
		return Inspection{Findings: p.Config.Problems}, nil
	}
	in, err := staticStages(ctx, p)
	const mostTries = 5
	for try := 1; try < mostTries && p.Flags.Desk && errors.As(err, new(*tree.ChangedError)); try++ { // The developer is saving files.
		in, err = staticStages(ctx, p)
	}
	if changed, ok := errors.AsType[*tree.ChangedError](err); ok {
		in.Findings = append(in.Findings, admission.Drift([]tree.Change{changed.Change})...)
		return in, nil
	}
	return in, cmp.Or(context.Cause(ctx), err)
}

// staticStages goes on past a finding for as long as the tree can be read, so that one run reports them all.
func staticStages(ctx context.Context, p *load.Project) (in Inspection, err error) {
	add := func(found []finding.Finding) { in.Findings = append(in.Findings, found...) }
	add(p.Config.Problems)

	if in.Tree, err = load.Scan(ctx, p); err != nil {
		return in, err
	}
	add(admit.Tree(p, in.Tree))
	if len(in.Tree.Unreadable) > 0 {
		return in, nil
	}

	if in.Declared, err = load.Declare(ctx, p, in.Tree); err != nil {
		return in, err
	}
	suite := in.Declared.Suite
	add(admit.Suite(p, in.Tree, in.Declared))

	in.Drift, err = admit.Drift(ctx, p, in.Tree, in.Declared, p.Refuses(in.Findings))
	add(in.Drift.Findings)
	if err != nil {
		return in, err
	}

	add(admit.Waivers(p, suite, in.Findings))
	add(admit.Rerun(p, suite))
	if !p.InventoryOnly {
		in.Findings = drift.SpareOldLock(in.Declared.Config.Lock(), suite, p.Policy, in.Findings)
	}
	if p.Flags.Strict {
		admit.Strictly(in.Findings, in.Drift.BasePolicy, p.Policy)
	}
	if p.Flags.Desk {
		admit.Ease(in.Findings)
	}
	if !p.Refuses(in.Findings) {
		add(admit.Owed(p, suite))
	}
	in.finished = true
	return in, nil
}

// results holds what the stages of a run returned. Those that were not reached leave zero values.
type results struct {
	inspection Inspection
	reuse      *reuse.Plan
	share      share
	binaries   build.Set
	services   *service.Group
	// targets holds the binaries as they are started: with this shard's tests, and the services' variables.
	targets []runner.Target
	listed  Listed
	// findings holds those of every stage.
	findings []finding.Finding
	admitted bool
	ran      ran
	// changes holds what differs in the tree after the tests.
	changes []tree.Change
}

// stages is the whole gate. It ends at the first stage that refuses the suite, or at the desk where nothing can run.
func stages(ctx context.Context, p *load.Project, split *split, earlier *reuse.Earlier, journal *runner.Journal) (r results, err error) {
	defer fault.Recover(&err) // The caller must get the services and the binaries, to clean up.

	stop := func(found []finding.Finding) bool {
		r.findings = append(r.findings, found...)
		return err != nil || ctx.Err() != nil || p.Halts(found)
	}

	r.inspection, err = Inspect(ctx, p)
	in := r.inspection
	if stop(in.Findings) || !in.finished && p.Refuses(in.Findings) {
		r.share = split.share(p, in.Declared) // A refused shard is still sealed as one, with its plan.
		return r, err
	}

	r.reuse = reuse.Decide(ctx, p, in.Tree, in.Declared, earlier)
	r.share = split.share(p, in.Declared)
	problems := service.Preflight(p.Profile, p.Root, p.ProfileEnviron())
	if stop(problems) || p.Refuses(problems) {
		return r, err
	}

	toBuild := r.reuse.Take(r.share.packages, r.share.plan)
	r.binaries, err = build.Build(ctx, p, in.Declared.Suite, toBuild, journal)
	if stop(r.binaries.Findings) {
		return r, err
	}
	scratch := r.binaries.Scratch

	r.services = newServices(p, in.Tree.Commit(), scratch)
	problems, err = boot(ctx, p, r.services)
	if stop(problems) || p.Refuses(problems) {
		return r, err
	}

	r.targets = r.share.narrow(r.binaries.Targets, r.services.Exports())
	listings, err := r.binaries.List(ctx, p, r.targets)
	if err != nil {
		return r, err
	}
	r.listed, err = checkListings(ctx, p, in, append(listings, r.reuse.Listings()...), true)
	if stop(r.listed.Findings) {
		return r, err
	}
	r.admitted = true
	r.targets = r.leaveIdle(p)

	carried, err := r.reuse.Carry(journal, scratch.Cover, maskSecrets(p.Observer, r.masker(p)))
	if stop(nil) {
		return r, err
	}

	r.ran, err = execute(ctx, p, r.binaries, r.targets, in.Declared.Packages, journal, r.masker(p))
	r.ran.executions = append(carried, r.ran.executions...)
	if err != nil {
		return r, err
	}

	old, err := basetests.Run(ctx, p, r.forBaseTests(p))
	old.AddTo(in.Drift.Review)
	r.findings = append(r.findings, old.Findings...)
	if err != nil {
		return r, err
	}

	if len(toBuild) == 0 && !old.Ran { // Nothing was built or started, so the last scan still holds.
		r.changes = r.listed.Changes
		return r, nil
	}
	r.changes, err = admit.Changes(ctx, p, in.Tree, in.Declared.Suite)
	return r, err
}

// forBaseTests gathers what the earlier stages have for that of --base-tests.
func (r results) forBaseTests(p *load.Project) basetests.Input {
	in := r.inspection
	return basetests.Input{
		Tree: in.Tree, Branch: in.Drift.Branch, Scratch: r.binaries.Scratch, Exports: r.services.Exports(), Masker: r.masker(p),
		Wanted: func(dir string) bool { return in.Drift.Selected(dir) && r.share.leads(dir) },
	}
}
