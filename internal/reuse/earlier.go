// Package reuse decides, with nothing compiled, which packages keep the results of an earlier run, and records
// the grounds on which a later run can decide the same.
package reuse

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/traceability"
)

// An Earlier is the run that --reuse names. It is read in the background, and is nil without that flag.
type Earlier struct {
	done chan struct{}
	// err says why nothing can be carried from it.
	err     error
	groups  []observation.Group
	archive *archive
	// These stay open, since another run may prune the store meanwhile.
	sealed   *evidence.Sealed
	events   fs.File
	coverage []byte
}

// Open starts to read the run, which this very release must have made.
func Open(p *load.Project, version string) *Earlier {
	if p.Flags.Reuse == "" {
		return nil
	}
	e := &Earlier{done: make(chan struct{})}
	go func() {
		defer close(e.done)
		defer fault.Recover(&e.err)
		e.err = e.read(p, version)
	}()
	return e
}

// Close releases the run's files.
func (e *Earlier) Close() {
	if e == nil {
		return
	}
	<-e.done
	if e.events != nil {
		_ = e.events.Close() // It was only read.
	}
	if e.sealed != nil {
		_ = e.sealed.Close()
	}
}

func (e *Earlier) read(p *load.Project, version string) error {
	sealed, err := openIntact(p.Flags.Reuse, p.Dir, p.Environ)
	if err != nil {
		return err
	}
	e.sealed = sealed
	observed, err := traceability.ReadObservations(sealed)
	if err != nil {
		return err
	}
	e.groups = groupsOf(observed)
	for _, g := range e.groups {
		if !g.Valid() {
			return errors.New("it has a group without valid parts")
		}
		for _, part := range g.Parts {
			if part.Canonrun != version || part.Grounds == nil {
				return fmt.Errorf("another release made it (%s)", part.Canonrun)
			}
		}
	}
	if p.Flags.Cover && sealed.Sum(observation.CoverageFile) != "" {
		if e.coverage, err = sealed.ReadFile(observation.CoverageFile); err != nil {
			return err
		}
	}
	if e.events, err = sealed.Open(observation.EventsFile); err != nil {
		return err
	}
	e.archive, err = readArchive(sealed)
	return err
}

// openIntact checks every checksum, although only a few of the files are read.
func openIntact(run, dir string, environ []string) (*evidence.Sealed, error) {
	folder, err := verify.Locate(run, dir, environ)
	if err != nil {
		return nil, err
	}
	sealed, err := verify.Open(folder)
	if err != nil {
		return nil, err
	}
	if problems := sealed.Damaged(func(string) bool { return true }); len(problems) > 0 {
		return nil, errors.Join(fmt.Errorf("it is not as it was sealed: %s", finding.Some(problems)), sealed.Close())
	}
	return sealed, nil
}

// groupsOf takes a run that is no merge as one group of one part.
func groupsOf(observed *observation.Observations) []observation.Group {
	if observed.Merge != nil {
		return observed.Merge.Groups
	}
	return []observation.Group{{Parts: []observation.Observations{*observed}}}
}

// A result is all that one group of the earlier run holds of one package.
type result struct {
	grounds []observation.Ground
	// run holds the grounds of the run that they come from, and archive what else was sealed with it.
	run        *observation.Grounds
	archive    *archive
	listing    *observation.Listing
	executions []observation.Execution
}

// ground is the only one, unless shards split the package.
func (r *result) ground() observation.Ground { return r.grounds[0] }

// results returns, by folder, those of each group that had these settings. An error says why there is none.
func (e *Earlier) results(settings map[string]string, cover bool) (map[string][]*result, error) {
	<-e.done
	fault.PassOn(e.err)
	if e.err != nil {
		return nil, e.err
	}
	if cover && len(e.groups) > 1 {
		return nil, errors.New("its coverage is the sum of several runs")
	}
	all := map[string][]*result{}
	problem := errors.New("it holds no result")
	for _, g := range e.groups {
		own := map[string]*result{}
		for _, part := range g.Parts {
			if part.Grounds.Unfit != "" {
				problem = errors.New(part.Grounds.Unfit)
			} else if other := differing(settings, part.Grounds.Settings); len(other) > 0 {
				problem = errors.New("it had other settings: " + strings.Join(other, ", "))
			} else {
				addResults(own, part)
			}
		}
		for dir, r := range own {
			r.archive = e.archive
			all[dir] = append(all[dir], r)
		}
	}
	if len(all) == 0 {
		return nil, problem
	}
	return all, nil
}

func addResults(results map[string]*result, part observation.Observations) {
	here := map[string]*result{}
	for _, ground := range part.Grounds.Packages {
		if results[ground.Dir] == nil {
			results[ground.Dir] = new(result)
		}
		r := results[ground.Dir]
		r.grounds = append(r.grounds, ground)
		r.run = part.Grounds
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
