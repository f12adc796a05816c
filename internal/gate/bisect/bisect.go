// Package bisect finds the earlier tests that make a test fail. It links the test's binary once, and seals nothing.
package bisect

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// A Result says what makes a test fail.
type Result struct {
	// Package is the import path, and Test the top-level test that is or runs the one asked about.
	Package, Test string
	// Spoilers holds the tests after which it fails, in the order in which they run. If there are none, Why says why.
	Spoilers []string
	Why      string
	Flags    flags.Values
	// Obstacles holds what kept the binary from being built.
	Obstacles []finding.Finding
}

// Find takes a test's name or id, or a subtest's.
func Find(ctx context.Context, request load.Request, name string) (Result, error) {
	p, err := load.Open(ctx, request)
	if err != nil {
		return Result{}, err
	}
	if len(p.Profile.Services) > 0 {
		return Result{}, flags.Usagef("bisect starts no service: start those of profile %s yourself, and give its tags with -tags",
			p.Profile.Name)
	}
	in, err := gate.Inspect(ctx, p)
	if err != nil || in.Declared.Suite == nil {
		return Result{Obstacles: p.Obstacles(in.Findings)}, err
	}
	v, err := findVictim(p, in.Declared, name)
	if err != nil {
		return Result{}, err
	}

	binaries, err := build.Build(ctx, p, in.Declared.Suite, []*gotool.Package{v.pkg}, io.Discard)
	defer binaries.Close() //nolint:staticcheck // A failed build has a folder to remove too.
	if err != nil || len(binaries.Targets) == 0 {
		return Result{Obstacles: p.Obstacles(slices.Concat(in.Findings, binaries.Findings))}, err
	}

	t := &trials{ctx: ctx, victim: v, runner: build.NewRunner(p, binaries.Scratch.Cover), target: binaries.Targets[0], observer: p.Observer}
	t.session = runner.Session{Journal: &runner.Journal{To: io.Discard}, Watcher: p.Observer, Spool: binaries.Cache.Work}
	t.session.Hold = func() bool { return false }
	defer t.runner.EndStrays()
	if t.target.Converter, err = v.pkg.Unit.Converter(ctx, binaries.Cache.Work); err != nil {
		return Result{}, err
	}

	result := Result{Package: v.pkg.ImportPath, Test: v.top, Flags: p.Flags}
	result.Spoilers, result.Why, err = t.search()
	return result, err
}

// A victim is the test that is asked about.
type victim struct {
	pkg *gotool.Package
	// top is the top-level test, and ends holds how the name of the subtest can end, if it is one.
	top  string
	ends []string
}

// findVictim prefers the package in the working directory to others with a test of that name.
func findVictim(p *load.Project, declared load.Declared, name string) (victim, error) {
	var found []victim
	var known, ids []string
	for _, pkg := range declared.Packages {
		for _, file := range declared.Suite.Package(pkg.Dir).Files {
			for _, t := range file.Tests {
				known = append(known, t.Name)
				if v, named := victimOf(t, name); named && t.Owed() && !slices.Contains(ids, t.ID) {
					v.pkg = pkg
					found = append(found, v)
					ids = append(ids, t.ID)
				}
			}
		}
	}

	here := slices.IndexFunc(found, func(v victim) bool { return v.pkg.Folder() == p.Dir })
	switch {
	case len(found) == 0:
		return victim{}, flags.Usagef("no test %q runs with these flags%s", name, finding.Suggest(name, known))
	case len(found) > 1 && here < 0:
		return victim{}, flags.Usagef("%s could be %s: give one of those", name, finding.Some(ids))
	}
	return found[max(here, 0)], nil
}

func victimOf(t *inventory.Test, words string) (v victim, named bool) {
	subtest := ""
	for !inventory.Names(words, t.ID) {
		cut := strings.LastIndexByte(words, '/')
		if cut < 0 {
			return v, false
		}
		subtest = strings.ReplaceAll(words[cut:], " ", "_") + subtest
		words = words[:cut]
	}

	if len(t.Runners) == 0 {
		return victim{top: t.Name, ends: []string{"/" + t.Name + subtest}}, true
	}
	v.top = t.Runners[0]
	for _, own := range t.RunsAs() {
		v.ends = append(v.ends, "/"+events.CaseName(own)+subtest)
	}
	return v, true
}

// trials starts one binary again and again.
type trials struct {
	ctx context.Context //nolint:containedctx // It lasts for one search.
	victim
	runner   *runner.Runner
	target   runner.Target
	session  runner.Session
	observer load.Observer
	count    int
}

func (t *trials) search() (spoilers []string, why string, err error) {
	log, failed, err := t.runWhole()
	if err != nil || !failed {
		return nil, "it does not fail in its package; if it failed in a shuffled run, give that -shuffle", err
	}
	if failed, err := t.fails(nil); err != nil || failed {
		return nil, "it fails alone too", err
	}

	suspects := t.suspects(log)
	const byChance = "it does not fail every time after the same tests, so try -count"
	if len(suspects) == 0 {
		return nil, byChance, nil
	}
	if spoilers, err = fewest(suspects, t.fails); err != nil {
		return nil, "", err
	}

	// A test that fails by chance leads the search anywhere.
	const confirmations = 3
	for range confirmations {
		together, err := t.fails(spoilers)
		if err != nil || !together {
			return nil, byChance, err
		}
		if alone, err := t.fails(nil); err != nil || alone {
			return nil, byChance, err
		}
	}
	return spoilers, "", nil
}

// runWhole runs the package. If another test ends the binary first, it goes on with the tests that are left, as the gate does.
func (t *trials) runWhole() (*events.Log, bool, error) {
	log, failed, err := t.run(nil, "in its whole package")
	left := slices.Clone(t.target.Owed)
	for err == nil && !hadItsTurn(log, t.top) {
		before := len(left)
		left = slices.DeleteFunc(left, func(name string) bool { return hadItsTurn(log, name) })
		if len(left) == before {
			break
		}
		log, failed, err = t.run(left, "with the tests that are left")
	}
	return log, failed, err
}

func hadItsTurn(log *events.Log, name string) bool {
	return slices.ContainsFunc(log.Tests, func(test *events.Test) bool { return test.Name == name && !test.Waiting() })
}

// suspects returns the tests that can have run before the victim ended. A parallel test ends after all others have started.
func (t *trials) suspects(log *events.Log) (names []string) {
	seen := map[string]bool{t.top: true}
	for _, test := range log.Tests {
		if test.Name == t.top && !test.Parallel {
			break
		}
		if !seen[test.Name] {
			seen[test.Name] = true
			names = append(names, test.Name)
		}
	}
	return names
}

func (t *trials) fails(others []string) (bool, error) {
	company := "with " + finding.Count(len(others), "other test")
	if len(others) == 0 {
		company = "alone"
	}
	_, failed, err := t.run(append(slices.Clone(others), t.top), company)
	return failed, err
}

// run takes nil for the whole package. go shuffles the tests before it selects some, so those keep their order.
func (t *trials) run(only []string, company string) (*events.Log, bool, error) {
	if only == nil && !t.target.All {
		only = t.target.Owed
	}
	log, err := t.runner.Once(t.ctx, t.target, only, t.session)
	if err != nil {
		return nil, false, err
	}

	failed := false
	for _, root := range log.Tests {
		root.Walk(func(test *events.Test) {
			isVictim := slices.ContainsFunc(t.ends, func(end string) bool { return strings.HasSuffix("/"+test.Name, end) })
			wentWrong := test.End == events.Fail || test.End == "" && !test.Waiting()
			failed = failed || root.Name == t.top && isVictim && wentWrong
		})
	}

	t.count++
	outcome := "passes"
	if failed {
		outcome = "fails"
	} else if !hadItsTurn(log, t.top) {
		outcome = "is not reached"
	}
	t.observer.Notef("trial %d: it %s %s", t.count, outcome, company)
	return log, failed, nil
}
