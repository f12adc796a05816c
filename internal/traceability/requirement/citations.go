package requirement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// asInName spells an id as the name of a test must.
var asInName = strings.NewReplacer(".", "_", "-", "_")

// A citable holds the requirements in force by their ids, with and without the prefix, as asInName spells them.
type citable map[string][]*inventory.Requirement

func newCitable(requirements []inventory.Requirement) citable {
	index := citable{}
	for i, r := range requirements {
		for _, id := range slices.Compact([]string{r.ID, r.BareID()}) {
			if key := asInName.Replace(id); !r.Retired {
				index[key] = append(index[key], &requirements[i])
			}
		}
	}
	return index
}

// meanings returns the ids of the requirements that a citation can stand for.
func (index citable) meanings(c inventory.Citation) (ids []string) {
	var spelledOtherwise []string
	for _, r := range index[asInName.Replace(c.ID)] {
		switch {
		case !strings.HasPrefix(r.ID, c.Prefix) && (!c.InName || !strings.HasPrefix(asInName.Replace(r.ID), c.Prefix)):
		case r.ID == c.ID:
			return []string{r.ID}
		case r.BareID() == c.ID:
			ids = append(ids, r.ID)
		case c.InName:
			spelledOtherwise = append(spelledOtherwise, r.ID)
		}
	}
	if ids == nil {
		return spelledOtherwise
	}
	return ids
}

// linkCitations turns what the tests cite into links, and reports each citation that means no requirement, or several.
func linkCitations(s *inventory.Suite, requirements []inventory.Requirement, unknown func(id, test string) finding.Finding,
) (found []finding.Finding) {
	index := newCitable(requirements)
	for t := range s.Tests() {
		seen := map[inventory.Citation]bool{}
		for _, c := range t.Citations {
			if seen[c] {
				continue
			}
			seen[c] = true
			switch ids := index.meanings(c); {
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
