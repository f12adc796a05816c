package admit_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/admit"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/proc"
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

// summary gives the severity and code of each finding, as the policy leaves it.
func summary(p *load.Project, findings []finding.Finding) string {
	var all []string
	for _, f := range p.Policy.Apply(findings) {
		all = append(all, string(f.Severity)+" "+string(f.Code))
	}
	return strings.Join(all, ", ")
}

func TestSuiteJudgesOnlyTheSelectedPackages(t *testing.T) {
	project := files{"b/b_test.go": testFile("TestB"), "b/_lost_test.go": testFile("TestLost")}
	for line, want := range map[string]string{"": "error unreachable-test", "./b": "error unreachable-test", ".": ""} {
		p, scanned, declared := loaded(t, request(t, project, line))
		if got := summary(p, admit.Suite(p, scanned, declared)); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestAHiddenFolderIsAnErrorOnlyUnderAManifest(t *testing.T) {
	for want, project := range map[string]files{
		"warn unreachable-test":  {"_old/b_test.go": testFile("TestB")},
		"error unreachable-test": {"_old/b_test.go": testFile("TestB"), "canonrun.toml": "version = 1\n"},
	} {
		p, scanned, declared := loaded(t, request(t, project, ""))
		if got := summary(p, admit.Suite(p, scanned, declared)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDrift(t *testing.T) {
	project := files{"canonrun.toml": "version = 1\n"}
	p, scanned, declared := loaded(t, request(t, project, ""))
	got, err := admit.Drift(t.Context(), p, scanned, declared, false)
	if err != nil || got.LockChecked || summary(p, got.Findings) != "error bad-lock" {
		t.Fatalf("without a lock: got %+v, %v", got, err)
	}

	project["canonrun.lock"] = string(admit.State(p, scanned, declared, p.Manifest).Lock.Bytes())
	project["a_test.go"] = testFile("TestA") + "func TestB(t *testing.T) { t.Fail() }\n"
	for line, want := range map[string]string{
		"":                      "error test-added",
		"-run=TestA":            "warn test-added",
		"-run=TestA -shard=1/2": "error test-added",
	} {
		p, scanned, declared := loaded(t, request(t, project, line))
		got, err := admit.Drift(t.Context(), p, scanned, declared, false)
		if found := summary(p, got.Findings); err != nil || !got.LockChecked || found != want {
			t.Errorf("%q: got %q, want %q; lock checked %t, %v", line, found, want, got.LockChecked, err)
		}
	}
}

func TestRerunOfATestThatIsNotBuilt(t *testing.T) {
	whole, scanned, _ := loaded(t, request(t, files{"slow_test.go": "//go:build slow\n\n" + testFile("TestSlow")}, ""))
	for id, want := range map[string]string{"m.TestA": "", "m.TestGone": "", "m.TestSlow": "error no-tests"} {
		p := whole.Rerunning(map[string]string{id: ""})
		declared, err := load.Declare(t.Context(), p, scanned)
		if err != nil {
			t.Fatal(err)
		}
		if got := summary(p, admit.Rerun(p, declared.Suite)); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestListings(t *testing.T) {
	p, _, declared := loaded(t, request(t, nil, ""))
	for _, c := range []struct {
		names   string
		status  int
		want    string
		checked bool
	}{
		{"TestA", 0, "", true},
		{"", 0, "error listing-mismatch", true},
		{"TestA TestB", 0, "error listing-mismatch", true},
		{"", 1, "error listing-failed", false},
	} {
		listing := observation.Listing{Dir: ".", Names: strings.Fields(c.names), Exit: proc.Exit{Code: c.status}}
		found, _, checked := admit.Listings(p, declared.Suite, []observation.Listing{listing}, true)
		if got := summary(p, found); got != c.want || checked != c.checked {
			t.Errorf("%q with status %d: got %q, checked %t", c.names, c.status, got, checked)
		}
	}
}

func TestChangesOutsideANarrowedRunAreUnrelated(t *testing.T) {
	p, scanned, declared := loaded(t, request(t, files{"b/b_test.go": testFile("TestB")}, "./b"))
	want := map[string]bool{"a_test.go": true, "b/b_test.go": false}
	for name := range want {
		if err := os.WriteFile(filepath.Join(p.Root, name), []byte("package m\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}

	changes, err := admit.Changes(t.Context(), p, scanned, declared.Suite)
	unrelated := map[string]bool{}
	for _, c := range changes {
		unrelated[c.Path] = c.Unrelated
	}
	if err != nil || !maps.Equal(unrelated, want) {
		t.Errorf("got %v, %v", unrelated, err)
	}
}
