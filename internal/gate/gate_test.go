package gate_test

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// TestMain stands in for the command, which go test calls to hand over each binary.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != gotool.HandOverCommand {
		m.Run()
	} else if err := gotool.HandOver(os.Environ(), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

type silent struct{}

func (silent) ShowsEvents() bool                                      { return false }
func (silent) Event([]byte, events.Event)                             {}
func (silent) Carried(observation.Execution, io.Reader)               {}
func (silent) Idle(string, load.Idleness)                             {}
func (silent) Late([]byte, events.Event)                              {}
func (silent) Finished(observation.Execution, *events.Log, io.Reader) {}
func (silent) Stage(string, int)                                      {}
func (silent) Step(int)                                               {}
func (silent) Notef(string, ...any)                                   {}
func (silent) BuildEvents() io.Writer                                 { return io.Discard }

type files = map[string]string

// source is a test file whose one test stands at line 3.
func source(name, body string) string {
	return "package m\nimport \"testing\"\nfunc " + name + "(t *testing.T) { " + body + " }\n"
}

const passes = `if t.Name() == "" { t.Fail() }`

// request writes a module with the passing TestA and more files, and asks for it with the flags of line.
func request(t *testing.T, more files, line string, environ ...string) load.Request {
	t.Helper()
	root := t.TempDir()
	all := files{"go.mod": "module m\n\ngo 1.22\n", "a_test.go": source("TestA", passes)}
	maps.Copy(all, more)
	for name, text := range all {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	neutral := []string{"GOFLAGS=-count=1", "GOWORK=off", "GOPROXY=off", "CANONRUN_OUT=", "CANONRUN_TIMEOUT=", "CANONRUN_CACHE=" + t.TempDir()}
	r := load.Request{
		Settings: []flags.Setting{{Name: "C", Value: root}}, Environ: slices.Concat(os.Environ(), neutral, environ), Observer: silent{},
	}
	for word := range strings.FieldsSeq(line) {
		r.Settings = append(r.Settings, flags.ParseWord(word, ""))
	}
	return r
}

func places(findings []finding.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, strings.TrimSpace(string(f.Code)+" "+f.Position()))
	}
	return strings.Join(all, ", ")
}

func TestStaticCollection(t *testing.T) {
	second := files{"b_test.go": source("TestB", passes)}
	for name, c := range map[string]struct {
		more                files
		line, ids, findings string
		complete            bool
	}{
		"healthy":          {more: second, ids: "m.TestA m.TestB", complete: true},
		"compiles nothing": {more: files{"b_test.go": source("TestB", "t.Fatal(undefined)")}, ids: "m.TestA m.TestB", complete: true},
		"narrowed":         {more: second, line: "-run=B", ids: "m.TestB"},
		"nothing selected": {line: "-run=None", findings: "no-tests"},
		"unreachable": {
			more: files{"_b_test.go": source("TestB", passes)}, ids: "m.TestA", findings: "unreachable-test _b_test.go:3:1", complete: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := gate.Collect(t.Context(), request(t, c.more, "-collect-only -static "+c.line))
			if err != nil {
				t.Fatal(err)
			}
			inv := got.Inventory
			if ids, found := strings.Join(inv.TestIDs, " "), places(inv.Findings); ids != c.ids || found != c.findings {
				t.Errorf("got the tests %q and the findings %q", ids, found)
			}
			if inv.Admitted != (c.findings == "") || inv.Complete != c.complete || inv.ListingChecked {
				t.Errorf("admitted %t, complete %t, listing checked %t", inv.Admitted, inv.Complete, inv.ListingChecked)
			}
		})
	}
}

func TestShardsHoldEachTestOnce(t *testing.T) {
	second := files{"b/b_test.go": source("TestB", passes)}
	var ids []string
	for _, shard := range []string{"1/2", "2/2"} {
		got, err := gate.Collect(t.Context(), request(t, second, "-collect-only -static -shard="+shard))
		if err != nil || len(got.Inventory.TestIDs) != 1 || got.Inventory.Complete {
			t.Fatalf("shard %s: got %+v, %v", shard, got.Inventory, err)
		}
		ids = append(ids, got.Inventory.TestIDs...)
	}
	if slices.Sort(ids); !slices.Equal(ids, []string{"m.TestA", "m/b.TestB"}) {
		t.Errorf("got %q", ids)
	}
}

func TestMistakesShowBeforeAnyWork(t *testing.T) {
	for _, line := range []string{"-shard=3/2", "-shard=1/2 -timings=none", "-coverprofile=none/c.out", "-profile=none", "-role=none"} {
		_, err := gate.Run(t.Context(), request(t, nil, line), "test")
		if _, ok := errors.AsType[flags.UsageError](err); !ok {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestFlagsLieOverVariablesOverTheProfileOverGOFLAGS(t *testing.T) {
	profile := files{"canonrun.toml": "version = 1\n[[profile]]\nname = \"default\"\ntimeout = \"2s\"\n"}
	for want, r := range map[string]load.Request{
		"1s": request(t, nil, "", "GOFLAGS=-timeout=1s"),
		"2s": request(t, profile, "", "GOFLAGS=-timeout=1s"),
		"3s": request(t, profile, "", "GOFLAGS=-timeout=1s", "CANONRUN_TIMEOUT=3s"),
		"4s": request(t, profile, "-timeout=4s", "GOFLAGS=-timeout=1s", "CANONRUN_TIMEOUT=3s"),
	} {
		p, err := load.Open(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		if p.Flags.Timeout != want {
			t.Errorf("the timeout is %s, want %s", p.Flags.Timeout, want)
		}
	}
}

// run also requires that the sealed folder replays.
func run(ctx context.Context, t *testing.T, r load.Request) gate.Result {
	t.Helper()
	result, err := gate.Run(ctx, r, "test")
	if err == nil {
		_, err = verify.Rebuild(result.Folder)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestARefusalIsSealed(t *testing.T) {
	got := run(t.Context(), t, request(t, nil, "", "GOFLAGS=-run=None", "TZ=UTC", "TOKEN=private")).Record.Run
	if got.Verdict != "refused" || places(got.Findings) != "ambient-flags" {
		t.Errorf("got %s with %s", got.Verdict, places(got.Findings))
	}
	if got.Environment["TZ"] != "UTC" || got.Environment["TOKEN"] != "" {
		t.Errorf("recorded the environment %v", got.Environment)
	}
}

func TestAnInterruptIsSealed(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(gate.Interrupt{Signal: syscall.SIGINT})
	if got := run(ctx, t, request(t, nil, "")).Record.Run; got.Verdict != "interrupted" {
		t.Errorf("got %s with %s", got.Verdict, places(got.Findings))
	}
}

func TestRun(t *testing.T) {
	if testing.Short() {
		t.Skip("links a test binary")
	}
	r := request(t, files{"b_test.go": source("TestB", "t.Fail()")}, "", "CANONRUN_CACHE="+t.TempDir())
	got := run(t.Context(), t, r).Record.Run
	if got.Verdict != "failed" || !got.Complete || got.Counts[inventory.Passed] != 1 || got.Counts[inventory.Failed] != 1 {
		t.Errorf("whole: got %s, complete %t, with %v", got.Verdict, got.Complete, got.Counts)
	}
	r.Settings = append(r.Settings, flags.Setting{Name: "skip", Value: "TestB"})
	got = run(t.Context(), t, r).Record.Run
	if got.Verdict != "passed" || got.Complete || got.Counts[inventory.Passed] != 1 || got.Counts[inventory.NotSelected] != 1 {
		t.Errorf("narrowed: got %s, complete %t, with %v", got.Verdict, got.Complete, got.Counts)
	}
}
