package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. One may import only those of later rows.
var layers = [][]string{
	{"cmd/canonrun"},
	{"internal/gate/lock", "internal/gate/bisect"},
	{"internal/gate", "internal/evidence/merge", "internal/evidence/history"},
	{"internal/reuse", "internal/gate/basetests"},
	{"internal/reuse/inputs"},
	{"internal/gate/admit", "internal/gate/build"},
	{"internal/gate/load", "internal/evidence/verify"},
	{"internal/report", "internal/runner/secrets", "internal/gate/watch"},
	{"internal/finding/rulebook"},
	{"internal/traceability", "internal/runner"},
	{"internal/admission/drift", "internal/runner/framework"},
	{"internal/admission"},
	{"internal/inventory/discover", "internal/admission/weakening", "internal/runner/service"},
	{"internal/gotool", "internal/traceability/requirement", "internal/traceability/scenario"},
	{"internal/evidence/observation", "internal/gotool/bincache"},
	{"internal/inventory/buildtags", "internal/runner/events"},
	{"internal/inventory"},
	{"internal/manifest", "internal/evidence"},
	{"internal/gotool/flags"},
	{"internal/inventory/shard", "internal/gotool/coverage"},
	{"internal/tree"},
	{"internal/finding", "internal/inventory/syntax", "internal/inventory/gherkin", "internal/runner/proc", "internal/reuse/witness"},
	{"internal/fault"},
}

// apart measures canonrun from outside: it imports none of the layers, and none imports it.
const apart = "tools/benchmark"

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, dir) })
}

// TestImportsPointDown reads the files themselves, so that those of every platform count.
func TestImportsPointDown(t *testing.T) {
	project := os.DirFS("../..")
	checked := 0
	check := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from := path.Dir(name)
		if from != apart && layerOf(from) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/canonrun/canonrun/"); ours {
				if checked++; from == apart || layerOf(to) <= layerOf(from) {
					t.Errorf("%s may not import %s", name, to)
				}
			}
		}
		return nil
	}
	for _, top := range []string{"cmd", "internal", "tools"} {
		if err := fs.WalkDir(project, top, check); err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Error("no import was checked: has the module's path changed?")
	}
}
