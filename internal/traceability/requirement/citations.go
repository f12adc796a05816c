package requirement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// asInName spells an id as a test's name has to, which can hold neither dots nor hyphens: PAY-1.2 becomes PAY_1_2.
var asInName = strings.NewReplacer(".", "_", "-", "_")

// A citationIndex finds the requirements that are not retired. Its keys are their ids, with and without
// the prefix, as asInName spells them.
type citationIndex map[string][]*inventory.Requirement

func newCitationIndex(requirements []inventory.Requirement) citationIndex {
	index := citationIndex{}
	for i, r := range requirements {
		if r.Retired {
			continue
		}
		for _, id := range slices.Compact([]string{r.ID, r.BareID()}) {
			key := asInName.Replace(id)
			index[key] = append(index[key], &requirements[i])
		}
	}
	return index
}

// resolve returns the ids of the requirements that a citation can stand for. The whole id is the best match,
// then an id without its prefix, and last, in a test's name, an id that differs in its dots and hyphens.
func (index citationIndex) resolve(c inventory.Citation) []string {
	var withoutPrefix, respelled []string
	for _, r := range index[asInName.Replace(c.ID)] {
		if !hasCitedPrefix(r.ID, c) {
			continue
		}
		switch {
		case r.ID == c.ID:
			return []string{r.ID}
		case r.BareID() == c.ID:
			withoutPrefix = append(withoutPrefix, r.ID)
		case c.InName:
			respelled = append(respelled, r.ID)
		}
	}

	if len(withoutPrefix) > 0 {
		return withoutPrefix
	}
	return respelled
}

func hasCitedPrefix(id string, c inventory.Citation) bool {
	if strings.HasPrefix(id, c.Prefix) {
		return true
	}
	return c.InName && strings.HasPrefix(asInName.Replace(id), c.Prefix)
}

// linkCitations turns what the tests cite into links, and reports each citation that means no requirement, or several.
func linkCitations(s *inventory.Suite, requirements []inventory.Requirement, unknown func(id, test string) finding.Finding,
) (found []finding.Finding) {
	index := newCitationIndex(requirements)
	for t := range s.Tests() {
		seen := map[inventory.Citation]bool{}
		for _, c := range t.Citations {
			if seen[c] {
				continue
			}
			seen[c] = true

			switch ids := index.resolve(c); {
			case len(ids) == 0:
				f := unknown(c.ID, t.Name)
				if c.Prefix != "" {
					f.Message = fmt.Sprintf("%s cites %s, which is no requirement whose prefix starts with %s", t.Name, c.ID, c.Prefix)
				}
				found = append(found, f.At(t.File, t.Line).About(t.ID))
			case len(ids) > 1:
				f := UnknownRequirement.New(fmt.Sprintf("%s cites %s, which could be %s", t.Name, c.ID, finding.Some(ids)))
				f.Subjects = []string{c.ID}
				found = append(found, f.At(t.File, t.Line).About(t.ID).
					Fix("Cite the whole id, or give the pattern in citations a first group that says how the prefix starts."))
			case c.Subtest != "":
				t.SubtestLinks = append(t.SubtestLinks, inventory.SubtestLink{Requirement: ids[0], Subtest: c.Subtest})
			default:
				t.Covers = append(t.Covers, ids[0])
			}
		}
	}
	return found
}
