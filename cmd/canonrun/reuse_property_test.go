package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// readingPackages pass while what they read is not "bad". Each reads its inputs in a way of its own.
var readingPackages = map[string]string{
	"logged": `func TestIt(t *testing.T) { check(t, read("../data/logged"), os.Getenv("LOGGED"), read(os.Getenv("OUTSIDE"))) }`,
	"built": `import (_ "embed"; "dep"; "m/deep")
		//go:embed embedded
		var embedded string
		func TestIt(t *testing.T) { check(t, embedded, dep.Word, deep.Word, word) }`,
	"computed": `var file = read("../data/computed")
		func TestIt(t *testing.T) { check(t, file) }`,
	"early": `var variable, file = os.Getenv("EARLY"), ""
		func TestMain(m *testing.M) { data, _ := os.ReadFile("../data/early"); file = string(data); m.Run() }
		func TestIt(t *testing.T) { check(t, variable, file) }`,
	"listed": `func TestIt(t *testing.T) {
		entries, _ := os.ReadDir("../data/listed")
		for _, e := range entries { check(t, read("../data/listed/" + e.Name())) }
	}`,
	"late": `func TestMain(m *testing.M) { m.Run(); if read("../data/late") == "bad" { os.Exit(1) } }
		func TestIt(t *testing.T) { check(t) }`,
	"moved": `func TestIt(t *testing.T) {
		t.Run("away", func(t *testing.T) { t.Chdir("../data"); check(t, read("moved")) })
		check(t, read("back"))
	}`,
	"lister": `func TestIt(t *testing.T) {
		for _, entry := range os.Environ() { if entry == "LISTED=bad" { t.Fail() } }
	}`,
	"initialised": `import "dep/settings"
		func TestIt(t *testing.T) { check(t, settings.File, settings.Variable) }`,
	// The program is gone by the end, and the log shows only a temporary file.
	"child": `func TestIt(t *testing.T) {
		script := t.TempDir() + "/script"
		os.WriteFile(script, []byte("#!/bin/sh\n! grep -q bad ../data/child\n"), 0o700)
		p, err := os.StartProcess(script, []string{script}, &os.ProcAttr{})
		if err != nil { t.Fatal(err) }
		if state, _ := p.Wait(); !state.Success() { t.Fail() }
	}`,
}

// readInputs gives the text around the word of each variable and file.
// The files lie in folders that the manifest exempts, so only the witness can tie them to a package.
var readInputs = map[string]string{
	"LOGGED": "%s", "EARLY": "%s", "LISTED": "%s", "OF_DEP": "%s", "../outside": "%s", "built/embedded": "%s",
	"data/logged": "%s", "data/early": "%s", "data/computed": "%s", "data/listed/new": "%s", "data/child": "%s",
	"data/late": "%s", "data/moved": "%s", "moved/back": "%s", "data/dep": "%s",
	"deep/deep.go": "package deep; const Word = %q", "../dep/dep.go": "package dep; const Word = %q",
	"built/word_test.go": "package p; const word = %q",
}

const readingSettings = `package settings; import "os"
var data, _ = os.ReadFile("../data/dep")
var File, Variable = string(data), os.Getenv("OF_DEP")
`

const readingImports = "package p; import (\"os\"; \"testing\")\n"

const readingHelpers = `
func read(name string) string { data, _ := os.ReadFile(name); return string(data) }
func check(t *testing.T, values ...string) { for _, v := range values { if v == "bad" { t.Fail() } } }
`

// TestReuseHasTheOutcomesOfAFreshRun spoils each input once, in a seeded order and among harmless edits.
func TestReuseHasTheOutcomesOfAFreshRun(t *testing.T) {
	t.Parallel()
	program := binary(t)
	base := t.TempDir()
	random := rand.New(rand.NewPCG(1, 5))
	root := filepath.Join(base, "root")
	environ := append(cleanEnviron(t)(t.TempDir()), "OUTSIDE="+filepath.Join(base, "outside"))
	set := func(input, value string) {
		if input == strings.ToUpper(input) {
			environ = append(environ, input+"="+value)
			return
		}
		file := filepath.Join(root, input)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(value), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	set("go.mod", "module m\n\ngo 1.24\n\nrequire dep v0.0.0\n\nreplace dep => ../dep\n")
	set("../dep/go.mod", "module dep\n\ngo 1.24\n")
	set("../dep/settings/settings.go", readingSettings)
	set("canonrun.toml", "version = 1\n[reuse]\nignore_paths = ['data/**', 'moved/**']\n")
	for name, source := range readingPackages {
		set(name+"/it_test.go", readingImports+source+readingHelpers)
	}
	inputs := slices.Sorted(maps.Keys(readInputs))
	for _, input := range inputs {
		if readInputs[input] != "%s" || input == "built/embedded" || input == "data/child" { // The others are absent at first.
			set(input, fmt.Sprintf(readInputs[input], "good"))
		}
	}
	lock := exec.Command(program, "lock")
	lock.Dir = root
	lock.Env = environ
	if log, err := lock.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}

	runs := 0
	gate := func(args ...string) (folder string, outcomes map[string]string, carried int) {
		runs++
		out := filepath.Join(base, fmt.Sprint("out", runs))
		cmd := exec.Command(program, append(args, "--out", out)...)
		cmd.Dir = root
		cmd.Env = environ
		if log, err := cmd.CombinedOutput(); err != nil && cmd.ProcessState.ExitCode() != 1 {
			t.Fatalf("%v\n%s", err, log)
		}
		outcomes, carried = sealedOutcomes(t, out)
		outcomes["the run"] = map[bool]string{true: "passed", false: "failed"}[cmd.ProcessState.Success()]
		return out, outcomes, carried
	}
	earlier, green, _ := gate()
	if green["the run"] != "passed" {
		t.Fatalf("the first run has %v", green)
	}
	random.Shuffle(len(inputs), func(i, j int) { inputs[i], inputs[j] = inputs[j], inputs[i] })
	carried := 0
	for _, input := range inputs {
		set([]string{"notes.md", "CI_JOB_ID", "data/unread"}[random.IntN(3)], fmt.Sprint(random.Int()))
		set(input, fmt.Sprintf(readInputs[input], "bad"))
		spoilt, got, n := gate("--reuse", earlier)
		_, want, _ := gate()
		if diff := cmp.Diff(want, got); diff != "" || !slices.Contains(slices.Collect(maps.Values(want)), "failed") {
			t.Errorf("with %s spoilt, a fresh run has %v (-fresh +reused)\n%s", input, want, diff)
		}
		carried += n
		set(input, fmt.Sprintf(readInputs[input], "good"))
		if random.IntN(2) == 0 { // Reusing the red run lets a stale failure show too.
			if earlier, got, _ = gate("--reuse", spoilt); !maps.Equal(got, green) {
				t.Errorf("with %s mended, got %v, want %v", input, got, green)
			}
		}
	}
	if carried == 0 {
		t.Error("nothing was carried")
	}
}

func sealedOutcomes(t *testing.T, folder string) (outcomes map[string]string, carried int) {
	t.Helper()
	var record struct {
		Tests []struct {
			ID, Outcome string
			ReusedFrom  string `json:"reused_from"`
		}
	}
	data, err := os.ReadFile(filepath.Join(folder, "traceability.json"))
	if err := errors.Join(err, json.Unmarshal(data, &record)); err != nil {
		t.Fatal(err)
	}
	outcomes = map[string]string{}
	for _, row := range record.Tests {
		if outcomes[row.ID] = row.Outcome; row.ReusedFrom != "" {
			carried++
		}
	}
	return outcomes, carried
}
