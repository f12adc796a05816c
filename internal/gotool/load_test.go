package gotool

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLoadGivesOnePackageForEachFolder(t *testing.T) {
	t.Parallel()
	// The folder a.test has the import path of the main that go generates for a.
	loaded := newProject(t, module+"-- a.test/t.go --\npackage t\n-- excluded/e.go --\npackage e\n").load()
	var got []string
	for _, p := range loaded.Packages {
		got = append(got, fmt.Sprint(p.Dir, " ", p.ImportPath, " ", slices.Sorted(slices.Values(p.TestFiles)), p.Errors))
	}
	want := []string{"a m/a [a/a_test.go a/x_test.go] []", "a.test m/a.test [] []", "b m/b [] []", "c m/c [] []"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	files := strings.Join(slices.Sorted(maps.Keys(loaded.Inputs.Files)), " ")
	if files != "a.test/t.go a/a.go a/a_test.go a/inner.txt a/outer.txt a/x_test.go b/b.go b/web/page c/c.go" {
		t.Errorf("inputs: %s", files)
	}
}

func TestLoadReportsABadGoMod(t *testing.T) {
	t.Parallel()
	loaded := newProject(t, command+"-- go.mod --\nmodule m\nnonsense here\n").load()
	if len(loaded.Packages) > 0 || !strings.Contains(loaded.Problem, "unknown directive: nonsense") {
		t.Errorf("got %+v", loaded)
	}
}

func TestRelocate(t *testing.T) {
	root := t.TempDir()
	unit := Unit{Root: root, File: "sub/go.mod"}
	for output, want := range map[string]string{
		"./a.go:1:2: wrong\n":                    "sub/a.go:1:2: wrong\n",
		"../b/b.go:1: wrong":                     "b/b.go:1: wrong",
		filepath.Join(root, "a.go") + ":1: x":    "a.go:1: x",
		"# m/a.go: a heading":                    "# m/a.go: a heading",
		"\tother declaration at a.go:3":          "\tother declaration at a.go:3",
		"vet: see a.go:3\nb.go:4: second line\n": "vet: see a.go:3\nsub/b.go:4: second line\n",
	} {
		if got := unit.Relocate(output); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
