package lock

import (
	"slices"
	"testing"

	"github.com/canonrun/canonrun/internal/traceability"
)

func TestRequirementChanges(t *testing.T) {
	r := func(id, text string, state traceability.RequirementState) traceability.Requirement {
		return traceability.Requirement{ID: id, Text: text, State: state}
	}
	var got []string
	for _, c := range requirementChanges(
		[]traceability.Requirement{r("A", "a", "verified"), r("B", "b", "verified"), r("C", "c", "uncovered"), r("D", "d", "verified")},
		[]traceability.Requirement{r("A", "a2", "suspect"), r("B", "b", "retired"), r("x/D", "d", "verified"), r("E", "e", "verified")},
	) {
		got = append(got, c.Change+" "+c.ID)
	}
	if want := []string{"changed A", "unproven A", "retired B", "renamed x/D", "added E", "removed C"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
