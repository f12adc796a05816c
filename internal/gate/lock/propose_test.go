package lock

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// suiteOf has a test in each file. A file's constraint follows its path, and keeps the default profile from running it.
func suiteOf(files ...string) *inventory.Suite {
	p := &inventory.Package{Module: &tree.Module{Go: "1.26"}}
	for _, file := range files {
		name, constraint, _ := strings.Cut(file, " ")
		test := &inventory.Test{File: name}
		if constraint != "" {
			test.LeftOut = &inventory.LeftOut{Outcome: inventory.Excluded}
		}
		p.Files = append(p.Files, &inventory.File{Path: name, Constraint: constraint, Tests: []*inventory.Test{test}})
	}
	return &inventory.Suite{Packages: []*inventory.Package{p}}
}

func TestRoles(t *testing.T) {
	for files, want := range map[string]string{
		"":                                    "",
		"a_test.go":                           "unit[**]",
		"e2e/a_test.go":                       "e2e[**]",
		"a_test.go test/e2e/deep/a_test.go":   "e2e[test/e2e/**]unit[**]",
		"a_test.go db_integration_test.go":    "integration[**/*integration_test.go]unit[**]",
		"a_test.go e2e2/a_test.go":            "unit[**]",
		"a_test.go [id]/smoke/a_test.go":      "smoke[?id?/smoke/**]unit[**]",
		"a_e2e_test.go smoke/b_e2e_test.go":   "e2e[**]",
		"e2e/a_test.go integration/a_test.go": "e2e[e2e/**]integration[**]",
	} {
		got := ""
		for _, role := range proposeRoles(suiteOf(strings.Fields(files)...)) {
			got += fmt.Sprint(role.Name, role.Paths)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", files, got, want)
		}
	}
}

func TestProfiles(t *testing.T) {
	usual := manifest.Profile{}.TestedPlatforms()
	// Each profile is written as its name, its tags, and its platforms beside the usual ones.
	for files, want := range map[string]string{
		"a_test.go":                           "",
		"a_test.go;b_test.go db":              "db[db] []",
		"a_test.go;b_test.go db;c_test.go db": "db[db] []",
		"a_test.go;b_test.go db && slow":      "db-slow[db slow] []",
		"a_test.go;b_test.go slow || db":      "db[db] []",
		"a_test.go;b_test.go default":         "default-tag[default] []",
		"a_test.go;b_test.go freebsd":         "default[] [freebsd/amd64]",
		"a_test.go;b_test.go linxu":           "",
		"a_test.go;b_test.go ignore":          "",
		"a_test.go db;b_test.go unit":         "default[unit] []db[db] []",
	} {
		got := ""
		for _, p := range proposeProfiles(suiteOf(strings.Split(files, ";")...), 26) {
			got += fmt.Sprint(p.Name, p.Tags, slices.DeleteFunc(p.Platforms, func(name string) bool { return slices.Contains(usual, name) }))
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", files, got, want)
		}
	}
}

func TestProfilesMeetWhatTheRepositoryHandsToGo(t *testing.T) {
	suite := suiteOf("a_test.go", "b_test.go db || slow", "c_test.go goexperiment.next", "d_test.go slow && js")
	for i, need := range []inventory.Need{{Tags: "slow"}, {Experiments: "next"}, {Tags: "slow", Platform: "js/wasm"}} {
		suite.Packages[0].Files[i+1].Need = &need
	}
	proposal := &manifest.Manifest{Roles: proposeRoles(suite), Profiles: proposeProfiles(suite, 26)}
	m, problems := manifest.Parse(renderManifest(proposal, nil), nil)
	if m == nil {
		t.Fatal(problems)
	}
	var got []string
	for _, p := range m.Profiles {
		got = append(got, fmt.Sprint(p.Name, p.Tags, p.Environ(), slices.Contains(p.Platforms, "js/wasm")))
	}
	if slices.Sort(got); !slices.Equal(got, []string{"next-experiment[] [GOEXPERIMENT=next] false", "slow[slow] [] true"}) {
		t.Errorf("got %q", got)
	}
}

func TestWaiversNameTestsOrElseFiles(t *testing.T) {
	duplicate := admission.DuplicateTest.New("").At("a_test.go", 1)
	unreachable := admission.UnreachableTest.New("").At("b_test.go", 1)
	var many []finding.Finding
	for i := range mostTests + 1 {
		many = append(many, duplicate.About(fmt.Sprint("m.Test", i)))
	}
	for _, c := range []struct {
		findings []finding.Finding
		want     string
	}{
		{nil, ""},
		{[]finding.Finding{duplicate.About("m.TestA"), duplicate.About("m.TestA")}, "duplicate-test[m.TestA] []"},
		{[]finding.Finding{duplicate.About("m.TestA"), duplicate}, "duplicate-test[] [a_test.go]"},
		{many, "duplicate-test[] [a_test.go]"},
		{[]finding.Finding{unreachable.About("m.TestB")}, "unreachable-test[] [b_test.go]"},
	} {
		got := ""
		for _, w := range proposeWaivers(c.findings, finding.Rules{admission.DuplicateTest, admission.UnreachableTest}) {
			got += fmt.Sprint(w.Rule, w.Tests, w.Paths)
		}
		if got != c.want {
			t.Errorf("%d findings: got %s, want %s", len(c.findings), got, c.want)
		}
	}
}
