package traceability

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

// runOf reads a run of one test from words such as "failed+x=failed+y=passed". One that starts with / ran only some subtests.
func runOf(words string) *Record {
	r := new(Record)
	words, narrowed := strings.CutPrefix(words, "/")
	if narrowed {
		r.Run.Flags.Run = "A/some"
	}
	parts := strings.Split(words, "+")
	row := Row{ID: "m.A", Outcome: inventory.Outcome(parts[0])}
	if row.Outcome != inventory.NotSelected && row.Outcome != inventory.NotRun {
		row.Attempts = []Attempt{{Outcome: row.Outcome}}
	}
	for _, part := range parts[1:] {
		name, outcome, _ := strings.Cut(part, "=")
		row.Subtests = append(row.Subtests, Subtest{Name: name, Outcome: inventory.Outcome(outcome)})
	}
	r.Traceability.Tests = []Row{row}
	return r
}

func TestWhichTestsAreOutstanding(t *testing.T) {
	for newestFirst, want := range map[string]bool{
		"failed passed":       true,
		"passed failed":       false,
		"not-selected failed": true,
		"not-run passed":      true,
		"/passed+x=passed failed+x=failed+y=passed":                  false,
		"/passed+x=passed failed+x=failed+y=failed":                  true,
		"/passed+x=passed /passed+y=passed failed+x=failed+y=failed": false,
		"/passed+x=passed failed":                                    true,
	} {
		var o Outstanding
		for words := range strings.FieldsSeq(newestFirst) {
			o.Add(runOf(words))
		}
		if _, got := o.Dirs["m.A"]; got != want {
			t.Errorf("%s: got %t", newestFirst, got)
		}
	}
}
