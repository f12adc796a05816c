package watch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	for run := 1; run <= repeatLimit; run++ {
		drawn := fmt.Sprint("a/out", run)
		write(t, w, drawn, "a/a.go", "a/testdata/golden", drawn)
		if run < repeatLimit {
			expect(t, w, "a/a.go", drawn, "a/testdata/golden")
		} else {
			expect(t, w, "a/a.go")
		}
	}
	write(t, w, "new", "a/a.go")
	expect(t, w, "a/a.go")
	write(t, w, "new", "a/testdata/golden")
	expect(t, w, "a/testdata/golden")
}
