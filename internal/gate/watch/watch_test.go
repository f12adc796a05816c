package watch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/tree"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func write(t *testing.T, w *Watcher, text string, names ...string) {
	t.Helper()
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(w.abs(name)), 0o777))
		must(t, os.WriteFile(w.abs(name), []byte(text), 0o666))
	}
}

func start(t *testing.T) *Watcher {
	t.Helper()
	root := t.TempDir()
	w := &Watcher{Scope: Scope{Git: tree.Git{Dir: root}, Outputs: []string{filepath.Join(root, "cover.out")}, Notef: t.Logf}}
	must(t, exec.Command("git", "init", "-q", root).Run())
	write(t, w, "*.log\n/build/\n*.pb.go\n", ".gitignore")
	write(t, w, "old", "a/a.go", "a/testdata/golden", "printed")
	stream, err := os.Stat(w.abs("printed"))
	must(t, err)
	w.Streams = append(w.Streams, stream)
	if w, err = Start(t.Context(), w.Scope); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { must(t, w.Close()) })
	return w
}

func expect(t *testing.T, w *Watcher, want ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if got, err := w.Next(ctx); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q (error: %v), want %q", got, err, want)
	}
}

func TestOnlySavesCount(t *testing.T) {
	t.Parallel()
	w := start(t)
	write(t, w, "new", "a/.a.go.swp", "a/a.go~", "a/#a.go#", "a/.#a.go", ".git/x", ".canonrun/runs/x", "a/x.log", "build/x",
		"cover.out", "printed", "a/x.pb.go", "a/next")
	write(t, w, "old", "a/testdata/golden")
	must(t, os.Rename(w.abs("a/next"), w.abs("a/a.go")))
	expect(t, w, "a/a.go", "a/x.pb.go")
	must(t, os.Rename(w.abs("a/testdata"), w.abs("data")))
	expect(t, w, "a/testdata/golden", "data/golden")
}

func TestASaveInANewFolderWakesIt(t *testing.T) {
	t.Parallel()
	w := start(t)
	write(t, w, "old", "b/c/c.go")
	expect(t, w, "b/c/c.go")
	time.AfterFunc(5*quiet, func() { write(t, w, "new", "b/c/c.go") })
	expect(t, w, "b/c/c.go")
}

func TestWhatEveryRunWritesStartsNone(t *testing.T) {
	t.Parallel()
	w := start(t)
	for run := 1; run < outputAt; run++ {
		drawn := fmt.Sprint("a/out", run, "/file")
		write(t, w, drawn, "a/a.go", "a/testdata/golden", drawn)
		expect(t, w, "a/a.go", drawn, "a/testdata/golden")
	}
	write(t, w, "last", "a/a.go", "a/testdata/golden", "a/out/file")
	expect(t, w, "a/a.go")

	// The same file is heard again when it is saved between runs.
	write(t, w, "the test's", "a/testdata/golden")
	if _, err := w.noteRun(t.Context()); err != nil || len(w.saved) > 0 {
		t.Fatalf("heard %v (error: %v)", w.saved, err)
	}
	write(t, w, "saved", "a/testdata/golden")
	must(t, w.noteSaves(t.Context(), nil))
	expect(t, w, "a/testdata/golden")
	write(t, w, "saved during that run", "a/testdata/golden")
	expect(t, w, "a/testdata/golden")
}

func TestEveryChainOfRunsEnds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name string
		file func(run int) string
		want int
	}{
		{"one fixture", func(int) string { return "golden" }, outputAt},
		{"Go code", func(int) string { return "gen.go" }, goOutputAt},
		{"two files in turn", func(run int) string { return fmt.Sprint("log", run%2) }, anyOutputAt},
	} {
		var r repeats
		runs := 0
		for left := 1; left > 0 && runs < 100; runs++ {
			written := change{edit(c.file(runs), tree.Changed), c.file(runs)}
			r.addRun([]change{written})
			left = r.runsLeft(written)
		}
		if runs != c.want {
			t.Errorf("%s: %d runs, want %d", c.name, runs, c.want)
		}
	}
}

func TestWhatGoCompiledIsFollowed(t *testing.T) {
	t.Parallel()
	w := start(t)
	outside, _ := tree.Relative(w.Git.Dir, t.TempDir())
	write(t, w, "old", "build/gen/old.go", "build/gen/new.go", outside+"/lib.go")
	long := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(w.abs("build/gen/old.go"), long, long))
	must(t, os.Chtimes(w.abs(outside+"/lib.go"), long, long))
	must(t, os.Chtimes(w.abs("build/gen/new.go"), time.Now(), time.Now()))
	w.Follow(Compiled{Files: []string{w.abs("build/gen/old.go"), w.abs("build/gen/new.go"), w.abs(outside + "/lib.go")}})
	expect(t, w, "build/gen/new.go") // It was written during the run.

	time.AfterFunc(5*quiet, func() { write(t, w, "new", outside+"/notes", "build/other.go", outside+"/lib.go") })
	expect(t, w, outside+"/lib.go")
	if err := os.RemoveAll(w.abs("build")); err != nil && runtime.GOOS == "windows" {
		t.Skip("this file system keeps a removed folder for as long as it is watched:", err)
	} else {
		must(t, err)
	}
	expect(t, w, "build/gen/new.go", "build/gen/old.go")
	time.AfterFunc(5*quiet, func() { write(t, w, "new", "build/gen/third.go") })
	expect(t, w, "build/gen/third.go")
}

func TestASaveAfterABurstIsHeard(t *testing.T) {
	t.Parallel()
	w := start(t)
	for i := range keptEvents {
		write(t, w, "swap", fmt.Sprint("a/", i, "~"))
	}
	write(t, w, "new", "b/b.go")
	expect(t, w, "b/b.go")
}

// The limit stands in for kqueue's, on any system.
func TestSavesAreHeardPastTheLimitOnOpenFiles(t *testing.T) {
	t.Parallel()
	var notes []string
	notef := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	w, err := startWithin(t.Context(), Scope{Git: tree.Git{Dir: t.TempDir()}, Notef: notef}, 5)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	write(t, w, "old", "a/a.go")
	expect(t, w, "a/a.go")
	if len(notes) > 0 {
		t.Errorf("within the limit it noted %q", notes)
	}

	write(t, w, "old", "b/1", "b/2")
	expect(t, w, "b/1", "b/2")
	time.AfterFunc(5*quiet, func() { write(t, w, "new", "a/a.go") })
	expect(t, w, "a/a.go")
	if watched := w.events.WatchList(); len(watched) > 0 || len(notes) != 1 {
		t.Errorf("past the limit it watches %q, and noted %q", watched, notes)
	}
}
