//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// faultSource panics a single time, at the place that FAULT names, when the service is up.
const faultSource = `
var faulted sync.Once

func injectFault(place string) {
	if _, err := os.Stat(os.Getenv("UP")); err == nil && os.Getenv("FAULT") == place {
		faulted.Do(func() { panic("injected") })
	}
}
`

// faultyBinary builds canonrun with an overlay, in which three methods of progress call injectFault.
func faultyBinary(t *testing.T) string {
	t.Helper()
	original, err := filepath.Abs("progress.go")
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(original)
	if err != nil {
		t.Fatal(err)
	}

	var source strings.Builder
	for line := range strings.Lines(string(data)) {
		source.WriteString(line)
		if line == "package main\n" && !strings.Contains(string(data), `"os"`) {
			source.WriteString("import \"os\"\n")
		}
		for _, method := range []string{"Stage", "Step", "Event"} {
			if strings.HasPrefix(line, "func (g *progress) "+method+"(") {
				fmt.Fprintf(&source, "injectFault(%q)\n", method)
			}
		}
	}

	dir := t.TempDir()
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {original: filepath.Join(dir, "progress.go")}})
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{"progress.go": {Data: []byte(source.String() + faultSource)}, "overlay": {Data: overlay}}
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

	// Stage is called by the main goroutine, Step by a worker, and Event by the one that copies a child's output.
	for _, place := range []string{"Stage", "Step", "Event"} {
		code, out := run(place, "--profile", "live", "--out", filepath.Join(outside, "run"))
		if code != 3 || !strings.Contains(out, "internal error: injected") || strings.Contains(out, "goroutine") {
			t.Errorf("%s: status %d:\n%s", place, code, out)
		}
		if left, err := os.ReadDir(outside); err != nil || len(left) > 0 {
			t.Fatalf("%s: the service or the draft is left: %v, %v", place, left, err)
		}
	}
}
