package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	verdictSuites = flag.Int("suites", 2, "suites that TestVerdictAgreesWithGo draws for each kind of TestMain")
	verdictSeed   = flag.Uint64("seed", 1, "the seed of TestVerdictAgreesWithGo")
)

// actingTests do what $ACTS says, so that one link serves every suite that is drawn.
const actingTests = `package p

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var started, leaked, backend int

func TestA(t *testing.T) { act(t, 0) }
func TestB(t *testing.T) { act(t, 1) }
func TestC(t *testing.T) { act(t, 2) }
func TestD(t *testing.T) { act(t, 3) }

func act(t *testing.T, i int) {
	started++
	switch strings.Fields(os.Getenv("ACTS"))[i] {
	case "fail":
		t.Error("always")
	case "skip":
		t.Skip("always")
	case "panic":
		panic("always")
	case "exit0":
		os.Exit(0)
	case "exit1":
		os.Exit(1)
	case "leak":
		leaked++
	case "flaky":
		if os.Mkdir(filepath.Join(os.Getenv("MARKS"), t.Name()), 0o777) == nil {
			t.Error("the first time")
		}
	case "first-backend":
		if backend == 0 {
			t.Error("on this backend")
		}
	case "skips-alone":
		t.Run("sub", func(t *testing.T) {
			if started == 1 {
				t.Skip("alone")
			}
			t.Error("after another test")
		})
	case "absent-alone":
		if started > 1 {
			t.Run("sub", func(t *testing.T) { t.Error("after another test") })
		}
	}
}
`

// testMains holds the body of each kind of TestMain.
var testMains = map[string]string{
	"none":         "",
	"plain":        "os.Exit(m.Run())",
	"drops-status": "m.Run(); os.Exit(0)",
	"leak-check":   "code := m.Run(); if leaked > 0 { code = 1 }; os.Exit(code)",
	"leak-budget":  "code := m.Run(); if leaked > 1 { code = 1 }; os.Exit(code)",
	"unfiltered":   `code := m.Run(); if flag.Lookup("test.run").Value.String() == "" && leaked > 0 { code = 1 }; os.Exit(code)`,
	"all-ran":      "code := m.Run(); if started < 4 { code = 1 }; os.Exit(code)",
	"backends":     "code := m.Run(); backend++; os.Exit(max(code, m.Run()))",
}

// A trial is what each of the four tests does, and how canonrun is asked to run them.
type trial struct {
	acts            []string
	retries, shards int
}

// hardTrials are those that a few draws would often miss: a retry or a split that hides a failure.
func hardTrials() []trial {
	return []trial{
		{acts: []string{"leak", "flaky", "pass", "pass"}, retries: 1, shards: 1},
		{acts: []string{"pass", "absent-alone", "pass", "pass"}, retries: 1, shards: 1},
		{acts: []string{"leak", "pass", "pass", "leak"}, shards: 2},
	}
}

// drawTrial changes few tests, since one sure failure would hide every subtler fault.
func drawTrial(r *rand.Rand) trial {
	tr := trial{acts: []string{"pass", "pass", "pass", "pass"}, retries: r.IntN(3), shards: 1 + r.IntN(2)}
	themes := [][]string{
		{"pass", "flaky"}, {"leak", "flaky"}, {"leak"},
		{"fail", "skip", "panic", "exit0", "exit1", "first-backend", "flaky"},
	}
	// No split of a package can show what a test does only after another.
	if tr.shards == 1 {
		themes = append(themes, []string{"skips-alone", "absent-alone"})
	}
	theme := themes[r.IntN(len(themes))]
	for _, i := range r.Perm(len(tr.acts))[:2] {
		tr.acts[i] = theme[r.IntN(len(theme))]
	}
	return tr
}

// healthy says whether the tests give canonrun no cause of their own to refuse.
func (tr trial) healthy() bool {
	return !slices.ContainsFunc(tr.acts, func(act string) bool {
		return act != "pass" && act != "leak" && (act != "flaky" || tr.retries == 0)
	})
}

// TestVerdictAgreesWithGo holds that canonrun is green only where a whole run of go's own
// test binary can be, and that it is green there if the tests are healthy.
func TestVerdictAgreesWithGo(t *testing.T) {
	t.Parallel()
	environ := cleanEnviron(t)
	for kind, body := range testMains {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			m := newActingModule(t, environ(t.TempDir()), body)
			var seed [32]byte
			copy(seed[:], fmt.Sprint(*verdictSeed, kind))
			r := rand.New(rand.NewChaCha8(seed))
			trials := hardTrials()
			for range *verdictSuites {
				trials = append(trials, drawTrial(r))
			}
			for _, tr := range trials {
				possible := m.goCanPass(t, tr)
				switch green, log := m.gatePasses(t, tr); {
				case green && !possible:
					t.Errorf("false green: %+v\n%s", tr, log)
				case !green && possible && tr.healthy() && kind != "drops-status":
					t.Errorf("healthy, but red: %+v\n%s", tr, log)
				}
			}
		})
	}
}

type actingModule struct {
	root, testBinary string
	environ          []string
}

func newActingModule(t *testing.T, environ []string, testMain string) actingModule {
	t.Helper()
	m := actingModule{root: t.TempDir(), testBinary: filepath.Join(t.TempDir(), "p.exe"), environ: environ}
	files := fstest.MapFS{"go.mod": {Data: []byte("module example.com/m\n\ngo 1.24\n")}, "p_test.go": {Data: []byte(actingTests)}}
	if testMain != "" {
		imports := `"os"; "testing"`
		if strings.Contains(testMain, "flag.") {
			imports += `; "flag"`
		}
		source := fmt.Appendf(nil, "package p\nimport (%s)\nfunc TestMain(m *testing.M) { %s }\n", imports, testMain)
		files["main_test.go"] = &fstest.MapFile{Data: source}
	}
	if err := os.CopyFS(m.root, files); err != nil {
		t.Fatal(err)
	}
	if ok, log := m.run(t, "go", "test", "-c", "-o", m.testBinary); !ok {
		t.Fatalf("%s", log)
	}
	return m
}

// acting is the module set to a trial, with no flaky test yet spent.
func (m actingModule) acting(t *testing.T, tr trial) actingModule {
	m.environ = append(slices.Clip(m.environ), "ACTS="+strings.Join(tr.acts, " "), "MARKS="+t.TempDir())
	return m
}

// run says whether the program exits 0. A status over 2 is never a verdict.
func (m actingModule) run(t *testing.T, program string, args ...string) (bool, []byte) {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = m.root
	cmd.Env = m.environ
	log, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && (!errors.As(err, &exit) || exit.ExitCode() > 2) {
		t.Fatalf("%s %v: %v\n%s", program, args, err, log)
	}
	return err == nil, log
}

// goCanPass runs the binary as go test does, twice: the first run spends the flaky tests.
func (m actingModule) goCanPass(t *testing.T, tr trial) bool {
	m = m.acting(t, tr)
	m.run(t, m.testBinary, "-test.paniconexit0")
	ok, log := m.run(t, m.testBinary, "-test.paniconexit0")
	return ok && !bytes.Contains(log, []byte("--- FAIL"))
}

// gatePasses gives the verdict of the one run, or of the merge of its shards.
func (m actingModule) gatePasses(t *testing.T, tr trial) (bool, []byte) {
	m = m.acting(t, tr)
	out := t.TempDir()
	retries := fmt.Sprint("--retries=", tr.retries)
	if tr.shards == 1 {
		return m.run(t, binary(t), retries, "--out", filepath.Join(out, "run"))
	}
	var logs []byte
	merge := []string{"merge", "--out", filepath.Join(out, "merged")}
	for i := 1; i <= tr.shards; i++ {
		part := filepath.Join(out, fmt.Sprint(i))
		_, log := m.run(t, binary(t), retries, fmt.Sprintf("--shard=%d/%d", i, tr.shards), "--out", part)
		logs = append(logs, log...)
		merge = append(merge, part)
	}
	green, log := m.run(t, binary(t), merge...)
	return green, append(logs, log...)
}
