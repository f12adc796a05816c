package reuse

import (
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory/shard"
	"github.com/canonrun/canonrun/internal/reuse/inputs"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Plan says of each selected package whether it is carried, and if not, why.
type Plan struct {
	project  *load.Project
	commit   string
	earlier  *Earlier
	snapshot *tree.Snapshot
	// sums holds the SHA-256 of the files under the root.
	sums     map[string]string
	contents *gotool.Contents
	// checkout is nil if grounds.Unfit is set.
	checkout *inputs.Checkout
	checker  *inputs.Checker
	// changedFiles remembers what differs from each earlier run's checkout.
	changedFiles map[*observation.Grounds][]inputs.Change

	grounds observation.Grounds
	entries map[string]*entry
	// own holds the entries of this shard, and start the disk as it was then, once Take has named them.
	own   []*entry
	start *inputs.Start
}

// An entry is the plan for one package.
type entry struct {
	pkg *gotool.Package
	observation.Ground
	// keyGap says why the key does not cover all that the binary is made of.
	keyGap string
	// carried is nil for a package that runs.
	carried *result
}

func (e *entry) hasBinary() bool { return len(e.pkg.TestFiles) > 0 }

func (e *entry) environ() []string { return e.pkg.Unit.TestEnviron(e.Dir) }

// Decide compares the tree with the earlier run, which may be nil.
func Decide(ctx context.Context, project *load.Project, scanned load.Tree, sources load.Declared, earlier *Earlier) *Plan {
	sums := scanned.Snapshot.Sums()
	now := readSettings(project, scanned.Toolchain)
	p := &Plan{
		project: project, commit: scanned.Commit(), earlier: earlier, snapshot: scanned.Snapshot,
		sums: sums, contents: gotool.NewContents(sums), checker: inputs.NewChecker(project.Root, sums),
		changedFiles: map[*observation.Grounds][]inputs.Change{}, entries: map[string]*entry{},
		grounds: now.grounds(project),
	}
	p.readCheckout(ctx, scanned)
	problem := p.earlierProblem(now)
	if problem != "" && !project.Flags.Desk {
		project.Observer.Notef("--reuse %s: every package runs, because %s", project.Flags.Reuse, problem)
	}

	for _, pkg := range sources.Packages {
		e := p.newEntry(pkg, sources)
		p.entries[pkg.Dir] = e
		if problem != "" {
			e.reject(object(observation.NoResult, problem))
		} else if earlier != nil {
			p.choose(e)
		}
	}
	return p
}

func (p *Plan) readCheckout(ctx context.Context, scanned load.Tree) {
	if p.grounds.Unfit != "" {
		return
	}
	var err error
	if p.checkout, err = inputs.ReadCheckout(ctx, scanned.Snapshot, p.project.Manifest.Reuse.IgnorePaths); err != nil {
		p.grounds.Unfit = "the checkout cannot be read: " + err.Error()
	}
}

// earlierProblem says why --reuse carries nothing at all, or returns "".
func (p *Plan) earlierProblem(now settings) string {
	switch {
	case p.earlier == nil:
		return ""
	case p.grounds.Unfit != "":
		return p.grounds.Unfit
	case p.project.Flags.CoverPkg != "":
		return "with --coverpkg no part of the profile is one package's own"
	}
	if err := p.earlier.narrow(now); err != nil {
		return err.Error()
	}
	return ""
}

func (p *Plan) newEntry(pkg *gotool.Package, sources load.Declared) *entry {
	declared := sources.Suite.Package(pkg.Dir)
	owed, _ := declared.Owed(p.project.Selection.Filter)
	e := &entry{pkg: pkg}
	e.Ground = observation.Ground{Dir: pkg.Dir, Selection: digest(append(owed, declared.SkipMethods())...), Tests: len(owed)}
	e.Key, e.keyGap = p.contents.Key(pkg)
	if p.checkout != nil && e.hasBinary() {
		e.Files = p.checkout.Digest(pkg.Dir)
	}
	return e
}

// choose carries the first result to which no rule objects. If there is none, the reason is the objection to the first.
func (p *Plan) choose(e *entry) {
	var first *result
	reason := object(observation.NoResult, "it has no earlier result")
	for r := range p.earlier.candidates(e.Ground) {
		p.checker.Preview(r.ground().Inputs, e.environ())
		o := firstObjection(p.rules(), e, r)
		if o == (objection{}) {
			e.carry(r)
			return
		}
		if first == nil {
			first = r
			reason = o
		}
	}
	e.reject(p.describe(reason, e, first))
}

// carry takes over the result's grounds too, so that the new run can be reused in turn.
func (e *entry) carry(r *result) {
	e.carried = r
	e.Inputs = r.ground().Inputs
	e.Skips = r.ground().Skips
}

func (e *entry) reject(o objection) {
	e.carried = nil
	e.Inputs = nil
	e.Skips = 0
	e.RanBecause = o.text
	e.Cause = o.Cause
}

// Carries reports whether the package is carried, as far as is known. A nil Plan carries none.
func (p *Plan) Carries(dir string) bool { return p != nil && p.entries[dir].carried != nil }

// Take makes the packages this run's own, and returns those that must be built. shards is nil in a run that is no shard.
// Take comes before any of the project's code runs.
func (p *Plan) Take(packages []*gotool.Package, shards shard.Plan) []*gotool.Package {
	for _, pkg := range packages {
		e := p.entries[pkg.Dir]
		p.own = append(p.own, e)
		if e.carried != nil && shards.Splits(pkg.Dir) { // A result is carried whole, and the other shards have some of its tests.
			e.reject(object(observation.CleanPass, "several shards share its tests"))
		}
	}
	p.start = inputs.NewStart(p.project.Root, p.project.TestEnviron(p.commit))
	return slices.DeleteFunc(slices.Clone(packages), func(pkg *gotool.Package) bool { return p.Carries(pkg.Dir) })
}

// Broken is told of a package that did not build, in a run that goes on without it.
func (p *Plan) Broken(dir string) { p.entries[dir].Unfit = "it did not build" }
