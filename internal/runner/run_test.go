package runner

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// suiteSource has three tests, each of which does what the variable of its name says.
const suiteSource = `package suite

import (
	"fmt"
	"os"
	"testing"
)

func init() {
	fmt.Print(os.Getenv("NOISE"))
	if os.Getenv("BROKEN") != "" {
		os.Exit(3)
	}
}

var started int

func act(t *testing.T) {
	started++
	switch os.Getenv(t.Name()) {
	case "second":
		if started == 2 {
			t.Fail()
		}
	case "panic-later":
		if os.Mkdir(t.Name(), 0o700) != nil {
			panic("on purpose")
		}
	case "fail":
		t.Fail()
	case "flake":
		if os.Mkdir(t.Name(), 0o700) == nil {
			t.Fail()
		}
	case "panic":
		panic("on purpose")
	case "exit":
		os.Exit(0)
	}
}

func TestA(t *testing.T) { act(t) }
func TestB(t *testing.T) { act(t) }
func TestC(t *testing.T) { act(t) }
`

// A suite is suiteSource, built.
type suite struct{ binary, converter string }

func buildSuite(t *testing.T) suite {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module example.test/suite\ngo 1.24\n", "suite_test.go": suiteSource} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	goCommand := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir = dir
		command.Stderr = t.Output()
		out, err := command.Output()
		if err != nil {
			t.Fatalf("go %s: %v", args[0], err)
		}
		return strings.TrimSpace(string(out))
	}
	binary := filepath.Join(dir, "suite.exe")
	goCommand("test", "-c", "-vet=off", "-ldflags=-s", "-o", binary)
	return suite{binary, goCommand("tool", "-n", "test2json")}
}

func (s suite) target(t *testing.T, env ...string) Target {
	names := []string{"TestA", "TestB", "TestC"}
	return Target{
		Package: "example.test/suite", Dir: ".", Folder: t.TempDir(), Binary: s.binary, Converter: s.converter,
		Env: append(os.Environ(), env...), Declared: names, Owed: names, All: true,
	}
}

// A recorder is a Watcher that keeps the lines which it gets at once apart from the late ones.
type recorder struct{ early, late bytes.Buffer }

func (*recorder) ShowsEvents() bool                                      { return true }
func (r *recorder) Event(line []byte, _ events.Event)                    { r.early.Write(line) }
func (r *recorder) Carried(observation.Execution, io.Reader)             {}
func (r *recorder) Late(line []byte, _ events.Event)                     { r.late.Write(line) }
func (*recorder) Finished(observation.Execution, *events.Log, io.Reader) {}

func never() bool { return false }

// run returns the executions and the journal.
func run(t *testing.T, r Runner, watcher Watcher, hold func() bool, targets ...Target) ([]observation.Execution, string) {
	t.Helper()
	r.Jobs = 1
	r.Timeout = time.Minute
	r.Mark = "RUNNER_TEST"

	var journal strings.Builder
	executions, err := r.Run(t.Context(), targets, Session{Journal: &Journal{To: &journal}, Watcher: watcher, Spool: t.TempDir(), Hold: hold})
	if err != nil {
		t.Fatal(err)
	}
	return executions, journal.String()
}

// story is like "0: A pass, B fail; 1: B pass", with each execution's attempt and what its part of the journal says.
func story(t *testing.T, executions []observation.Execution, journal string) string {
	t.Helper()
	lines := slices.Collect(strings.Lines(journal))
	var parts []string
	for _, x := range executions {
		var ends []string
		for _, line := range lines[x.FirstEvent : x.FirstEvent+x.Events] {
			e, err := events.Decode([]byte(line))
			if err != nil {
				t.Fatal(err)
			}
			if e.Test != "" && (e.Action == events.Pass || e.Action == events.Fail) {
				ends = append(ends, fmt.Sprint(strings.TrimPrefix(e.Test, "Test"), " ", e.Action))
			}
		}
		parts = append(parts, fmt.Sprintf("%d: %s", x.Attempt, strings.Join(ends, ", ")))
	}
	return strings.Join(parts, "; ")
}

func TestRealBinary(t *testing.T) {
	s := buildSuite(t)
	t.Run("executions", s.checkExecutions)
	t.Run("failfast", s.checkFailFast)
	t.Run("held events", s.checkHeldEvents)
	t.Run("listings", s.checkListings)
}

func (s suite) checkExecutions(t *testing.T) {
	for _, c := range []struct {
		name, env, owed string
		retries         int
		want            string
	}{
		{name: "all pass", retries: 2, want: "0: A pass, B pass, C pass"},
		{name: "only what is owed", owed: "TestA TestC", want: "0: A pass, C pass"},
		{name: "no retry", env: "TestB=fail", want: "0: A pass, B fail, C pass"},
		{name: "retries end", env: "TestB=fail", owed: "TestB", retries: 2, want: "0: B fail; 1: B fail; 2: B fail"},
		{name: "flaky", env: "TestB=flake", retries: 2, want: "0: A pass, B fail, C pass; 1: A pass, B pass, C pass"},
		{name: "fails in company", env: "TestB=second", retries: 1, want: "0: A pass, B fail, C pass; 1: A pass, B fail, C pass"},
		{name: "a shard's company", env: "TestC=second", owed: "TestA TestC", retries: 1, want: "0: A pass, C fail; 1: A pass, C fail"},
		{name: "no retry beside a crash", env: "TestA=flake TestB=panic", retries: 1, want: "0: A fail, B fail; 0: C pass"},
		{name: "a retry is not resumed", env: "TestB=panic-later TestC=second", owed: "TestB TestC", retries: 2,
			want: "0: B pass, C fail; 1: B fail"},
		{name: "a panic is resumed and not retried", env: "TestB=panic", retries: 1, want: "0: A pass, B fail; 0: C pass"},
		{name: "exit 0 is no pass", env: "TestA=exit", want: "0: A fail; 0: B pass, C pass"},
		{name: "no test starts", env: "BROKEN=1", retries: 1, want: "0: "},
	} {
		target := s.target(t, strings.Fields(c.env)...)
		if c.owed != "" {
			target.Owed = strings.Fields(c.owed)
			target.All = false
		}

		executions, journal := run(t, Runner{Retries: c.retries}, new(recorder), never, target)
		if got := story(t, executions, journal); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func (s suite) checkFailFast(t *testing.T) {
	r := Runner{FailFast: true, Flags: []string{"-test.failfast"}}
	executions, journal := run(t, r, new(recorder), never, s.target(t, "TestB=fail"), s.target(t))
	if got, want := story(t, executions, journal), "0: A pass, B fail"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	// A failure that may still be retried stops nothing.
	r.Retries = 1
	executions, journal = run(t, r, new(recorder), never, s.target(t, "TestB=flake"), s.target(t))
	want := "0: A pass, B fail, C pass; 1: A pass, B pass, C pass; 0: A pass, B pass, C pass"
	if got := story(t, executions, journal); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func (s suite) checkHeldEvents(t *testing.T) {
	var watcher recorder
	asked := 0
	holdThird := func() bool {
		asked++
		return asked == 3
	}
	executions, journal := run(t, Runner{}, &watcher, holdThird, s.target(t))
	if err := Release(executions, strings.NewReader(journal), &watcher); err != nil {
		t.Fatal(err)
	}

	early := watcher.early.String()
	if strings.Count(early, "\n") != 2 || early+watcher.late.String() != journal {
		t.Errorf("at once:\n%slate:\n%sjournal:\n%s", early, &watcher.late, journal)
	}
}

func (s suite) checkListings(t *testing.T) {
	undeclared := s.target(t)
	undeclared.Declared = []string{"TestA", "TestB"}
	targets := []Target{s.target(t), s.target(t, "NOISE=TestSetup\nno newline "), undeclared, s.target(t, "NOISE=why", "BROKEN=1")}
	want := []string{
		`0 [TestA TestB TestC] ""`,
		`0 [TestA TestB TestC] ""`,
		`0 [TestA TestB TestC] "TestA\nTestB\nTestC\n"`,
		`3 [] "why"`,
	}

	r := Runner{Mark: "RUNNER_TEST"}
	var got []string
	for _, target := range targets {
		l := r.List(t.Context(), target)
		got = append(got, fmt.Sprintf("%d %v %q", l.Exit.Code, l.Names, l.Output))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
