package reuse

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/reuse/inputs"
	"github.com/canonrun/canonrun/internal/reuse/witness"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// ground is that of a package whose two tests passed.
func ground() observation.Ground {
	return observation.Ground{Dir: "a", Key: "key", Selection: "all", Tests: 2, Inputs: new(observation.Inputs)}
}

func TestWhenAResultIsCarried(t *testing.T) {
	const carried = observation.ReuseRule("")
	for _, c := range []struct {
		name  string
		alter func(*Plan, *entry, *result)
		want  observation.ReuseRule
	}{
		{"nothing changed", func(*Plan, *entry, *result) {}, carried},
		{"another key", func(_ *Plan, e *entry, _ *result) { e.Key = "other" }, observation.SameBinary},
		{"its key cannot cover it", func(_ *Plan, e *entry, _ *result) { e.keyGap = "it has C" }, observation.SameBinary},
		{"another selection", func(_ *Plan, e *entry, _ *result) { e.Selection = "some" }, observation.SameBinary},
		{"no log", func(_ *Plan, _ *entry, r *result) { r.grounds[0].Inputs = nil }, observation.SameReads},
		{"half a log", func(_ *Plan, _ *entry, r *result) { r.grounds[0].Inputs.Unknown = "it crashed" }, observation.SameReads},
		{"shards split it", func(_ *Plan, _ *entry, r *result) { r.grounds = append(r.grounds, ground()) }, observation.CleanPass},
		{"it was not listed", func(_ *Plan, _ *entry, r *result) { r.listing = nil }, observation.CleanPass},
		{"it failed", func(_ *Plan, _ *entry, r *result) { r.grounds[0].Unfit = "it had a failure" }, observation.CleanPass},
		{"a finding in it", func(_ *Plan, _ *entry, r *result) { r.barred = "it had the finding x" }, observation.CleanPass},
		{"a skip", func(_ *Plan, _ *entry, r *result) { r.grounds[0].Skips = 1 }, observation.CleanPass},
		{"a skip under -short", func(p *Plan, _ *entry, r *result) {
			r.grounds[0].Skips = 1
			p.project.Flags.Short = true
		}, carried},
		{"other files", func(_ *Plan, e *entry, _ *result) { e.Files = "other" }, observation.SameFiles},
		{"another environment", func(_ *Plan, _ *entry, r *result) { r.grounds[0].Inputs.Lister = "a" }, observation.SameEnvironment},
	} {
		p := &Plan{project: &load.Project{Manifest: new(manifest.Manifest)}, checker: inputs.NewChecker(t.TempDir(), nil)}
		e := &entry{pkg: &gotool.Package{Unit: new(gotool.Unit), TestFiles: []string{"a/a_test.go"}}, Ground: ground()}
		r := &result{
			from: &run{archive: new(archive)}, part: new(observation.Grounds),
			grounds: []observation.Ground{ground()}, listing: new(observation.Listing),
		}
		c.alter(p, e, r)

		if got := firstObjection(p.rules(), e, r); got.Rule != c.want {
			t.Errorf("%s: got %+v, want the rule %q", c.name, got, c.want)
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
		if got := changedParts(now, then, nil).Text; got != want {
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
		{executions{{Wavered: true}}, nil, "it had a failure"},
		{executions{{}, {Attempt: 1}}, nil, "it had a failure"},
		{executions{{Witness: witness.Log{Started: true}}}, nil, "it starts a process"},
		{executions{{Exit: proc.Exit{Survivors: []string{"sleep"}}}}, nil, "it starts a process"},
		{executions{{}}, []string{"sleep"}, "it starts a process"},
		{executions{{}, {}}, nil, notWhole},
		{nil, nil, "its binary ran no test"},
	} {
		if got := unclean(c.executions, true, c.strays); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestARunDuringWhichSourcesChangedKeepsNothing(t *testing.T) {
	for class, want := range map[tree.Class]bool{tree.GoSource: true, tree.BuildInput: true, tree.Fixture: false, tree.Other: false} {
		r := recording{Plan: &Plan{contents: gotool.NewContents(nil), snapshot: new(tree.Snapshot)}, observed: new(observation.Observations)}
		r.changes = []tree.Change{{Class: class}}
		if got := r.unsettled(); (got != "") != want {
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
