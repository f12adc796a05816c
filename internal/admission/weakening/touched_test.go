package weakening

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/tree"
)

func TestTouchedDirs(t *testing.T) {
	past := tree.Commit{}
	for name, imports := range map[string]string{
		"core/core.go": ``, "core/stub.go": `"testing"`, "core/core_test.go": ``,
		"app/app.go": `"m/core"`, "app/app_test.go": `"m/core"; "m/outer"`,
		"inner/inner.go": `"testing"`, "outer/outer.go": `"m/inner"`,
		"rows/rows.go": ``, "rows/all.json": ``, "table/table_test.go": `"m/rows"`,
		"table/testdata/a.txt": ``, "shared/testdata/b.txt": ``, "far/far_test.go": `"../shared/testdata"`,
		"docs/page.md": ``,
	} {
		past[name] = []byte("package p\nimport (" + imports + ")\n")
	}
	now := maps.Clone(past)
	now["core/stub.go"], now["table/testdata/new.txt"] = []byte("package p\n"), nil
	for changed, want := range map[string]string{
		"core/core_test.go": "core", "core/core.go": "core", "core/stub.go": "app core", "inner/inner.go": "app inner outer",
		"rows/rows.go": "rows table", "rows/all.json": "rows table", "shared/testdata/b.txt": "far",
		"table/testdata/a.txt": "far table", "table/testdata/new.txt": "", "docs/page.md": "",
	} {
		touched, err := TouchedDirs(past, NewTree(now, tree.Modules{{Dir: ".", Path: "m"}}), []string{changed})
		if got := strings.Join(slices.Sorted(maps.Keys(touched)), " "); got != want || err != nil {
			t.Errorf("%s touches %q, want %q; %v", changed, got, want, err)
		}
	}
}
