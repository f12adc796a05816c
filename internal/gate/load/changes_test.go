package load

import (
	"testing"

	"github.com/canonrun/canonrun/internal/evidence/observation"
)

func TestWhatAChangeMeansAtTheDesk(t *testing.T) {
	used := usedDirs{tested: map[string]bool{"x/a": true}, compiled: map[string]bool{"x/a": true, "b": true}}
	for _, c := range []struct {
		path               string
		class              observation.Class
		concerns, writable bool
	}{
		{"x/a/a_test.go", observation.GoSource, true, false},
		{"b/b.go", observation.GoSource, true, false},
		{"b/b_test.go", observation.GoSource, false, false},
		{"c/c.go", observation.GoSource, false, false},
		{"vendor/v/v.go", observation.GoSource, true, false},
		{"go.mod", observation.BuildInput, true, false},
		{"x/a/testdata/embedded", observation.BuildInput, true, true},
		{"x/a/testdata/f", observation.Fixture, true, true},
		{"testdata/f", observation.Fixture, true, true},
		{"c/testdata/f", observation.Fixture, false, true},
		{"x/a/README.md", observation.Tracked, false, true},
		{"x/a/page.golden", observation.Tracked, true, true},
		{"_gen/main.go", observation.Tracked, false, false},
		{"canonrun.lock", observation.Tracked, false, false},
	} {
		change := observation.Change{Path: c.path, Class: c.class}
		if concerns, writable := used.concerns(change), writable(change); concerns != c.concerns || writable != c.writable {
			t.Errorf("%s: concerns the run %t, writable %t; want %t, %t", c.path, concerns, writable, c.concerns, c.writable)
		}
	}
}
