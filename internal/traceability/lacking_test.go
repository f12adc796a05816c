package traceability

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/inventory"
)

func TestPartsDoNotAddUpToAJudgingTestMain(t *testing.T) {
	for _, c := range []struct {
		main inventory.Main
		// runs holds the tests that each run selects.
		runs, filter string
		split        bool
	}{
		{"", "A B", "x", false},
		{inventory.MainPrepares, "A B", "x", false},
		{inventory.MainJudges, "A B", "x", true},
		{inventory.MainJudges, "A B", "", true},
		{inventory.MainJudges, "AB -", "x", false},
		{inventory.MainJudges, "A AB B", "x", false},
		{inventory.MainReadsFilter, "- AB", "", false},
		{inventory.MainReadsFilter, "- AB", "x", true},
	} {
		var runs []*join
		for selected := range strings.FieldsSeq(c.runs) {
			inv := &inventory.Inventory{Mains: map[string]inventory.Main{"p": c.main}}
			observed := new(observation.Observations)
			for _, name := range []string{"A", "B"} {
				test := inventory.Test{Name: name, Kind: inventory.KindTest, File: "p/a_test.go"}
				if !strings.Contains(selected, name) {
					test.LeftOut = &inventory.LeftOut{Outcome: inventory.NotSelected}
				}
				inv.Tests = append(inv.Tests, test)
			}
			observed.Flags.Skip = c.filter
			runs = append(runs, newJoin(inv, observed))
		}
		if got := splitMains(runs); (len(got) > 0) != c.split {
			t.Errorf("%+v: %q", c, got)
		}
	}
}
