package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// fickleSource has tests that do what a variable of their name says. TestA and TestB/x are in quarantine.
const fickleSource = `package p

import (
	"os"
	"testing"
	"time"
)

func act(t *testing.T) {
	switch os.Getenv(t.Name()) {
	case "fail":
		t.Fail()
	case "panic":
		panic("")
	case "exit":
		os.Exit(1)
	case "hang":
		time.Sleep(time.Hour)
	}
}

func TestMain(m *testing.M) {
	if m.Run() == 0 && os.Getenv("TestMain") != "pass" {
		os.Exit(1)
	}
}

func TestA(t *testing.T) { t.Parallel(); act(t) }
func TestB(t *testing.T) { t.Run("x", act); t.Run("y", act); act(t) }
func TestC(t *testing.T) { t.Parallel(); act(t) }
`

const fickleManifest = `version = 1
[[waiver]]
rule = "test-failed"
tests = ["m.TestA", "m.TestB/x"]
reason = "flaky"
expires = 2999-01-01
`

// TestAQuarantineIsGreenOnlyWhereAllElsePasses gives each test a seeded fate, under a limit for each test.
func TestAQuarantineIsGreenOnlyWhereAllElsePasses(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the name of a subtest is no name of a variable")
	}
	t.Parallel()
	program := binary(t)
	root := t.TempDir()
	environ := cleanEnviron(t)(t.TempDir())
	for name, text := range map[string]string{"go.mod": "module m\n\ngo 1.24\n", "a_test.go": fickleSource, "canonrun.toml": fickleManifest} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	status := func(fates []string, args ...string) (int, []byte) {
		cmd := exec.Command(program, args...)
		cmd.Dir = root
		cmd.Env = slices.Concat(fates, environ)
		log, _ := cmd.CombinedOutput() // The status tells.
		return cmd.ProcessState.ExitCode(), log
	}
	if got, log := status(nil, "lock"); got != 0 {
		t.Fatalf("%s", log)
	}

	random := rand.New(rand.NewPCG(2, 8))
	pick := func(words string) string { return strings.Fields(words)[random.IntN(len(strings.Fields(words)))] }
	seen := map[int]int{}
	for range 24 {
		fates := []string{"TestA=" + pick("pass fail fail"), "TestB/x=" + pick("pass fail fail"), "TestMain=pass"}
		want := random.IntN(2)
		if want == 1 {
			const unexcused = "TestA=panic TestB/x=exit TestA=hang TestB=fail TestB/y=fail TestC=fail TestC=panic TestC=hang TestMain=fail"
			fates = append(fates, pick(unexcused))
		}
		seen[want]++

		args := []string{
			"--test-timeout=1s", pick("-failfast -failfast=false"), pick("-shuffle=7 -count=2"), fmt.Sprint("--retries=", random.IntN(2)),
		}
		if got, log := status(fates, args...); got != want {
			t.Errorf("%s with %s: status %d, want %d\n%s", fates, args, got, want, log)
		}
	}
	if len(seen) != 2 {
		t.Errorf("the seed gives only %v", seen)
	}
}
