//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// stubbornTests ignores polite signals, starts one child in its group and one
// outside it, and prints the three process ids.
const stubbornTests = `package m

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

func TestBefore(t *testing.T) {}

func TestHangs(t *testing.T) {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM)
	near, far := exec.Command("sleep", "300"), exec.Command("sleep", "300")
	far.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if near.Start() != nil || far.Start() != nil {
		t.Fatal("cannot start sleep")
	}
	fmt.Println("pids", os.Getpid(), near.Process.Pid, far.Process.Pid)
	time.Sleep(300 * time.Second)
}

func TestAfter(t *testing.T) {}
`

func TestInterrupt(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	home := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"go.mod":    {Data: []byte("module example.com/m\n\ngo 1.24\n")},
		"m_test.go": {Data: []byte(stubbornTests)},
	})
	if err != nil {
		t.Fatal(err)
	}
	environ := cleanEnviron(t)(home)
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		t.Run(signal.String(), func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "run")
			cmd := exec.Command(binary(t), "-v", "--out", out)
			var stderr bytes.Buffer
			cmd.Dir = root
			cmd.Env = environ
			cmd.Stderr = &stderr
			pids := interruptOnceHanging(t, cmd, signal)
			if got := cmd.ProcessState.ExitCode(); got != status || len(pids) != 3 {
				t.Fatalf("exit status %d, want %d; process ids %v\n%s", got, status, pids, &stderr)
			}
			for _, pid := range pids {
				if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil && !bytes.Contains(stat, []byte(") Z ")) {
					t.Errorf("still running: %s", stat)
				}
			}
			assertInterrupted(t, out)
		})
	}
}

// interruptOnceHanging runs the command to its end, and returns the ids that its test printed.
func interruptOnceHanging(t *testing.T, cmd *exec.Cmd, signal syscall.Signal) (pids []string) {
	t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); pids == nil && lines.Scan(); {
		if rest, ok := strings.CutPrefix(lines.Text(), "pids "); ok {
			pids = strings.Fields(rest)
		}
	}
	// A terminal signals the whole foreground group.
	if err := syscall.Kill(-cmd.Process.Pid, signal); err != nil {
		t.Error(err)
	}
	_, _ = io.Copy(io.Discard, stdout)
	_ = cmd.Wait() // ProcessState holds the answer.
	return pids
}

func assertInterrupted(t *testing.T, folder string) {
	t.Helper()
	type row struct{ Name, Outcome string }
	type record struct {
		Verdict string
		Tests   []row
	}
	var got record
	for _, name := range []string{"run.json", "traceability.json"} {
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err == nil {
			err = json.Unmarshal(data, &got)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	want := record{"interrupted", []row{{"TestAfter", "not-run"}, {"TestBefore", "passed"}, {"TestHangs", "unfinished"}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if _, err := os.Stat(filepath.Join(folder, "SHA256SUMS")); err != nil {
		t.Error(err)
	}
}
