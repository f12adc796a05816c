package reuse

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/reuse/inputs"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Plan says of each selected package whether it is carried, and if not, why.
type Plan struct {
	project  *load.Project
	commit   string
	earlier  *Earlier
	contents *gotool.Contents
	checker  *inputs.Checker
	recorder *inputs.Recorder
	grounds  observation.Grounds
	entries  map[string]*entry
	// own holds the entries of this shard, once Take has named them.
	own []*entry
}

// An entry is the plan for one package.
type entry struct {
	pkg *gotool.Package
	observation.Ground
	// carried is nil for a package that runs.
	carried *result
	// before holds what it read in the earlier run, carried or not.
	before []inputs.Set
}

// Decide compares the tree with the earlier run, which may be nil. It goes only by what every shard sees alike.
func Decide(project *load.Project, scanned load.Tree, sources load.Declared, earlier *Earlier) *Plan {
	p := &Plan{
		project: project, commit: scanned.Commit(), earlier: earlier,
		contents: gotool.NewContents(scanned.Snapshot.Sums()), checker: inputs.NewChecker(project.Root),
		grounds: observation.Grounds{Unfit: unfit(project), Settings: settings(project, scanned.Toolchain)}, entries: map[string]*entry{},
	}
	results, problem := p.earlierResults()
	if problem != "" {
		project.Observer.Notef("--reuse %s: every package runs, because %s", project.Flags.Reuse, problem)
	}
	for _, pkg := range sources.Packages {
		declared := sources.Suite.Package(pkg.Dir)
		owed, _ := declared.Owed(project.Selection.Filter)
		e := &entry{pkg: pkg, Ground: observation.Ground{
			Dir: pkg.Dir, Selection: digest(append(owed, declared.SkipMethods())...), Tests: len(owed), RanBecause: problem,
		}}
		e.Key, e.Unfit = p.contents.Key(pkg)
		if results != nil {
			p.choose(e, results[pkg.Dir])
		}
		p.entries[pkg.Dir] = e
	}
	return p
}

func (p *Plan) earlierResults() (results map[string][]*result, problem string) {
	switch f := p.project.Flags; {
	case p.earlier == nil:
		return nil, ""
	case p.grounds.Unfit != "":
		return nil, p.grounds.Unfit
	case f.CoverPkg != "":
		return nil, "with --coverpkg no part of the profile is one package's own"
	}
	results, err := p.earlier.results(p.grounds.Settings, p.project.Flags.Cover)
	if err != nil {
		return nil, "that run cannot serve: " + err.Error()
	}
	return results, ""
}

func (p *Plan) choose(e *entry, candidates []*result) {
	e.RanBecause = "the earlier run has no result for it"
	for _, r := range candidates {
		for _, then := range r.grounds {
			e.before = append(e.before, then.Reads...)
		}
		if e.RanBecause = cmp.Or(e.Unfit, p.objection(e, r)); e.RanBecause == "" {
			e.carried = r
			return
		}
	}
}

// objection says why a result does not stand for the package, or returns "".
func (p *Plan) objection(e *entry, r *result) string {
	tests := 0
	for i, then := range r.grounds {
		switch {
		case then.Key != e.Key:
			return changedParts(p.contents.Parts(e.pkg), r.parts[i])
		case then.Unfit != "":
			return then.Unfit
		case then.Selection != e.Selection:
			return "other tests of it are selected"
		}
		for _, set := range then.Reads {
			if why := p.checker.Changed(fixturesOf(set), nil); why != "" {
				return why
			}
		}
		tests += then.Tests
	}
	if code := p.earlier.stopped[e.Dir]; code != "" {
		return fmt.Sprintf("it had the finding %s", code)
	}
	neverListed := len(e.pkg.TestFiles) > 0 && r.listing == nil
	neverRan := tests > 0 && len(r.executions) == 0
	if tests != e.Tests || neverListed || neverRan {
		return "the earlier run has only some of its tests"
	}
	return ""
}

// fixturesOf leaves of a set what cannot differ between the machines of one commit.
func fixturesOf(set inputs.Set) inputs.Set {
	fixtures := inputs.Set{Unseen: set.Unseen, Opened: maps.Clone(set.Opened), Salt: set.Salt}
	maps.DeleteFunc(fixtures.Opened, func(name, _ string) bool {
		return !fs.ValidPath(name) || inputs.Concealed(name) || !tree.IsFixture(name)
	})
	return fixtures
}

// shortDigest is how many digits of a part's digest are sealed.
const shortDigest = 12

func changedParts(now gotool.Parts, then map[string]string) string {
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if then[name] != shorten(now[name]) {
			changed = append(changed, name)
		}
	}
	if len(changed) == 0 {
		return "its binary is made of other packages"
	}
	return finding.Some(changed) + " changed"
}

func shorten(digest string) string { return digest[:min(len(digest), shortDigest)] }

// Carries reports whether the package is carried, as far as is known. A nil Plan carries none.
func (p *Plan) Carries(dir string) bool { return p != nil && p.entries[dir].carried != nil }

// Take makes the packages this run's own, checks on this machine all that they read, and returns those that must be built.
// It comes before any of the project's code runs.
func (p *Plan) Take(packages []*gotool.Package) []*gotool.Package {
	group := fault.NewGroup()
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, pkg := range packages {
		e := p.entries[pkg.Dir]
		p.own = append(p.own, e)
		if e.carried != nil {
			group.Go(func() error { p.confirm(e); return nil })
		}
	}
	_ = group.Wait() // None fails.
	cache := bincache.Dir(p.project.Environ)
	if p.project.Flags.NoCache {
		cache = ""
	}
	p.recorder = inputs.NewRecorder(p.project.Root, p.project.TestEnviron(p.commit), bincache.SourcesFolder(cache))
	for _, e := range p.own {
		for _, set := range e.before {
			if e.carried == nil {
				p.recorder.Foresee(set, e.pkg.Unit.TestEnviron(e.Dir))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(packages), func(pkg *gotool.Package) bool { return p.Carries(pkg.Dir) })
}

func (p *Plan) confirm(e *entry) {
	for _, then := range e.carried.grounds {
		e.Reads = append(e.Reads, then.Reads...)
	}
	for _, set := range e.Reads {
		if e.RanBecause = p.checker.Changed(set, e.pkg.Unit.TestEnviron(e.Dir)); e.RanBecause != "" {
			e.carried = nil
			e.Reads = nil
			return
		}
	}
}
