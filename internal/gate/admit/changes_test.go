package admit

import (
	"testing"

	"github.com/canonrun/canonrun/internal/tree"
)

func TestWhatAChangeMeansAtTheDesk(t *testing.T) {
	used := usedDirs{tested: map[string]bool{"x/a": true}, compiled: map[string]bool{"x/a": true, "b": true}}
	for _, c := range []struct {
		path               string
		class              tree.Class
		concerns, writable bool
	}{
		{"x/a/a_test.go", tree.GoSource, true, false},
		{"b/b.go", tree.GoSource, true, false},
		{"b/b_test.go", tree.GoSource, false, false},
		{"c/c.go", tree.GoSource, false, false},
		{"vendor/v/v.go", tree.GoSource, true, false},
		{"go.mod", tree.BuildInput, true, false},
		{"x/a/testdata/embedded", tree.BuildInput, true, true},
		{"x/a/testdata/f", tree.Fixture, true, true},
		{"testdata/f", tree.Fixture, true, true},
		{"c/testdata/f", tree.Fixture, false, true},
		{"x/a/README.md", tree.Tracked, false, true},
		{"x/a/page.golden", tree.Tracked, true, true},
		{"_gen/main.go", tree.Tracked, false, false},
		{"canonrun.lock", tree.Tracked, false, false},
	} {
		change := tree.Change{Path: c.path, Class: c.class}
		if concerns, writable := used.concerns(change), writable(change); concerns != c.concerns || writable != c.writable {
			t.Errorf("%s: concerns the run %t, writable %t; want %t, %t", c.path, concerns, writable, c.concerns, c.writable)
		}
	}
}
