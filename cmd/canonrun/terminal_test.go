//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"
)

// A terminal has an interactive shell on it, with job control.
type terminal struct {
	*testing.T
	root   string
	master *os.File
	tty    *os.File

	mu     sync.Mutex
	unread []byte
}

func (s *terminal) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func openTerminal(t *testing.T, files map[string]string) *terminal {
	t.Helper()
	s := &terminal{T: t, root: filepath.Join(t.TempDir(), "root")}
	for name, text := range files {
		s.must(os.CopyFS(filepath.Dir(s.root), fstest.MapFS{name: {Data: []byte(text)}}))
	}
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	s.must(err)
	s.must(unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	s.must(err)
	s.master = os.NewFile(uintptr(master), "ptmx")
	s.tty, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	s.must(err)

	shell := exec.Command("/bin/sh", "-i")
	shell.Dir = s.root
	shell.Env = append(cleanEnviron(t)(t.TempDir()), "TERM=xterm", "NO_COLOR=1", "PS1=ready>", "PROGRAM="+binary(t))
	shell.Stdin = s.tty
	shell.Stdout = s.tty
	shell.Stderr = s.tty
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.must(shell.Start())
	t.Cleanup(func() {
		s.master.Close() // The hangup ends the shell and its job.
		s.tty.Close()
		_ = shell.Wait()
	})
	go s.collect()
	s.expect("ready>")
	return s
}

func (s *terminal) collect() {
	for data := make([]byte, 4096); ; {
		n, err := s.master.Read(data)
		if err != nil {
			return
		}
		s.mu.Lock()
		s.unread = append(s.unread, data[:n]...)
		s.mu.Unlock()
	}
}

func (s *terminal) press(keys string) {
	s.Helper()
	_, err := s.master.WriteString(keys)
	s.must(err)
}

func (s *terminal) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.Fatalf("waited in vain for %s, after:\n%s", what, s.unread)
		}
	}
}

// expect returns the output up to the end of the next match.
func (s *terminal) expect(pattern string) (shown string) {
	s.Helper()
	wanted := regexp.MustCompile(pattern)
	s.await(pattern, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		match := wanted.FindIndex(s.unread)
		if match != nil {
			shown = string(s.unread[:match[1]])
			s.unread = s.unread[match[1]:]
		}
		return match != nil
	})
	return shown
}

// expectEnd waits for the prompt, and checks the exit status and the output.
func (s *terminal) expectEnd(status int, texts ...string) {
	s.Helper()
	shown := s.expect("ready>")
	s.press("echo status $?.\n")
	shown += s.expect(`(?s)status \d+\..*ready>`)
	for _, text := range append(texts, fmt.Sprintf("status %d.", status)) {
		if !strings.Contains(shown, text) {
			s.Fatalf("no %q in:\n%s", text, shown)
		}
	}
}

func (s *terminal) modes() unix.Termios {
	s.Helper()
	modes, err := unix.IoctlGetTermios(int(s.tty.Fd()), unix.TCGETS)
	s.must(err)
	return *modes
}

// take returns what a test has written to a file beside the root, and removes the file.
func (s *terminal) take(name string) string {
	path := filepath.Join(s.root, "..", name)
	data, _ := os.ReadFile(path)
	if len(data) > 0 {
		s.must(os.Remove(path))
	}
	return string(data)
}

const hangingTest = `package m

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestHangs(t *testing.T) {
	t.Run("here", func(t *testing.T) {
		os.WriteFile("../pid", fmt.Append(nil, os.Getpid()), 0o666)
		time.Sleep(time.Hour)
	})
}
`

func TestSignalKeys(t *testing.T) {
	t.Parallel()
	s := openTerminal(t, map[string]string{"root/go.mod": "module example.com/m\n\ngo 1.24\n", "root/m_test.go": hangingTest})
	var pid string
	run := func() {
		s.press("\"$PROGRAM\"\n")
		s.await("the test", func() bool {
			pid = s.take("pid")
			return pid != ""
		})
	}
	suspended := func() bool {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		return bytes.Contains(stat, []byte(") T "))
	}

	run()
	s.press("\x1a")
	s.expect("ready>")
	s.await("the test to stop", suspended)
	s.press("fg\n")
	s.await("the test to go on", func() bool { return !suspended() })
	s.press("\x1c")
	s.expectEnd(131, "TestHangs/here did not end before the signal, at m_test.go:13", "time.Sleep(")

	run()
	s.press("\x03")
	s.expectEnd(130, "still running at the signal: example.com/m.TestHangs/here [interrupted-test]")
}

// notingTests note in a file that they ran. TestRed fails.
const notingTests = `package m

import (
	"os"
	"testing"

	"example.com/lib"
)

func note(t *testing.T) {
	file, _ := os.OpenFile("../ran", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	file.WriteString(t.Name() + lib.End)
	file.Close()
}

func TestGreen(t *testing.T) { note(t) }
func TestOther(t *testing.T) { note(t) }
func TestRed(t *testing.T)   { note(t); t.Fail() }
`

func TestWatchKeys(t *testing.T) {
	t.Parallel()
	s := openTerminal(t, map[string]string{
		"root/go.mod":    "module example.com/m\n\ngo 1.24\n\nrequire example.com/lib v0.0.0\n\nreplace example.com/lib => ../lib\n",
		"root/m_test.go": notingTests,
		"lib/go.mod":     "module example.com/lib\n",
		"lib/lib.go":     `package lib; const End = ";"`,
	})
	original := s.modes()
	listening := func() bool { return s.modes().Lflag&unix.ICANON == 0 }
	expectRun := func(want string) {
		t.Helper()
		s.expect(`(?s)\x1b\[2J.*q quit`)
		if got := s.take("ran"); got != want {
			t.Fatalf("ran %q, want %q", got, want)
		}
		s.await("single keys", listening)
	}

	s.press("\"$PROGRAM\" --watch --skip Other\n")
	expectRun("TestGreen;TestRed;")
	s.press("a")
	expectRun("TestGreen;TestOther;TestRed;")
	s.press("f")
	expectRun("TestRed;")
	s.must(os.WriteFile(filepath.Join(s.root, "../lib/lib.go"), []byte(`package lib; const End = "!"`), 0o666))
	expectRun("TestGreen!TestRed!")

	s.press("\x1a")
	s.expect("ready>")
	if s.modes() != original {
		t.Error("Ctrl-Z left the terminal's modes changed")
	}
	s.press("fg\n")
	s.await("single keys", listening)
	s.press("\n")
	expectRun("TestGreen!TestRed!")
	s.press("q")
	s.expectEnd(0)
	if s.modes() != original {
		t.Error("q left the terminal's modes changed")
	}
}

func TestWatchHearsGeneratedCode(t *testing.T) {
	t.Parallel()
	s := openTerminal(t, map[string]string{
		"root/go.mod":     "module example.com/m\n\ngo 1.24\n",
		"root/.gitignore": "/gen/\n",
		"root/m_test.go":  strings.Replace(notingTests, "example.com/lib", "example.com/m/gen/lib", 1),
	})
	s.press("git init -q && \"$PROGRAM\" --watch --run Green\n")
	s.expect("q quit")
	s.must(os.MkdirAll(filepath.Join(s.root, "gen/lib"), 0o777))
	for _, end := range []string{"first", "second"} {
		s.must(os.WriteFile(filepath.Join(s.root, "gen/lib/lib.go"), fmt.Appendf(nil, "package lib; const End = %q", end), 0o666))
		s.expect("q quit")
		if got := s.take("ran"); got != "TestGreen"+end {
			t.Fatalf("ran %q with the %s code", got, end)
		}
	}
	s.press("\x03")
	s.expectEnd(130)
}
