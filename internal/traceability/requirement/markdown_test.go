package requirement

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestMarkdownConventions(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"spec-kit", "- [x] **FR-001a**: one\n  - more\n- **NFR-A01 (Speed)**: two\n- **Tier-2 shops**: no\n- **UTF-8**: no\n\n" +
			"**FR-2 — Storage.** three\n**FR-3**: four\n",
			[]string{"FR-001a [] false one more", "FR-2 [] false Storage. three", "FR-3 [] false four", "NFR-A01 [] false (Speed): two"}},
		{"mention", "- **A-1**: said\n- A-2: said\n- **A-2**: two\n## A-1 One\n", []string{"A-1 [] false One", "A-2 [] false two"}},
		{"Kiro", "### Requirement 1: Cart\nStory\n#### Acceptance Criteria\n1. a\n   1. b\n1. c\n## Notes\n1. no\n",
			[]string{"1 [] false Cart Story", "1.1 [1] false a b", "1.2 [1] false c"}},
		{"OpenSpec", "## REMOVED Requirements\n### Requirement: Old a/b.\n## ADDED Requirements\n### Requirement: New\n#### Scenario: x\n",
			[]string{"new [] false New Scenario: x", "old-a-b [] true Old a/b."}},
		{"OpenFeature", "### 1.1. Title\n#### Requirement 1.1.1\n> a\n\n1. b\n#### Condition 1.1.8\n##### Conditional Requirement 1.1.8.1\nc\n",
			[]string{"1.1.1 [] false a b", "1.1.8.1 [] false c"}},
		{"OpenFastTrace", "# A\n`feat~a~1`\nStatus: rejected\n# B\n`req~b.c~2`\n\nCovers:\n* [x](#y) feat~a~1\n\n" +
			"<!-- oft:off -->\n`req~no~1`\n\n<!-- oft:on -->\n",
			[]string{"feat~a~1 [] true A Status: rejected", "req~b.c~2 [feat~a~1] false B Covers: x (#y) feat~a~1"}},
		{"OpenFastTrace with a ~ too many", "`req~a~b~1`\n\n`req~c~~1`\n\nCovers:\n* req~a~b~1\n\n`req~d~1~`\n\n`HEAD~1~2~3`\n",
			[]string{"req~a~b~1 [] false ", "req~c~~1 [req~a~b~1] false Covers: req~a~b~1", "req~d~1 [] false ~ HEAD~1~2~3"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var set Set
			set.All, set.Problems = Parse("r.md", []byte(c.text))
			set.checkIDs()
			set.checkParents()
			var got []string
			for _, r := range set.All {
				got = append(got, fmt.Sprintf("%s %v %v %s", r.ID, r.Parents, r.Retired, r.Text))
			}
			if diff := cmp.Diff(c.want, got); diff != "" || len(set.Problems)+len(set.Warnings) > 0 {
				t.Errorf("(-want +got)\n%s%v%v", diff, set.Problems, set.Warnings)
			}
			plain := slices.DeleteFunc(set.All, func(r inventory.Requirement) bool { return r.Convention == inventory.FoundByConvention })
			if len(plain) != strings.Count(c.text, "## A-1") {
				t.Errorf("these have a plain form: %v", plain)
			}
		})
	}
}

func TestBadParents(t *testing.T) {
	var set Set
	set.All, _ = Parse("r.csv", []byte("id,text,parent\nA-1,a,A-2\nA-2,b,A-1\nA-3,c,A-2\nA-4,d,A-9\n"))
	set.checkParents()
	var got []string
	for _, f := range append(set.Problems, set.Warnings...) {
		got = append(got, fmt.Sprintf("%s %d", f.Code, f.Line))
	}
	if diff := cmp.Diff([]string{"bad-manifest 3", "unknown-parent 5"}, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
