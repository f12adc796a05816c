package traceability

import (
	"slices"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestWhichLinksASkipHides(t *testing.T) {
	type declared = []inventory.Subtest
	first := inventory.Subtest{Name: "a", Line: 1, Attrs: []string{"R-1"}}
	for _, c := range []struct {
		name     string
		subtests declared
		want     []string
	}{
		{"its own", declared{first, {Name: "b", Line: 2, Attrs: []string{"R-1"}}}, []string{"R-1/b"}},
		{"one below it", declared{first, {Name: "b", Line: 2}, {Name: "b/c", Line: 3, Attrs: []string{"R-1"}}}, []string{"R-1/b"}},
		{"another row's id", declared{first, {Name: "b", Line: 1, Attrs: []string{"R-2"}}}, []string{"R-2/b"}},
		{"no link", declared{first, {Name: "b", Line: 2}}, nil},
		{"names that the source does not fix", nil, []string{"R-1/b"}},
	} {
		test := Row{
			declared: &inventory.Test{Subtests: c.subtests},
			Subtests: []Subtest{{Name: "a", Outcome: inventory.Passed}, {Name: "b", Outcome: inventory.Skipped}},
			links:    []attrLink{{Requirement: "R-1", Subtest: "/a", Outcome: inventory.Passed}},
		}
		var got []string
		for _, a := range test.hiddenLinks() {
			got = append(got, a.Requirement+a.Subtest)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: hidden are %q, want %q", c.name, got, c.want)
		}
	}
}
