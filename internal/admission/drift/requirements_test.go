package drift

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestWhichRequirementsHaveGone(t *testing.T) {
	type all = []inventory.Requirement
	one := func(prefix, id, text string) inventory.Requirement {
		return inventory.Requirement{ID: prefix + id, Prefix: prefix, Text: text}
	}
	for name, c := range map[string]struct {
		before, after all
		want          string
	}{
		"deleted":       {all{one("", "A-1", "x")}, nil, "A-1 deleted"},
		"retired":       {all{one("", "A-1", "x")}, all{{ID: "A-1", Retired: true}}, "A-1 retired"},
		"long retired":  {all{{ID: "A-1", Retired: true}}, nil, ""},
		"reworded":      {all{one("", "A-1", "x")}, all{one("", "A-1", "y")}, ""},
		"new prefix":    {all{one("a/", "A-1", "x")}, all{one("b/", "A-1", "x")}, ""},
		"new revision":  {all{one("", "req~a~1", "x")}, all{one("", "req~a~2", "y")}, ""},
		"only a number": {all{one("a/", "A-1", "x")}, all{one("b/", "A-1", "y")}, "a/A-1 deleted"},
		"two into one":  {all{one("a/", "A-1", "x"), one("b/", "A-1", "x")}, all{one("c/", "A-1", "x")}, "b/A-1 deleted"},
	} {
		var got []string
		for _, change := range (State{Requirements: c.after}).withRequirements(nil, textsOf(c.before), nil) {
			got = append(got, change.Requirement+" "+change.Loss.What)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
