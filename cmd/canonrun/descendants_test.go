package main

import (
	"bufio"
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// patience bounds the wait for what must come, so that a fault fails its test and does not hang the suite.
const patience = 10 * time.Minute

// inNewModule returns a command of canonrun's in a new module whose only test file has this source.
func inNewModule(t *testing.T, source string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = cleanEnviron(t)(t.TempDir())
	err := os.CopyFS(cmd.Dir, fstest.MapFS{
		"go.mod":    {Data: []byte("module example.com/m\n\ngo 1.24\n")},
		"m_test.go": {Data: []byte(source)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return cmd
}

// parentTest starts a child that holds a connection to $ADDRESS for as long as it lives. It then hangs, if $HANG is set.
const parentTest = `package m

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

func init() {
	if os.Getenv("CHILD") != "" {
		if conn, err := net.Dial("tcp", os.Getenv("ADDRESS")); err == nil {
			fmt.Println("connected")
			io.Copy(io.Discard, conn)
		}
		os.Exit(0)
	}
}

func TestParent(t *testing.T) {
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "CHILD=1")
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	bufio.NewReader(out).ReadString('\n')
	if os.Getenv("HANG") != "" {
		time.Sleep(time.Hour)
	}
}
`

// startWithChild starts a run of parentTest, and returns the connection of its child.
func startWithChild(t *testing.T, cmd *exec.Cmd) net.Conn {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	cmd.Env = append(cmd.Env, "ADDRESS="+listener.Addr().String())
	if err := errors.Join(listener.SetDeadline(time.Now().Add(patience)), cmd.Start()); err != nil {
		t.Fatal(err)
	}

	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(errors.Join(err, cmd.Process.Kill()))
	}
	t.Cleanup(func() { conn.Close() }) // This ends a child that is left.
	return conn
}

func assertEnded(t *testing.T, child net.Conn) {
	t.Helper()
	if err := child.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(child).ReadByte(); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the test's child still runs")
	}
}

func TestTheChildOfATestIsEnded(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, hang, flag string
		status           int
		finding          string
	}{
		{"after a pass", "", "-count=1", 0, "[leaked-process]"},
		{"at the package's timeout", "1", "-timeout=15s", 1, "[package-failed]"},
		{"at the test's timeout", "1", "--test-timeout=15s", 1, "[test-failed]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			cmd := inNewModule(t, parentTest, c.flag)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			cmd.Env = append(cmd.Env, "HANG="+c.hang)
			child := startWithChild(t, cmd)
			_ = cmd.Wait() // ProcessState holds the answer.
			if got := cmd.ProcessState.ExitCode(); got != c.status || !strings.Contains(stderr.String(), c.finding) {
				t.Errorf("exit status %d, want %d and %s\n%s", got, c.status, c.finding, &stderr)
			}
			assertEnded(t, child)
		})
	}
}
