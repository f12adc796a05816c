package gotool

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
)

func mustBuild(t *testing.T, cacheDir string, pkgs []*Package) Built {
	t.Helper()
	builder := Builder{Cache: openCache(t, cacheDir), Events: io.Discard, Progress: func(int) {}, Notef: t.Logf}
	builder.Ready = func(*Package, string) {}
	built, err := builder.Build(t.Context(), pkgs)
	must(t, err)
	if len(built.Failures) > 0 {
		t.Fatal(built.Failures[0].Output)
	}
	return built
}

func TestABinaryIsKeptOnlyUnderTheKeyOfItsSources(t *testing.T) {
	t.Parallel()
	p := newProject(t, module)
	cacheDir := t.TempDir()
	pkgs := p.load().Packages[:1]

	// go links this file in, although it came too late for the key.
	p.write("-- b/late.go --\npackage b\n")
	mustBuild(t, cacheDir, pkgs)
	must(t, os.Remove(filepath.Join(p.dir, "b/late.go")))
	if built := mustBuild(t, cacheDir, pkgs); built.Linked != 1 || built.Kept != 0 {
		t.Errorf("after a file came and went: %+v", built)
	}
	if built := mustBuild(t, cacheDir, pkgs); built.Linked != 0 || built.Kept != 1 {
		t.Errorf("with nothing changed: %+v", built)
	}
}

func TestBuildLogPassesOnOnlyFailures(t *testing.T) {
	const handedOver = `{"Action":"start","Package":"m/a"}
{"Action":"pass","Package":"m/a"}
go: a message in plain text
`
	const failed = `{"ImportPath":"m/c","Action":"build-output","Output":"c.go:1: wrong\n"}
{"ImportPath":"m/c","Action":"build-fail"}
{"Action":"output","Package":"m/b","Output":"FAIL\tm/b [build failed]\n"}
{"Action":"fail","Package":"m/b","FailedBuild":"m/c"}
`
	var passedOn strings.Builder
	builder := &Builder{Events: &passedOn, Progress: func(int) {}}
	log := buildLog{builder: builder, reports: map[string]*buildReport{}}
	var built string
	log.handedOver = func(importPath string) { built += importPath }
	for line := range strings.Lines(handedOver + failed) {
		must(t, log.add([]byte(line)))
	}

	if passedOn.String() != failed || builder.done != 2 {
		t.Errorf("%d packages done, and passed on:\n%s", builder.done, &passedOn)
	}
	if built != "m/a" {
		t.Errorf("handed over: %q", built)
	}
	culprit := log.of("m/b").end.FailedBuild
	if output := log.of(culprit).output.String(); strings.TrimSpace(output) != "c.go:1: wrong" {
		t.Errorf("the culprit %q has the output %q", culprit, output)
	}
}

func TestBatchesFitACommandLine(t *testing.T) {
	var pkgs []*Package
	for range 100 {
		pkgs = append(pkgs, &Package{ImportPath: strings.Repeat("x", 1000)})
	}
	count := 0
	for _, batch := range batches(pkgs) {
		count += len(batch)
		if length := len(strings.Join(importPaths(batch), " ")); length > 30<<10 {
			t.Errorf("a batch takes %d bytes", length)
		}
	}
	if count != len(pkgs) {
		t.Errorf("the batches hold %d packages", count)
	}
}

func openCache(t *testing.T, dir string) *bincache.Cache {
	t.Helper()
	c, err := bincache.Open(dir, "")
	if err != nil || c.Problem != nil {
		t.Fatal(err, c.Problem)
	}
	t.Cleanup(c.Close)
	return c
}
