package manifest_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

var rule = finding.Rule{Code: "some-rule", Severity: finding.Error}

// withWaivers gives each waiver the rule and its position, from 1, as its line. In UTC the day is 2030-01-02.
func withWaivers(waivers ...manifest.Waiver) *manifest.Policy {
	for i := range waivers {
		waivers[i].Rule, waivers[i].Line = rule.Code, i+1
	}
	now := time.Date(2030, 1, 3, 1, 0, 0, 0, time.FixedZone("east", 5*3600))
	return manifest.NewPolicy(&manifest.Manifest{Waivers: waivers}, "default", now)
}

func tests(patterns ...string) manifest.Waiver { return manifest.Waiver{Tests: patterns} }
func paths(patterns ...string) manifest.Waiver { return manifest.Waiver{Paths: patterns} }

func TestSeverityIsTheProfilesThenTheRolesThenTheProjects(t *testing.T) {
	m := &manifest.Manifest{
		Rules:    manifest.Rules{rule.Code: finding.Warn},
		Roles:    []manifest.Role{{Name: "e2e", Paths: manifest.Globs{"e2e", "*.toml"}, Rules: manifest.Rules{rule.Code: finding.Off}}},
		Profiles: []manifest.Profile{{Name: "strict", Rules: manifest.Rules{rule.Code: finding.Error}}},
	}
	for _, c := range []struct {
		profile, file string
		firm          bool
		want          []finding.Severity
	}{
		{"default", "a_test.go", false, []finding.Severity{finding.Warn}},
		{"default", "e2e/a_test.go", false, nil},
		{"default", manifest.FileName, false, []finding.Severity{finding.Warn}},
		{"strict", "e2e/a_test.go", false, []finding.Severity{finding.Error}},
		{"default", "e2e/a_test.go", true, []finding.Severity{finding.Error}},
	} {
		f := rule.New("").At(c.file, 1)
		f.Firm = c.firm
		var got []finding.Severity
		for _, kept := range manifest.NewPolicy(m, c.profile, time.Time{}).Apply([]finding.Finding{f}) {
			got = append(got, kept.Severity)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestWhatAWaiverExcuses(t *testing.T) {
	one := rule.New("").At("a/b/x_test.go", 1).About("m/a.TestA/sub")
	several := rule.New("")
	several.Subjects = []string{"m.TestA", "m.TestB"}
	for _, c := range []struct {
		name    string
		finding finding.Finding
		stops   bool
		waivers []manifest.Waiver
	}{
		{"no waiver", one, true, nil},
		{"general", one, false, []manifest.Waiver{{}}},
		{"firm", one.Firmly(), true, []manifest.Waiver{{}}},
		{"another code", finding.Finding{Code: "other", Severity: finding.Error}, true, []manifest.Waiver{{}}},
		{"last day", one, false, []manifest.Waiver{{Expires: "2030-01-02"}}},
		{"expired", one, true, []manifest.Waiver{{Expires: "2030-01-01"}}},
		{"parent test", one, false, []manifest.Waiver{tests("m/a.TestA")}},
		{"near misses", one, true, []manifest.Waiver{tests("m/a.Test", "m", "m/a.TestA/sub/deeper"), paths("a/b/x", "b")}},
		{"all subjects", several, false, []manifest.Waiver{tests("m.TestA", "m.TestB")}},
		{"subjects apart", several, true, []manifest.Waiver{tests("m.TestA"), tests("m.TestB")}},
	} {
		if got := withWaivers(c.waivers...).Stops(c.finding); got != c.stops {
			t.Errorf("%s: stops is %t", c.name, got)
		}
	}
}

func TestTheFirstWaiverGivesTheReason(t *testing.T) {
	p := withWaivers(manifest.Waiver{Paths: manifest.Globs{"a"}, Reason: "first", Owner: "team"}, manifest.Waiver{Reason: "second"})
	got := p.Apply([]finding.Finding{rule.New("").At("a/x_test.go", 1)})[0].Waiver
	if got == nil || *got != (finding.Waiver{Reason: "first", Owner: "team"}) {
		t.Errorf("got %+v", got)
	}
}

// The policy looks waivers up in an index, which must find all that a plain match does.
func TestIndexAgreesWithMatching(t *testing.T) {
	waivers := []manifest.Waiver{
		tests("*"), tests("m/a.*"), tests("*.TestA"), tests("*/sub"), tests("m/*.Test*B"), tests("m/a.TestA/sub"), tests("m/a.TestA/*"),
		paths("**"), paths("a"), paths("**/b"), paths("**/x_test.go"), paths("a/**/x_test.go"), paths("{a,c}/b"), paths("?/[xy]_test.go"),
		tests("*TestA*"), tests("m*a.*/su*"), paths("**/b/**"), paths("*/b/*.go"), paths("**/x_*"),
	}
	for _, w := range waivers {
		p := withWaivers(w)
		for _, id := range []string{"m.TestA", "m/a.TestA", "m/a.TestAB", "m/a.TestA/sub", "m/a.TestA/sub/x", "m/a/b.TestB"} {
			for _, file := range []string{"x_test.go", "a/x_test.go", "a/b/x_test.go", "c/b/y_test.go", "ab/z_test.go"} {
				if stops := p.Stops(rule.New("").At(file, 1).About(id)); stops == (w.NamesTest(id) || w.Paths.Match(file)) {
					t.Errorf("%q %q on %s in %s: stops is %t", w.Tests, w.Paths, id, file, stops)
				}
			}
		}
	}
}

func TestReaching(t *testing.T) {
	expired := manifest.Waiver{Expires: "2020-01-01"}
	p := withWaivers(manifest.Waiver{}, tests("m.TestA/sub"), tests("m.TestB"), paths("a"), paths("b"), expired)
	var lines []int
	for w := range p.Reaching(maps.All(map[string]string{"m.TestA": "a/x_test.go"})) {
		lines = append(lines, w.Line)
	}
	if slices.Sort(lines); !slices.Equal(lines, []int{1, 2, 4}) {
		t.Errorf("got the waivers at lines %v", lines)
	}
}

func TestStaleWaivers(t *testing.T) {
	p := withWaivers(tests("m.TestA"), tests("m.*"), tests("m.TestGone"), manifest.Waiver{Expires: "2030-01-01"}, tests("m.TestNotRun"))
	found := []finding.Finding{rule.New("").About("m.TestA")}
	could := func(w *manifest.Waiver, _ finding.Rule) bool {
		return !w.NamesTest("m.TestNotRun") || w.NamesTest("m.TestA")
	}
	var got []string
	for _, f := range slices.Concat(p.Unused(found, finding.Rules{rule}, could), p.Expired(), p.Unused(nil, nil, could)) {
		got = append(got, string(f.Code)+" "+f.Position())
	}
	if want := []string{"stale-waiver canonrun.toml:3:1", "stale-waiver canonrun.toml:4:1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
