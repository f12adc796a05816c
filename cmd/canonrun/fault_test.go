//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// faultSource panics a single time, at the place that FAULT names, when the service is up.
const faultSource = `package fault

import (
	"os"
	"sync"
)

var injected sync.Once

func Inject(place string) {
	if _, err := os.Stat(os.Getenv("UP")); err == nil && os.Getenv("FAULT") == place {
		injected.Do(func() { panic("injected") })
	}
}
`

// faultPlaces holds methods by their file. Stage is called by the main goroutine, Step by a worker, and Event by the one
// that copies a child's output. ScanPaths comes just before the teardown, and collectLogs is a part of it.
var faultPlaces = map[string][]string{
	"cmd/canonrun/progress.go":           {"Stage", "Step"},
	"cmd/canonrun/output.go":             {"Event"},
	"internal/runner/secrets/paths.go":   {"ScanPaths"},
	"internal/runner/service/service.go": {"collectLogs"},
}

// withFaults returns the source of a file whose methods of these names first call fault.Inject.
func withFaults(original string, methods []string) string {
	var source strings.Builder
	for line := range strings.Lines(original) {
		source.WriteString(line)
		if strings.HasPrefix(line, "package ") {
			source.WriteString("import injector \"github.com/canonrun/canonrun/internal/fault\"\n")
		}
		for _, method := range methods {
			if strings.HasPrefix(line, "func (") && strings.Contains(line, ") "+method+"(") {
				fmt.Fprintf(&source, "injector.Inject(%q)\n", method)
			}
		}
	}
	return source.String()
}

// faultyBinary builds canonrun with an overlay, in which each of faultPlaces can panic.
func faultyBinary(t *testing.T) string {
	t.Helper()
	module, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{"internal/fault/inject.go": {Data: []byte(faultSource)}}
	for name, methods := range faultPlaces {
		data, err := os.ReadFile(filepath.Join(module, name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = &fstest.MapFile{Data: []byte(withFaults(string(data), methods))}
	}

	dir := t.TempDir()
	replace := map[string]string{}
	for name := range files {
		replace[filepath.Join(module, name)] = filepath.Join(dir, name)
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	files["overlay"] = &fstest.MapFile{Data: overlay}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-ldflags=-w", "-overlay", filepath.Join(dir, "overlay"), "-o", dir, ".")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "canonrun")
}

func TestAPanicExits3AndCleansUp(t *testing.T) {
	environ := cleanEnviron(t)(t.TempDir())
	faulty := faultyBinary(t)
	root := t.TempDir()
	outside := t.TempDir()
	up := filepath.Join(outside, "up")
	err := os.CopyFS(root, fstest.MapFS{
		"go.mod":    {Data: []byte("module example.test/m\n\ngo 1.26\n")},
		"a_test.go": {Data: []byte("package m\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.Log(1) }\n")},
		"canonrun.toml": {Data: fmt.Appendf(nil, `version = 1
[[profile]]
name = "live"
services = ["s"]
[[service]]
name = "s"
detached = true
start = ["touch", %q]
health = ["test", "-e", %[1]q]
stop = ["rm", %[1]q]
`, up)},
	})
	if err != nil {
		t.Fatal(err)
	}
	run := func(place string, args ...string) (int, string) {
		cmd := exec.Command(faulty, args...)
		cmd.Dir = root
		cmd.Env = append([]string{"UP=" + up, "FAULT=" + place}, environ...)
		out, _ := cmd.CombinedOutput() // The status says more.
		return cmd.ProcessState.ExitCode(), string(out)
	}
	if code, out := run("", "lock"); code != 0 {
		t.Fatal(out)
	}

	for _, place := range slices.Concat(slices.Collect(maps.Values(faultPlaces))...) {
		code, out := run(place, "--profile", "live", "--out", filepath.Join(outside, "run"))
		if code != 3 || !strings.Contains(out, "internal error: injected") || strings.Contains(out, "goroutine") {
			t.Errorf("%s: status %d:\n%s", place, code, out)
		}
		if left, err := os.ReadDir(outside); err != nil || len(left) > 0 {
			t.Fatalf("%s: the service or the draft is left: %v, %v", place, left, err)
		}
	}
}
