package traceability

import (
	"fmt"
	"strings"
	"testing"
)

func TestHierarchy(t *testing.T) {
	// A word is id=state, and then <parent for each parent. The result has a dot for each level, and * for a finding.
	for given, want := range map[string]string{
		"C=verified<B A=uncovered B=uncovered<A":         "A=verified .B=verified ..C=verified",
		"A=uncovered B=uncovered<A C=failed<A":           "A=failed .B=uncovered* .C=failed",
		"A=uncovered B=suspect<A C=uncovered<A":          "A=uncovered .B=suspect* .C=uncovered*",
		"A=uncovered B=not-executed<A C=suspect<A":       "A=suspect .B=not-executed .C=suspect*",
		"A=uncovered B=retired<A C=verified<A":           "A=verified .B=retired .C=verified",
		"A=uncovered B=retired<A":                        "A=uncovered* .B=retired",
		"A=retired B=uncovered<A":                        "A=retired .B=uncovered*",
		"A=verified B=failed<A":                          "A=failed .B=failed",
		"A=verified B=verified<A C=not-executed<B":       "A=not-executed .B=not-executed ..C=not-executed",
		"A=verified B=uncovered<A":                       "A=uncovered .B=uncovered*",
		"A=verified B=suspect<A":                         "A=suspect .B=suspect*",
		"A=verified B=retired<A":                         "A=verified .B=retired",
		"A=suspect B=failed<A":                           "A=failed* .B=failed",
		"A=failed B=verified<A":                          "A=failed .B=verified",
		"A=uncovered B=uncovered C=not-executed<A<B<Odd": "A=not-executed .C=not-executed B=not-executed",
		"A=uncovered<B B=uncovered<A C=verified<B":       "A=uncovered .B=uncovered ..C=verified",
	} {
		var all []Requirement
		for word := range strings.FieldsSeq(given) {
			parts := strings.Split(word, "<")
			id, state, _ := strings.Cut(parts[0], "=")
			all = append(all, Requirement{ID: id, State: RequirementState(state), Parents: parts[1:]})
		}
		rollUp(all)
		var got []string
		for _, b := range Outline(all) {
			found := strings.Repeat("*", len(reportUnverified([]Requirement{*b.Requirement})))
			got = append(got, fmt.Sprintf("%s%s=%s%s", strings.Repeat(".", b.Depth), b.ID, b.State, found))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", given, got, want)
		}
	}
}
