package admission_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// expect compares findings with their codes and positions, set apart by commas. A ! marks one that nothing can excuse.
func expect(t *testing.T, found []finding.Finding, want string) {
	t.Helper()
	var all []string
	for _, f := range found {
		all = append(all, strings.TrimSpace(string(f.Code)+map[bool]string{true: "!"}[f.Firm]+" "+f.Position()))
	}
	if got := strings.Join(all, ", "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// file returns a healthy test file whose tests stand at lines 10, 20 and so on.
func file(path string, names ...string) *inventory.File {
	f := &inventory.File{Path: path, Role: "unit", Built: true, Worlds: make([]inventory.World, 1)}
	for i, name := range names {
		f.Tests = append(f.Tests, &inventory.Test{
			ID: "m/p." + name, Name: name, Kind: inventory.KindTest, Role: f.Role, File: path, Line: 10 * (i + 1), Listed: true,
			Covers: []string{"REQ-1"},
		})
	}
	return f
}

func pkg(files ...*inventory.File) *inventory.Package {
	return &inventory.Package{Dir: "p", ImportPath: "m/p", Files: files}
}

func TestPackage(t *testing.T) {
	type File = inventory.File
	for name, c := range map[string]struct {
		change func(a, b *File)
		want   string
	}{
		"healthy": {func(_, _ *File) {}, ""},
		"syntax":  {func(a, _ *File) { a.Syntax = &inventory.SyntaxError{Line: 3, Column: 7} }, "parse-error a_test.go:3:7"},
		"empty": {func(a, _ *File) {
			a.Tests = nil
			a.Empty = true
		}, "empty-test-file a_test.go:1:1"},
		"only helpers":  {func(a, _ *File) { a.Tests = nil }, "empty-test-file a_test.go:1:1"},
		"support file":  {func(_, b *File) { b.Tests = nil }, ""},
		"no role":       {func(a, _ *File) { a.Role = "" }, "unassigned-test a_test.go:1:1"},
		"another world": {func(a, _ *File) { a.Built = false }, ""},
		"no world": {func(a, _ *File) {
			a.Built = false
			a.Worlds = nil
			a.Constraint = "typo"
		}, "unreachable-test a_test.go:10:1"},
		"left out by go": {func(a, _ *File) { a.Unexplained = true }, "unreachable-test a_test.go:10:1"},
		"experiment": {func(a, _ *File) {
			a.Unexplained = true
			a.Constraint = "!goexperiment.x"
		}, "ambient-flags a_test.go:10:1"},
		"duplicate": {func(_, b *File) {
			b.External = true
			b.Tests[0].Name = "TestA"
		}, "duplicate-test b_test.go:10:1"},
		"same package": {func(_, b *File) { b.Tests[0].Name = "TestA" }, ""},
		"unmapped":     {func(a, _ *File) { a.Tests[0].Covers = nil }, "unmapped-test a_test.go:10:1"},
		"benchmark":    {func(a, _ *File) { a.Tests[0].Covers, a.Tests[0].Kind = nil, inventory.KindBenchmark }, ""},
		"suite's runner": {func(a, b *File) {
			a.Tests[0].Covers = nil
			b.Tests[0].Runners = []string{"TestA"}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			a := file("a_test.go", "TestA")
			b := file("b_test.go", "TestB")
			c.change(a, b)
			expect(t, admission.Package(pkg(a, b), &manifest.Manifest{SupportFiles: &manifest.Globs{"b_test.go"}}), c.want)
		})
	}
}

func TestSuite(t *testing.T) {
	f := file("p/a_test.go", "TestA")
	suite := &inventory.Suite{Packages: []*inventory.Package{pkg(f)}}
	roles := []manifest.Role{{Name: "unit", Line: 2}, {Name: "e2e", Line: 6}}
	expect(t, admission.EmptyRoles(suite, &manifest.Manifest{Roles: roles}), "empty-role canonrun.toml:6:1")
	expect(t, admission.AnyOwed(suite), "")
	expect(t, admission.AnyOwed(new(inventory.Suite)), "no-tests")
	f.Tests[0].LeftOut = &inventory.LeftOut{Outcome: inventory.NotSelected}
	expect(t, admission.AnyOwed(suite), "no-tests")

	root := t.TempDir()
	for text, want := range map[string]string{"./...": "", "./p": "", "m/p": "", "./q/...": "no-tests"} {
		pattern, err := inventory.NewPattern(text, root, root)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, admission.Patterns([]inventory.Pattern{pattern}, suite, map[string]bool{"p": true}), want)
	}
}

func TestListed(t *testing.T) {
	main := file("p/main_test.go")
	main.Suspects = []inventory.Suspect{{Line: 5, Cause: "exits"}}
	p := pkg(file("p/a_test.go", "TestA", "TestB"), main)
	for _, c := range []struct {
		names          string
		status         int
		want, subjects string
	}{
		{"TestA TestB", 0, "", ""},
		{"TestA TestB", 1, "", ""},
		{"TestA", 1, "listing-failed p/main_test.go:5:1", "m/p.TestA m/p.TestB"},
		{"TestA TestB", -1, "listing-failed p/main_test.go:5:1", "m/p.TestA m/p.TestB"},
		{"", 0, "listing-mismatch p/main_test.go:5:1", "m/p.TestA m/p.TestB"},
		{"TestA TestC", 0, "listing-mismatch p/main_test.go:5:1", "m/p.TestB m/p.TestC"},
		{"TestA TestA TestB TestB", 0, "", ""},
		{"TestA TestA", 0, "listing-mismatch p/main_test.go:5:1", "m/p.TestB"},
	} {
		found := admission.Listed(p, observation.Listing{Names: strings.Fields(c.names), Exit: proc.Exit{Code: c.status}})
		expect(t, found, c.want)
		if len(found) > 0 && !slices.Equal(found[0].Subjects, strings.Fields(c.subjects)) {
			t.Errorf("%+v: the subjects are %q", c, found[0].Subjects)
		}
	}
	expect(t, admission.Listed(pkg(p.Files[0]), observation.Listing{}), "listing-mismatch p/a_test.go")
}

func TestBuildFailuresStandWhereGoSays(t *testing.T) {
	for output, position := range map[string]string{
		"# m/p\np/a.go:3:9: undefined: x\np/b.go:1:1: more\n": "p/a.go:3:9",
		"p/my file.go:4: wrong\n":                             "p/my file.go:4:1",
		"../other/a.go:3:9: undefined: x\n":                   "p",
		"$WORK/b1/_testmain.go:3:9: undefined: x\n":           "p",
		"link: duplicated symbol\n":                           "p",
	} {
		loaded := &gotool.Package{Dir: "p", ImportPath: "m/p", Errors: []string{output}}
		failures := []gotool.BuildFailure{{Output: output, Stopped: []*gotool.Package{loaded}}}
		expect(t, admission.Built(failures), "build-failed! "+position)
		expect(t, admission.Loaded(pkg(), loaded), "build-failed! "+position)
		expect(t, admission.Loaded(pkg(&inventory.File{Built: true, Syntax: new(inventory.SyntaxError)}), loaded), "")
	}
}

func TestIrregular(t *testing.T) {
	expect(t, admission.Irregular([]tree.Entry{
		{Path: "document", Inside: true, Document: true}, {Path: "inside", Inside: true}, {Path: "outside"},
		{Path: "pipe", Kind: tree.Special}, {Path: "pipe.go", Kind: tree.Special, Hangs: true},
	}), "symlink inside, symlink! outside, special-file pipe, special-file! pipe.go")
}

func TestDrift(t *testing.T) {
	for class, want := range map[tree.Class]string{
		tree.GoSource:   "source-drift! came, source-drift! went, source-drift! changed",
		tree.BuildInput: "source-drift came, source-drift went, source-drift changed",
		tree.Fixture:    "leftover-file came, source-drift went, source-drift changed",
		tree.Tracked:    "leftover-file came, source-drift went, source-drift changed",
		tree.Other:      "leftover-file came, leftover-file went, leftover-file changed",
	} {
		var changes []tree.Change
		for _, verb := range []tree.Verb{tree.Came, tree.Went, tree.Changed} {
			changes = append(changes, tree.Change{Path: string(verb), Verb: verb, Class: class})
		}
		t.Run(string(class), func(t *testing.T) { expect(t, admission.Drift(changes), want) })
	}
}

func TestClean(t *testing.T) {
	expect(t, admission.Clean(tree.Checkout{Commit: "abc"}), "")
	expect(t, admission.Clean(tree.Checkout{}), "dirty-tree")
	expect(t, admission.Clean(tree.Checkout{Commit: "abc", Dirty: []string{"a", "b"}}), "dirty-tree a, dirty-tree b")
}

func TestAmbient(t *testing.T) {
	root, err := tree.Resolve(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	type Env = admission.Environment
	cross := gotool.Env{"GOOS": "plan9", "GOHOSTOS": "linux"}
	for name, c := range map[string]struct {
		env     Env
		refused int
	}{
		"GOFLAGS":            {Env{GoFlags: []flags.Ambient{{Word: "-race", Harmless: true}, {Word: "-run=A"}}}, 1},
		"GOPATH mode":        {Env{Go: gotool.Env{"GO111MODULE": "off"}}, 1},
		"other system":       {Env{Go: cross, Runs: true}, 1},
		"other, but no run":  {Env{Go: cross}, 0},
		"no workspace":       {Env{Environ: []string{"GOWORK=off"}}, 0},
		"own workspace":      {Env{Environ: []string{"GOWORK=" + filepath.Join(root, "go.work")}}, 0},
		"other workspace":    {Env{Environ: []string{"GOWORK=" + filepath.Join(t.TempDir(), "go.work")}}, 1},
		"harmless GORACE":    {Env{Race: true, Environ: []string{"GORACE=halt_on_error=1 exitcode=7"}}, 0},
		"GORACE that hides":  {Env{Race: true, Environ: []string{"GORACE=exitcode=0,exitcode=256:report_bugs=0"}}, 3},
		"GORACE and no race": {Env{Environ: []string{"GORACE=exitcode=0"}}, 0},
	} {
		c.env.Root = root
		t.Run(name, func(t *testing.T) {
			expect(t, admission.Ambient(c.env), strings.Join(slices.Repeat([]string{"ambient-flags"}, c.refused), ", "))
		})
	}
}
