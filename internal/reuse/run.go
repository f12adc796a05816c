package reuse

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/traceability"
)

// A run is one earlier run, opened.
type run struct {
	// err says why nothing can be carried from it.
	err     error
	groups  []observation.Group
	archive *archive
	// byDir is nil until results has filled it.
	byDir map[string][]*result
	// These stay open, since another run may prune the store meanwhile.
	sealed   *evidence.Sealed
	events   fs.File
	coverage []byte
}

// isUsed reports whether reuse reads a file of a run.
func isUsed(name string) bool {
	used := []string{observation.ObservationsFile, observation.EventsFile, observation.CoverageFile, traceability.RunFile}
	return slices.Contains(used, name)
}

// openRun reads a run, unless one of the checked files is not as it was sealed.
func openRun(folder string, cover bool, checked func(name string) bool) *run {
	r := new(run)
	if r.sealed, r.err = openIntact(folder, checked); r.err == nil {
		r.err = r.read(cover)
	}
	return r
}

func (r *run) close() {
	if r == nil {
		return
	}
	if r.events != nil {
		_ = r.events.Close() // It was only read.
	}
	if r.sealed != nil {
		_ = r.sealed.Close()
	}
}

func (r *run) read(cover bool) error {
	observed, err := traceability.ReadObservations(r.sealed)
	if err != nil {
		return err
	}
	r.groups = groupsOf(observed)
	if slices.ContainsFunc(r.groups, func(g observation.Group) bool { return !g.Valid() }) {
		return errors.New("it has a group without valid parts")
	}

	if cover && len(r.groups) > 1 {
		return errors.New("its coverage is the sum of several runs")
	}
	if cover && r.sealed.Sum(observation.CoverageFile) != "" {
		if r.coverage, err = r.sealed.ReadFile(observation.CoverageFile); err != nil {
			return err
		}
	}
	if r.events, err = r.sealed.Open(observation.EventsFile); err != nil {
		return err
	}
	r.archive, err = readArchive(r.sealed)
	return err
}

func openIntact(folder string, checked func(name string) bool) (*evidence.Sealed, error) {
	sealed, err := verify.Open(folder)
	if err != nil {
		return nil, err
	}
	if problems := sealed.Damaged(checked); len(problems) > 0 {
		return nil, errors.Join(fmt.Errorf("it is not as it was sealed: %s", finding.Some(problems)), sealed.Close())
	}
	return sealed, nil
}

// readObservations reads and checks no other file of the run.
func readObservations(folder string) (*observation.Observations, error) {
	sealed, err := openIntact(folder, func(name string) bool { return name == observation.ObservationsFile })
	if err != nil {
		return nil, err
	}
	defer sealed.Close()
	return traceability.ReadObservations(sealed)
}

// groupsOf takes a run that is no merge as one group of one part.
func groupsOf(observed *observation.Observations) []observation.Group {
	if observed.Merge != nil {
		return observed.Merge.Groups
	}
	return []observation.Group{{Parts: []observation.Observations{*observed}}}
}

// A result is all that one group of an earlier run holds of one package.
type result struct {
	// from has its events and coverage.
	from *run
	// barred says why it is not carried even if nothing has changed.
	barred  string
	grounds []observation.Ground
	// part holds the grounds of the whole run, or shard, that made it.
	part       *observation.Grounds
	listing    *observation.Listing
	executions []observation.Execution
}

// ground is the only one, unless shards split the package.
func (r *result) ground() observation.Ground { return r.grounds[0] }

// predates reports whether some of its tests may have run by that time.
func (r *result) predates(t time.Time) bool {
	return slices.ContainsFunc(r.executions, func(x observation.Execution) bool { return !x.Origin.StartedAt.After(t) })
}

// endsSearch reports whether the result speaks against older ones of the same binary.
func (r *result) endsSearch() bool {
	return r.barred != "" || slices.ContainsFunc(r.grounds, func(g observation.Ground) bool { return g.Unfit != "" })
}

// results returns, by folder, those of each group that this build made with these settings, which are the same in every call.
// An error says why there is none.
func (r *run) results(now settings) (map[string][]*result, error) {
	if r.err != nil || r.byDir != nil {
		return r.byDir, r.err
	}
	r.byDir = map[string][]*result{}
	problem := errors.New("it holds no result")
	for _, g := range r.groups {
		own := map[string]*result{}
		for _, part := range g.Parts {
			if err := misfit(part, now); err != nil {
				problem = err
			} else {
				addResults(own, part)
			}
		}
		for dir, found := range own {
			found.from = r
			if code := r.archive.stops[dir]; code != "" {
				found.barred = fmt.Sprintf("it had the finding %s", code)
			}
			r.byDir[dir] = append(r.byDir[dir], found)
		}
	}
	if len(r.byDir) == 0 {
		r.err = problem
	}
	return r.byDir, r.err
}

// misfit says why nothing is carried from a part, or returns nil.
func misfit(part observation.Observations, now settings) error {
	then := part.Grounds
	if then != nil && then.Unfit != "" {
		return errors.New(then.Unfit)
	}
	if then == nil || then.Build != bincache.ThisBuild() {
		return fmt.Errorf("another build of canonrun made it (%s)", part.Canonrun)
	}
	if other := differing(now.salted(then.Salt).Settings, then.Settings); len(other) > 0 {
		return errors.New("it had other settings: " + strings.Join(other, ", "))
	}
	return nil
}

func addResults(results map[string]*result, part observation.Observations) {
	here := map[string]*result{}
	for _, ground := range part.Grounds.Packages {
		if results[ground.Dir] == nil {
			results[ground.Dir] = new(result)
		}
		r := results[ground.Dir]
		r.grounds = append(r.grounds, ground)
		r.part = part.Grounds
		here[ground.Dir] = r
	}
	for i, listing := range part.Listings {
		if r := here[listing.Dir]; r != nil {
			r.listing = &part.Listings[i]
		}
	}
	for _, x := range part.Executions {
		if x.ReusedFrom == "" {
			x.ReusedFrom = part.RunID
			x.Origin = observation.Origin{Commit: part.Commit, StartedAt: part.StartedAt}
		}
		if r := here[x.Dir]; r != nil {
			r.executions = append(r.executions, x)
		}
	}
}

// differing returns the sorted names that have another value, or none, in one of the maps.
func differing(a, b map[string]string) []string {
	names := slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return a[name] == b[name] })
}
