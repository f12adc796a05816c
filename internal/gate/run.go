package gate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/watch"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/reuse"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/traceability"
)

// An Interrupt is the cause of a context that a signal has ended.
type Interrupt struct{ Signal syscall.Signal }

func (i Interrupt) Error() string { return "stopped by a signal (" + i.Signal.String() + ")" }

// A Result is a sealed run.
type Result struct {
	Record *traceability.Record
	Folder string
	// InStore is false for a run that --out placed.
	InStore bool
	// Admission holds the findings before the run, with what the record does not keep of them.
	Admission []finding.Finding
	// Compiled is set only under --watch.
	Compiled watch.Compiled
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
	store := p.Store()
	inStore := p.Flags.Out == ""

	seen, err := observe(ctx, p, split, subjects, version, draft)
	if err != nil {
		return Result{}, err
	}

	// Nothing below uses the project or its suite. The replay reads the suite anew, and a large one is not to be held twice.
	record, err := seal(draft)
	if err != nil {
		return Result{}, err
	}
	if inStore {
		store.WriteIndex(draft.Target, seen.index)
		store.Prune(draft.Target)
	}
	return Result{Record: record, Folder: draft.Target, InStore: inStore, Admission: seen.obstacles, Compiled: seen.compiled}, nil
}

// observed is what outlasts the stages, besides the draft.
type observed struct {
	// obstacles holds the findings that refused the suite.
	obstacles []finding.Finding
	// index is what a later --reuse last searches.
	index []byte
	// compiled becomes Result.Compiled.
	compiled watch.Compiled
}

// observe runs the stages, and stores in the draft all that they saw.
func observe(
	ctx context.Context, p *load.Project, split *split, subjects []observation.Subject, version string, draft *evidence.Draft,
) (observed, error) {
	stream, err := draft.Create(observation.EventsFile)
	if err != nil {
		return observed{}, err
	}
	earlier := reuse.Open(p)
	defer earlier.Close()

	r, err := stages(ctx, p, split, earlier, &runner.Journal{To: stream})
	defer r.binaries.Close() //nolint:staticcheck // A failed stage has a folder to remove too.
	if r.services != nil {
		defer r.services.Teardown(ctx) // This is for a panic before the teardown below.
	}
	interrupt, interrupted := errors.AsType[Interrupt](context.Cause(ctx))
	search := newCanarySearch(p, r.binaries.Scratch).Masking(r.masker(p))
	services := teardown(ctx, p, r.services, search)
	if errors.As(err, new(*fault.Error)) {
		return observed{}, errors.Join(err, stream.Close())
	}
	r.binaries.Deliver(p)

	o := r.observations(p, version)
	o.Subjects = subjects
	o.Services = services
	if interrupted {
		o.Signal = interrupt.Signal.String()
		err = nil
	}
	if err := errors.Join(err, stream.Close(), checkSubjects(p, subjects)); err != nil {
		return observed{}, err
	}
	obstacles := p.Obstacles(r.findings)
	compiled := compiledBeyondWalk(p, r.inspection, o.Scan)
	err = writeEvidence(p, &r, o, search, draft)
	return observed{obstacles: obstacles, index: reuse.Index(o), compiled: compiled}, err
}

// newCanarySearch gathers the canaries that are known by now.
func newCanarySearch(p *load.Project, scratch build.Scratch) *secrets.Search {
	return secrets.New(p.Profile.Canary, p.ProfileEnviron(), scratch.CanaryFile)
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
	if p.Flags.Rerun != "" {
		rerun, err := readRerun(p)
		if err != nil {
			return nil, nil, err
		}
		p = p.Rerunning(rerun)
	}
	split, err := readSplit(p)
	return p, split, err
}
