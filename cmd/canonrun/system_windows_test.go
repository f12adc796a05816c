package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/windows"
)

func TestTheChildOfATestEndsWhenCanonrunIsKilled(t *testing.T) {
	t.Parallel()
	cmd := inNewModule(t, parentTest)
	cmd.Env = append(cmd.Env, "HANG=1")
	child := startWithChild(t, cmd)
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // It was killed.
	assertEnded(t, child)
}

const oddlyNamedTests = `package m

import (
	"flag"
	"testing"
)

var word = flag.String("word", "", "")

func TestTable(t *testing.T) {
	t.Run("fine", func(t *testing.T) {})
	t.Run("it's \"$HOME\" & %PATH% (a|b)/[c]+\\", func(t *testing.T) {
		if *word == "a.b, c&d" {
			t.Error("the odd one failed")
		}
	})
}

func TestTableToo(t *testing.T) {}
`

func TestThePrintedCommandRerunsTheFailure(t *testing.T) {
	t.Parallel()
	gate := inNewModule(t, oddlyNamedTests, "-v", "--", "-word=a.b, c&d")
	printed, _ := gate.CombinedOutput() // Its test fails.
	match := regexp.MustCompile(`(?m)^ *Rerun: (.*)$`).FindSubmatch(printed)
	if match == nil {
		t.Fatalf("no command in:\n%s", printed)
	}
	command := strings.Replace(string(match[1]), "canonrun ", "canonrun -v ", 1)
	t.Log(command)

	check := func(t *testing.T, shell *exec.Cmd) {
		t.Helper()
		shell.Dir = gate.Dir
		shell.Env = append(gate.Env, "PATHEXT=.EXE")
		out, _ := shell.CombinedOutput() // Its test fails.
		ranAnother := regexp.MustCompile(`RUN +(TestTable/fine|TestTableToo)`).Match(out)
		if ranAnother || !strings.Contains(string(out), "the odd one failed") {
			t.Errorf("it did not run the failure alone:\n%s", out)
		}
	}
	t.Run("cmd", func(t *testing.T) {
		shell := exec.Command("cmd.exe")
		shell.SysProcAttr = &syscall.SysProcAttr{CmdLine: "cmd.exe /d /c " + command}
		check(t, shell)
	})
	t.Run("PowerShell", func(t *testing.T) {
		if answer, _ := exec.Command("powershell.exe", "-NoProfile", "-Command", "6*7").Output(); !strings.Contains(string(answer), "42") {
			t.Skip("needs PowerShell, of which Wine has only a stub")
		}
		script := filepath.Join(t.TempDir(), "rerun.ps1")
		if err := writeFile(script, command); err != nil {
			t.Fatal(err)
		}
		check(t, exec.Command("powershell.exe", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", script))
	})
}

func TestAConsoleIsAskedToTakeEscapes(t *testing.T) {
	if os.Getenv("IN_OWN_CONSOLE") == "" {
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env = append(os.Environ(), "IN_OWN_CONSOLE=1")
		again.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
		if out, err := again.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}

	console, err := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer console.Close()
	handle := windows.Handle(console.Fd())
	const before = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_WRAP_AT_EOL_OUTPUT
	err = windows.SetConsoleMode(handle, before)
	takes := takesEscapes(console)
	var after uint32
	if err := errors.Join(err, windows.GetConsoleMode(handle, &after)); err != nil {
		t.Fatal(err)
	}
	if !takes || after != before|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING {
		t.Errorf("it takes escapes: %t, in the mode %#x", takes, after)
	}
	if takesEscapes(os.Stdout) {
		t.Error("a pipe takes escapes")
	}
}
