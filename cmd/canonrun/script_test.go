package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// scratch holds the binary under test for as long as the tests run.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "canonrun-test"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// buildOnce waits for the first test that needs the binary, so that listing stays quick.
var buildOnce = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "build", "-ldflags=-w", "-o", scratch+string(filepath.Separator), ".").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return exec.LookPath(filepath.Join(scratch, "canonrun"))
})

// binary returns the path of the real canonrun. Under -short it skips the test, which keeps the quick tier quick.
func binary(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the built command")
	}
	path, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// cleanEnviron is an environment that shares go's caches with the developer's
// and nothing else, for a private home folder.
func cleanEnviron(t *testing.T) func(home string) []string {
	t.Helper()
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GONOSUMDB", "GOSUMDB", "GOROOT"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(string(out), "\n")
	path := strings.Join([]string{filepath.Dir(binary(t)), filepath.Join(values[5], "bin"), os.Getenv("PATH")}, string(os.PathListSeparator))
	shared := []string{"PATH=" + path, "GOTOOLCHAIN=local", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test"}
	for i, name := range names[:5] {
		shared = append(shared, name+"="+values[i])
	}
	for _, name := range []string{"SSL_CERT_FILE", "HTTPS_PROXY", "NO_PROXY", "SYSTEMROOT", "TMP"} {
		if value, ok := os.LookupEnv(name); ok {
			shared = append(shared, name+"="+value)
		}
	}
	return func(home string) []string {
		// With telemetry on, go leaves a process of its own behind in every new home.
		telemetry := filepath.Join(home, "telemetry")
		if err := os.MkdirAll(telemetry, 0o777); err != nil {
			t.Error(err)
		}
		if err := os.WriteFile(filepath.Join(telemetry, "mode"), []byte("off"), 0o666); err != nil {
			t.Error(err)
		}
		return append([]string{"HOME=" + home, "TEST_TELEMETRY_DIR=" + telemetry, "CANONRUN_CACHE=" + filepath.Join(home, "cache")}, shared...)
	}
}

// runScripts runs one folder of testdata/script. A script's files are unpacked
// into a folder whose name has a space and an accent; $HOME and $TMPDIR lie outside it.
func runScripts(t *testing.T, folder string, extraEnviron ...string) {
	t.Parallel()
	environ := cleanEnviron(t)
	project, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(project, "testdata", "script", folder), Cmds: scriptCommands(), RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			root := filepath.Join(env.WorkDir, "my módule")
			entries, err := os.ReadDir(env.WorkDir)
			if err != nil {
				return err
			}
			if err := os.Mkdir(root, 0o777); err != nil {
				return err
			}
			for _, entry := range entries {
				if entry.Name() != ".tmp" {
					if err := os.Rename(filepath.Join(env.WorkDir, entry.Name()), filepath.Join(root, entry.Name())); err != nil {
						return err
					}
				}
			}
			env.Cd = root
			env.Vars = append(append(env.Vars, environ(filepath.Join(env.WorkDir, "home"))...), "ROOT="+root, "PROJECT="+project)
			temp := filepath.Join(env.WorkDir, ".tmp")
			env.Vars = append(env.Vars, "TMPDIR="+temp, "TMP="+temp) // Scripts name the first, and Windows reads the second.
			env.Vars = append(env.Vars, extraEnviron...)
			return nil
		},
	})
}

// withoutCache has canonrun keep no binaries: computing their keys is wasted on a script that runs it once.
// A relative XDG_CACHE_HOME leaves it no default folder.
func withoutCache() []string { return []string{"CANONRUN_CACHE=", "XDG_CACHE_HOME=none"} }

// TestGate holds situations in which go test misleads, and their healthy twins.
func TestGate(t *testing.T) { runScripts(t, "gate", withoutCache()...) }

// TestReleased holds the promise that what a release wrote stays readable.
func TestReleased(t *testing.T) { runScripts(t, "released") }
