package load_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// quiet drops the progress. Nothing here runs a test, so its other methods are never called.
type quiet struct{ load.Observer }

func (quiet) Stage(string, int)    {}
func (quiet) Notef(string, ...any) {}

type files = map[string]string

func testFile(name string) string {
	return "package m\nimport \"testing\"\nfunc " + name + "(t *testing.T) { if t.Name() == \"\" { t.Fail() } }\n"
}

// request writes a module m that has TestA and more files. line holds flags and package patterns.
func request(t *testing.T, more files, line string) load.Request {
	t.Helper()
	root := t.TempDir()
	all := files{"go.mod": "module m\n\ngo 1.22\n", "a_test.go": testFile("TestA")}
	maps.Copy(all, more)
	for name, text := range all {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}

	r := load.Request{
		Settings: []flags.Setting{{Name: "C", Value: root}}, Observer: quiet{},
		Environ: append(os.Environ(), "GOFLAGS=-count=1", "GOWORK=off", "GOPROXY=off", "CANONRUN_OUT=", "CANONRUN_TIMEOUT="),
	}
	for word := range strings.FieldsSeq(line) {
		if strings.HasPrefix(word, "-") {
			r.Settings = append(r.Settings, flags.ParseWord(word, ""))
		} else {
			r.Packages = append(r.Packages, word)
		}
	}
	return r
}

// loaded runs the stages of package load.
func loaded(t *testing.T, r load.Request) (*load.Project, load.Tree, load.Declared) {
	t.Helper()
	p, err := load.Open(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	scanned, err := load.Scan(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	declared, err := load.Declare(t.Context(), p, scanned)
	if err != nil {
		t.Fatal(err)
	}
	return p, scanned, declared
}

const twoRoles = `version = 1
[[role]]
name = "e2e"
level = "e2e"
paths = ["b/**"]
[[role]]
name = "unit"
level = "unit"
paths = ["**"]
`

func owed(suite *inventory.Suite) string {
	var names []string
	for t := range suite.Tests() {
		if t.Owed() {
			names = append(names, t.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestDeclareOwesWhatTheCommandLineSelects(t *testing.T) {
	project := files{
		"canonrun.toml": twoRoles, "b/b_test.go": testFile("TestB"), "c/c.go": "package c\n",
		"slow_test.go": "//go:build slow\n\n" + testFile("TestSlow"),
	}
	for _, c := range []struct {
		line, tests, packages string
		complete              bool
	}{
		{"", "TestA TestB", ". b c", true},
		{"./b", "TestB", "b", false},
		{"-run=TestA", "TestA", ". b c", false},
		{"-role=e2e", "TestB", "b c", false}, // A package without tests belongs to every role.
		{"-tags=slow .", "TestA TestSlow", ".", false},
	} {
		p, _, declared := loaded(t, request(t, project, c.line))
		var dirs []string
		for _, pkg := range declared.Packages {
			dirs = append(dirs, pkg.Dir)
		}
		slices.Sort(dirs)
		packages := strings.Join(dirs, " ")
		if tests := owed(declared.Suite); tests != c.tests || packages != c.packages || p.Complete() != c.complete {
			t.Errorf("%q: owes %q in %q, complete %t", c.line, tests, packages, p.Complete())
		}
	}
}

func TestRerunningLeavesTheProjectAsItWas(t *testing.T) {
	whole, scanned, _ := loaded(t, request(t, files{"b/b_test.go": testFile("TestB")}, ""))
	narrowed := whole.Rerunning(map[string]string{"m/b.TestB": "b"})
	declared, err := load.Declare(t.Context(), narrowed, scanned)
	if err != nil {
		t.Fatal(err)
	}
	if got := owed(declared.Suite); got != "TestB" || narrowed.Complete() || !whole.Complete() {
		t.Errorf("owes %q; the copy is complete: %t, the original: %t", got, narrowed.Complete(), whole.Complete())
	}
}

func TestOpenKeepsTheManifestsProblemsAsFindings(t *testing.T) {
	// The unknown profile is no error here: the manifest that might define it cannot be read.
	p, err := load.Open(t.Context(), request(t, files{"canonrun.toml": "version = ["}, "-profile=live"))
	if err != nil {
		t.Fatal(err)
	}
	problems := p.Config.Problems
	if len(problems) != 1 || problems[0].Code != manifest.BadManifest.Code || !p.Refuses(problems) {
		t.Errorf("got %v", problems)
	}
}

func TestOnlyAnUnreadableSuiteStopsAnInventory(t *testing.T) {
	for _, inventoryOnly := range []bool{false, true} {
		r := request(t, nil, "")
		r.InventoryOnly = inventoryOnly
		p, err := load.Open(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Refuses([]finding.Finding{admission.Symlink.New("")}); got == inventoryOnly {
			t.Errorf("inventory only %t: a link refuses: %t", inventoryOnly, got)
		}
		if !p.Refuses([]finding.Finding{admission.BuildFailed.New("")}) {
			t.Errorf("inventory only %t: a package that does not load is admitted", inventoryOnly)
		}
	}
}

func TestScanReadsNothingBesideASourceThatIsTooLarge(t *testing.T) {
	p, err := load.Open(t.Context(), request(t, files{"big.go": ""}, ""))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(filepath.Join(p.Root, "big.go"), tree.MaxSource+1); err != nil {
		t.Fatal(err)
	}
	scanned, err := load.Scan(t.Context(), p)
	if err != nil || len(scanned.Unreadable) != 1 {
		t.Fatalf("got %v, %v", scanned.Unreadable, err)
	}
	if f := scanned.Unreadable[0]; f.File != "big.go" || f.Code != admission.ParseError.Code || scanned.Units != nil {
		t.Errorf("got %v, and %d units", f, len(scanned.Units))
	}
}

func TestABrokenHiddenModuleIsAFixtureOnlyWithoutAManifest(t *testing.T) {
	project := files{"_broken/go.mod": "module broken\n\nnonsense\n", "_broken/b_test.go": testFile("TestB")}
	_, scanned, declared := loaded(t, request(t, project, ""))
	if len(scanned.FixtureModules) != 1 || len(scanned.Units) != 1 || owed(declared.Suite) != "TestA" {
		t.Errorf("without a manifest: %d fixtures, %d units, owes %q", len(scanned.FixtureModules), len(scanned.Units), owed(declared.Suite))
	}

	project["canonrun.toml"] = "version = 1\n"
	_, scanned, _ = loaded(t, request(t, project, ""))
	if len(scanned.FixtureModules) != 0 || len(scanned.Units) != 2 {
		t.Errorf("with a manifest: %d fixtures, %d units", len(scanned.FixtureModules), len(scanned.Units))
	}
}
