package main

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// New folders need new watches while events still come, which on Windows blocks unless those are taken meanwhile.
func TestWatchGoesOnAfterABurstOfWrites(t *testing.T) {
	t.Parallel()
	const source = `package m; import "testing"; func TestA(t *testing.T) { t.Error(%q) }`
	cmd := inNewModule(t, fmt.Sprintf(source, "first"), "test", "--watch")
	output, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdout = cmd.Stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill := func() { _ = cmd.Process.Kill() } // It may be gone already.
	defer time.AfterFunc(patience, kill).Stop()
	defer func() {
		if cmd.Process.Signal(syscall.SIGTERM) != nil { // Windows has no such signal.
			kill()
		}
		_ = cmd.Wait() // It was ended.
	}()

	lines := bufio.NewScanner(output)
	awaitRunThatSays := func(text string) {
		t.Helper()
		for _, wanted := range []string{"m_test.go:1: " + text, "Watching for saves"} {
			for found := false; !found; found = strings.Contains(lines.Text(), wanted) {
				if !lines.Scan() {
					t.Fatalf("it never printed %q", wanted)
				}
				t.Log(lines.Text())
			}
		}
	}
	save := func(name, text string) {
		t.Helper()
		if err := writeFile(filepath.Join(cmd.Dir, name), text); err != nil {
			t.Fatal(err)
		}
	}

	awaitRunThatSays("first")
	for i := range 1500 {
		save(fmt.Sprintf("data/%d/%d.txt", i/10, i), "burst")
		save("notes.txt", fmt.Sprint(i))
	}
	save("m_test.go", fmt.Sprintf(source, "second"))
	awaitRunThatSays("second")

	save("m_test.go", fmt.Sprintf(source, "third"))
	awaitRunThatSays("third")
}
