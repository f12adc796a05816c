package basetests

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/tree"
)

func TestDivide(t *testing.T) {
	base := tree.Commit{
		"a/a.go":         []byte("package a\n//go:embed page.html\nvar page string\nvar sql = \"schema\""),
		"a/a_test.go":    []byte(`package a; import ("m/check"; "m/sample"); var _ = f("..", "all", x) + "page.html" + "schema" + ".golden"`),
		"b/b.go":         []byte(`package b`),
		"b/b_test.go":    []byte("package b\n//go:embed in/*.txt\nvar in embed.FS"),
		"check/check.go": []byte(`package check; import "testing"`),
		"sample/s.go":    []byte(`package sample`),
		"lib/lib.go":     []byte(`package lib`),
		"e2e/e_test.go":  []byte(`package e2e; import "m/lib"`),
	}
	dirs := []string{"a", "b", "e2e"}
	for changed, want := range map[string][]string{
		"a/a_test.go":       {"a"},
		"b/new_test.go":     {"b"},
		"b/testdata/x":      {"b"},
		"b/in/x.txt":        {"b"},
		"a/out.golden":      {"a"},
		"all/x.json":        {"a"},
		"check/check.go":    {"a"},
		"sample/s.go":       {"a"},
		"lib/lib.go":        nil,
		"a/page.html":       nil,
		"a/schema/init.sql": nil,
		"README.md":         nil,
		"go.mod":            nil,
	} {
		all := []string{"a/a.go", changed}
		c, err := readCode(base, tree.Modules{{Dir: ".", Path: "m"}}, base, all)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, g := range c.divide(all, dirs) {
			got = slices.AppendSeq(got, maps.Keys(g.causes))
		}
		if !slices.Equal(got, want) {
			t.Errorf("with the code and %s changed, the tests of %q run, want %q", changed, got, want)
		}
		if groups := c.divide([]string{changed}, dirs); len(groups) > 0 {
			t.Errorf("with only %s changed, tests run: %v", changed, groups)
		}
	}
}

func TestAHelperIsJudgedByItsOwnTests(t *testing.T) {
	base := tree.Commit{
		"a/a_test.go":         []byte(`package a; import "m/check"`),
		"check/check.go":      []byte(`package check; import "testing"`),
		"check/check_test.go": []byte(`package check`),
	}
	changed := []string{"check/check.go", "check/check_test.go"}
	c, err := readCode(base, tree.Modules{{Dir: ".", Path: "m"}}, base, changed)
	if err != nil {
		t.Fatal(err)
	}
	groups := c.divide(changed, []string{"a", "check"})
	if len(groups) != 1 || !slices.Equal(groups[0].fromBase, changed[1:]) {
		t.Errorf("got %v, want one group that takes only the test from the base", groups)
	}
}

func TestCutOut(t *testing.T) {
	source := `package p

import ("a"; "b")

//go:embed gone
var gone string

func TestA() {
	old()
}
func TestB() {}
`
	output := "# p\np_test.go:3:14: \"b\" imported and not used\n./p_test.go:5:12: no matching files\n" +
		"p.go:1:1: TestA redeclared\n\tp_test.go:8:6: other declaration\np_test.go:9:2: undefined: old\n\tp_test.go:11:6: see also\n"
	rest, cuts := cutOut([]byte(source), complaints(output, func(file string) bool { return file == "p_test.go" }))
	if got, want := strings.Join(strings.Fields(string(rest)), " "), `package p import ("a"; ) func TestB() {}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(rest) != len(source) || len(cuts) != 3 {
		t.Errorf("%d of %d bytes are left after the cuts %v", len(rest), len(source), cuts)
	}
}

func TestOnlySteadyFailuresStand(t *testing.T) {
	ended := func(failed ...string) outcomes {
		o := outcomes{ends: map[string]events.Action{}}
		for _, name := range []string{"A", "A/new", "A/red", "B", "B/x", "C"} {
			o.ends[name] = events.Pass
			if slices.Contains(failed, name) {
				o.ends[name] = events.Fail
			}
		}
		return o
	}
	v := newVerdict(ended("A", "A/new", "A/red", "B", "B/x", "C"))
	v.sawOnBase(ended("A", "A/red"))
	v.sawOnBranch(ended("A", "A/new", "A/red", "B", "B/x"))
	got := slices.Concat(v.failedIn("A"), v.failedIn("B"), v.failedIn("C"))
	if diff := cmp.Diff([]string{"A/new", "B/x"}, got); diff != "" {
		t.Error(diff)
	}
	if v.doubt("C") == "" || v.doubt("NeverStarted") == "" {
		t.Error("a test that proves nothing counts as judged")
	}
}

func TestDroppedModulesComeBack(t *testing.T) {
	merged, folders := withDropped([]byte("module m\nrequire a.test/kept v1.2.0\n"),
		[]byte("module m\nrequire a.test/kept v1.0.0\nrequire a.test/old v1.0.0\nreplace a.test/old => ./old\n"))
	want := "module m require ( a.test/kept v1.2.0 a.test/old v1.0.0 ) replace a.test/old => ./old"
	if got := strings.Join(strings.Fields(string(merged)), " "); got != want || !slices.Equal(folders, []string{"./old"}) {
		t.Errorf("got %s with %q, want %s", got, folders, want)
	}

	vendored := withDroppedVendored([]byte("# kept v2\nkept\n"), []byte("# old v1\n## explicit\nold\n# kept v1\nkept\n"))
	if want := "# kept v2\nkept\n# old v1\n## explicit\nold\n"; string(vendored) != want {
		t.Errorf("got %q, want %q", vendored, want)
	}
}
