//go:build unix

package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func shell(script string) Command {
	return Command{Args: []string{"sh", "-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}, Stdout: io.Discard}
}

type writerFunc func(data []byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestRunSaysHowTheChildEnded(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, script string
		want         Exit
		text         string
	}{
		{"success", "true", Exit{}, "exited with status 0"},
		{"failure", "exit 3", Exit{Code: 3}, "exited with status 3"},
		{"signal", "kill -KILL $$", Exit{Code: -1, Signal: "killed"}, "was ended by a signal (killed)"},
	} {
		got, err := Run(t.Context(), shell(tc.script))
		if diff := cmp.Diff(tc.want, got); err != nil || diff != "" || got.String() != tc.text || got.OK() != (tc.name == "success") {
			t.Errorf("%s: %v, error %v (-want +got)\n%s", tc.name, got, err, diff)
		}
	}
}

func TestRunGivesTheChildOnlyWhatTheCommandHolds(t *testing.T) {
	t.Parallel()
	var stdout, stderr bytes.Buffer
	c := shell(`cat - file; echo "$A${HOME:+ home}"; echo complaint >&2`)
	c.Dir = t.TempDir()
	c.Env = append(c.Env, "A=first", "A=last")
	c.Stdin = strings.NewReader("input ")
	c.Stdout = &stdout
	c.Stderr = &stderr
	if err := os.WriteFile(filepath.Join(c.Dir, "file"), []byte("file "), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Run(t.Context(), c); err != nil || stdout.String() != "input file last\n" || stderr.String() != "complaint\n" {
		t.Errorf("stdout %q, stderr %q, error %v", &stdout, &stderr, err)
	}
}

func TestOneWriterGetsBothStreamsInOrder(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	c := shell("echo 1; echo 2 >&2; echo 3")
	c.Stdout = &out
	if _, err := Run(t.Context(), c); err != nil || out.String() != "1\n2\n3\n" {
		t.Errorf("output %q, error %v", &out, err)
	}
}

func TestDeadlineEndsTheChild(t *testing.T) {
	t.Parallel()
	c := shell("exec sleep 300")
	c.Dir = t.TempDir()
	c.Deadline = 50 * time.Millisecond // SIGQUIT may leave a core file.
	if exit, err := Run(t.Context(), c); err != nil || !exit.TimedOut || exit.Stopped || exit.OK() {
		t.Errorf("%+v, error %v", exit, err)
	}
}

func TestInterruptAsksFirstAndThenKills(t *testing.T) {
	t.Parallel()
	for signal, script := range map[string]string{
		"terminated": "echo ready; exec sleep 300",
		"killed":     "trap '' TERM; echo ready; exec sleep 300",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		c := shell(script)
		c.Stdout = writerFunc(func(data []byte) (int, error) {
			cancel()
			return len(data), nil
		})
		got, err := Run(ctx, c)
		cancel()
		if diff := cmp.Diff(Exit{Code: -1, Signal: signal, Stopped: true}, got); err != nil || diff != "" {
			t.Errorf("error %v (-want +got)\n%s", err, diff)
		}
	}
}

func TestRunEndsWhatTheChildLeftBehind(t *testing.T) {
	t.Parallel()
	for script, held := range map[string]bool{"sleep 300 &": true, "exec >/dev/null 2>&1; sleep 300 &": false} {
		exit, err := Run(t.Context(), shell(script))
		if err != nil || !exit.OK() || exit.HeldOutput != held || len(exit.Survivors) != 1 {
			t.Errorf("%s: %#v, error %v", script, exit, err)
		}
	}
}

func TestFailedWriteDoesNotBlockTheChild(t *testing.T) {
	t.Parallel()
	full := errors.New("disk full")
	c := shell("head -c 3000000 /dev/zero")
	c.Stdout = writerFunc(func([]byte) (int, error) { return 0, full })
	if exit, err := Run(t.Context(), c); !exit.OK() || !errors.Is(err, full) {
		t.Errorf("%v, error %v", exit, err)
	}
}

func TestOutputErrors(t *testing.T) {
	t.Parallel()
	out, err := Output(t.Context(), shell("echo some; echo why >&2; exit 4"))
	if _, ok := errors.AsType[*Failure](err); !ok || string(out) != "some\n" || err.Error() != "sh -c exited with status 4: why" {
		t.Errorf("output %q, error %v", out, err)
	}
	if _, err := Output(t.Context(), Command{Args: []string{"no-such-program"}}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a missing program gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Output(ctx, shell("true")); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: %v", err)
	}
}

func startDaemon(t *testing.T, c Command) *Daemon {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	d, err := Start(c, log)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDaemonRunsUntilTerminated(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, shell("exec sleep 300"))
	if exit, exited := d.Exit(); exited {
		t.Fatalf("it %v at once", exit)
	}
	d.Terminate(time.Minute)
	if exit, exited := d.Exit(); !exited || exit.Signal != "terminated" {
		t.Errorf("%v, exited: %t", exit, exited)
	}
}

func TestDaemonEndFindsWhatOutlivedIt(t *testing.T) {
	t.Parallel()
	mark := fmt.Sprint("PROC_TEST_FAMILY_", os.Getpid())
	d := startDaemon(t, shell("sleep 300 &"))
	<-d.Exited()
	if !d.HasFamily(mark) {
		t.Error("the background process was not found")
	}
	if first, second := d.End(mark, 0), d.End(mark, 0); len(first) != 1 || len(second) != 0 {
		t.Errorf("ended %q and then %q, want one process and then none", first, second)
	}
}

func TestEndMarkedEndsOnlyMarkedProcesses(t *testing.T) {
	t.Parallel()
	mark := fmt.Sprint("PROC_TEST_MARK_", os.Getpid())
	marked := startDaemon(t, Command{Args: []string{"sleep", "300"}, Env: []string{mark + "=pkg"}})
	other := startDaemon(t, Command{Args: []string{"sleep", "300"}, Env: []string{mark + "_OTHER=pkg"}})
	defer marked.Terminate(time.Minute)
	defer other.Terminate(time.Minute)
	want := map[string][]string{}
	if runtime.GOOS == "linux" {
		want["pkg"] = []string{"sleep"}
	}
	if diff := cmp.Diff(want, EndMarked(mark)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if exit, exited := other.Exit(); exited {
		t.Errorf("the other process %v", exit)
	}
}

func TestLookPath(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	bin := filepath.Join(dir, "bin")
	tool := filepath.Join(bin, "tool")
	if err := errors.Join(os.Mkdir(bin, 0o777), os.WriteFile(tool, nil, 0o777), os.WriteFile(tool+".txt", nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ name, path, want string }{
		{"tool", dir + ":" + bin, tool},
		{"tool", "bin", tool},
		{"bin/tool", "", tool},
		{"./tool", bin, ""},
		{"tool.txt", bin, ""},
		{"sh", bin, ""},
	} {
		if got, err := LookPath(tc.name, tc.path, dir); got != tc.want || (err != nil) != (tc.want == "") {
			t.Errorf("LookPath(%q, %q) = %q, %v; want %q", tc.name, tc.path, got, err, tc.want)
		}
	}
}

func TestLookupEnvTakesTheLastEntry(t *testing.T) {
	environ := []string{"A=1", "AB=2", "A=x=y", "EMPTY="}
	for name, want := range map[string]string{"A": "x=y true", "EMPTY": " true", "B": " false", "a": " false"} {
		if value, set := LookupEnv(environ, name); fmt.Sprint(value, " ", set) != want {
			t.Errorf("%s: %q, %t; want %s", name, value, set, want)
		}
	}
}
