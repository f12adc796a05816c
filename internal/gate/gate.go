// Package gate calls the stages of a run in order, and seals what they return.
package gate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/reuse"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/service"
	"github.com/canonrun/canonrun/internal/traceability"
)

// An Interrupt is the cause of a context that a signal has ended.
type Interrupt struct{ Signal syscall.Signal }

func (i Interrupt) Error() string { return "stopped by a signal (" + i.Signal.String() + ")" }

// results holds what the stages returned. Those that were not reached leave zero values.
type results struct {
	survey   *load.Survey
	reuse    *reuse.Plan
	share    share
	binaries load.Binaries
	services *service.Group
	listed   load.Listed
	// findings holds those of the stages that follow the survey.
	findings []finding.Finding
	admitted bool
	ran      ran
}

// stages is the whole gate. It ends at the first stage that refuses the suite.
func stages(ctx context.Context, p *load.Project, split *split, earlier *reuse.Earlier, journal *runner.Journal) (r results, err error) {
	stop := func(found []finding.Finding) bool {
		r.findings = append(r.findings, found...)
		return err != nil || ctx.Err() != nil || p.Refuses(found)
	}
	r.survey, err = load.Read(ctx, p)
	if err == nil && !r.survey.Refused() {
		r.reuse = reuse.Decide(r.survey, earlier)
	}
	r.share = split.share(r.survey, r.reuse)
	if err != nil || r.survey.Refused() || stop(service.Preflight(p.Profile, p.Root, p.ProfileEnviron())) {
		return r, err
	}
	r.binaries, err = load.Build(ctx, r.survey, r.reuse.Take(r.share.packages), journal)
	if stop(r.binaries.Findings) {
		return r, err
	}
	r.services = newServices(r.survey, r.binaries.Scratch)
	problems, err := boot(ctx, p, r.services)
	if stop(problems) {
		return r, err
	}
	r.binaries.Targets = r.share.narrow(r.binaries.Targets, r.services.Exports())
	r.binaries.Carried = r.reuse.Listings()
	r.listed, err = load.List(ctx, r.survey, r.binaries, true)
	if stop(r.listed.Findings) {
		return r, err
	}
	r.admitted = true
	carried, err := r.reuse.Carry(journal, r.binaries.Cover)
	if stop(nil) {
		return r, err
	}
	r.ran, err = execute(ctx, r.survey, r.binaries, r.listed, journal)
	r.ran.executions = append(carried, r.ran.executions...)
	return r, err
}

// A Result is a sealed run.
type Result struct {
	Record *traceability.Record
	Folder string
	// Admission holds the findings before the run, with what the record does not keep of them.
	Admission []finding.Finding
}

// Run admits the suite, runs it and seals the evidence, of a refusal or an
// interrupt too. An error means that nothing was sealed.
func Run(ctx context.Context, request load.Request, version string) (Result, error) {
	p, split, err := open(ctx, request)
	if err != nil {
		return Result{}, err
	}
	subjects, err := readSubjects(p)
	if err != nil {
		return Result{}, err
	}
	draft, err := beginEvidence(p) // It comes before any work, so that no run is made that cannot be kept.
	if err != nil {
		return Result{}, err
	}
	defer draft.Discard()
	stream, err := draft.Create(observation.EventsFile)
	if err != nil {
		return Result{}, err
	}
	earlier := reuse.Open(p, version)
	defer earlier.Close()
	r, err := stages(ctx, p, split, earlier, &runner.Journal{To: stream})
	defer r.binaries.Close() //nolint:staticcheck // A failed stage has a folder to remove too.
	r.binaries.Deliver(p)
	o := r.observations(version)
	o.Subjects = subjects
	if interrupt, ok := errors.AsType[Interrupt](context.Cause(ctx)); ok {
		o.Signal = interrupt.Signal.String()
		err = nil
	}
	search := r.survey.Sweep(r.binaries.Scratch)
	o.Services = teardown(ctx, p, r.services, search)
	if err := errors.Join(err, stream.Close(), checkSubjects(p, subjects)); err != nil {
		return Result{}, err
	}
	return seal(ctx, r, o, search, draft)
}

// open also checks the flags that only the gate acts on.
func open(ctx context.Context, request load.Request) (*load.Project, *split, error) {
	p, err := load.Open(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if name := p.Flags.CoverProfile; name != "" {
		if info, err := os.Stat(filepath.Dir(p.Path(name))); err != nil || !info.IsDir() {
			return nil, nil, flags.Usagef("--coverprofile %s: its folder does not exist", name)
		}
	}
	if p.Rerun, err = readRerun(p); err != nil {
		return nil, nil, err
	}
	split, err := readSplit(p)
	return p, split, err
}

func (r results) inventory() *inventory.Inventory {
	inv := r.survey.Inventory(r.findings)
	inv.Admitted = r.admitted
	inv.ListingChecked = r.listed.Checked
	return inv
}
