package reuse

import (
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// ground is that of a package whose two tests passed.
func ground() observation.Ground {
	return observation.Ground{Dir: "a", Key: "key", Selection: "all", Tests: 2}
}

func TestWhenAResultIsCarried(t *testing.T) {
	const partial = "the earlier run has only some of its tests"
	for _, c := range []struct {
		name  string
		alter func(*Plan, *entry, *result)
		want  string
	}{
		{"nothing changed", func(*Plan, *entry, *result) {}, ""},
		{"two shards ran it between them", func(_ *Plan, _ *entry, r *result) {
			r.grounds[0].Tests = 1
			r.grounds = append(r.grounds, r.grounds[0])
		}, ""},
		{"a shard is missing", func(_ *Plan, _ *entry, r *result) { r.grounds[0].Tests = 1 }, partial},
		{"it was not listed", func(_ *Plan, _ *entry, r *result) { r.listing = nil }, partial},
		{"it was not run", func(_ *Plan, _ *entry, r *result) { r.executions = nil }, partial},
		{"it failed", func(_ *Plan, _ *entry, r *result) { r.grounds[0].Unfit = "it had a failure" }, "it had a failure"},
		{"its key cannot cover it", func(_ *Plan, e *entry, _ *result) { e.Unfit = "it has C" }, "it has C"},
		{"another selection", func(_ *Plan, e *entry, _ *result) { e.Selection = "some" }, "other tests of it are selected"},
		{"a finding in it", func(_ *Plan, _ *entry, r *result) { r.barred = "it had the finding x" }, "it had the finding x"},
	} {
		p := &Plan{}
		e := &entry{pkg: &gotool.Package{TestFiles: []string{"a/a_test.go"}}, Ground: ground()}
		r := &result{grounds: []observation.Ground{ground()}, listing: new(observation.Listing), executions: make([]observation.Execution, 1)}
		c.alter(p, e, r)

		p.choose(e, slices.Values([]*result{r}))
		if e.RanBecause != c.want || (e.carried != nil) != (c.want == "") {
			t.Errorf("%s: carried: %t, because %q; want %q", c.name, e.carried != nil, e.RanBecause, c.want)
		}
	}
}

func TestAChangedKeyNamesItsCause(t *testing.T) {
	long := strings.Repeat("1", 64)
	then := map[string]string{"a.go": shorten(long)}
	for want, now := range map[string]gotool.Parts{
		"a.go changed":                         {"a.go": "2"},
		"new.go changed":                       {"a.go": long, "new.go": "2"},
		"its binary is made of other packages": {"a.go": long},
	} {
		if got := changedParts(now, then); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyACleanPassIsKeptForLater(t *testing.T) {
	type executions = []observation.Execution
	for _, c := range []struct {
		executions executions
		strays     []string
		want       string
	}{
		{executions{{}}, nil, ""},
		{executions{{Troubled: true}}, nil, "it had a failure"},
		{executions{{}, {Attempt: 1}}, nil, "it had a failure"},
		{executions{{Exit: proc.Exit{Survivors: []string{"sleep"}}}}, nil, "it left a process running"},
		{executions{{}}, []string{"sleep"}, "it left a process running"},
		{nil, nil, "its binary was never started"},
	} {
		run := &observation.Observations{Strays: map[string][]string{"a": c.strays}}
		if got := trouble(&entry{Ground: ground()}, c.executions, run); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestARunDuringWhichFilesChangedKeepsNothing(t *testing.T) {
	p := &Plan{contents: gotool.NewContents(nil)}
	for class, want := range map[tree.Class]bool{tree.GoSource: true, tree.Fixture: true, tree.Tracked: true, tree.Other: false} {
		run := &observation.Observations{Rescans: observation.Rescans{AfterRun: []tree.Change{{Class: class}}}}
		if got := p.unsettled(run); (got != "") != want {
			t.Errorf("%s: got %q", class, got)
		}
	}
}

func TestOnlyTheCarriedPackagesKeepTheirCoverage(t *testing.T) {
	const kept = "mode: set\nm/a/a.go:1.1,2.2 1 1\n"
	if got := coverageOf([]byte(kept+"m/a/b/b.go:1.1,2.2 1 1\n"), map[string]bool{"m/a": true}); string(got) != kept {
		t.Errorf("got %q", got)
	}
}
