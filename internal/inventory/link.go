package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/requirement"
)

// A SubtestLink is a requirement that names one subtest in its tests column.
type SubtestLink struct {
	Requirement string `json:"requirement"`
	Subtest     string `json:"subtest"`
}

// Linked returns every requirement that the sources link to the test or a part of it, sorted.
func (t *Test) Linked() []string {
	ids := slices.Concat(t.Covers, t.Attrs)
	for _, link := range t.SubtestLinks {
		ids = append(ids, link.Requirement)
	}
	return sortedSet(ids)
}

// Link adds to the tests what the requirements say of them, and reports the
// links, in either direction, that lead nowhere.
func (s *Suite) Link(requirements []requirement.Requirement) []finding.Finding {
	known := map[string]bool{}
	for _, r := range requirements {
		known[r.ID] = true
	}
	ids := slices.Sorted(maps.Keys(known))
	var found []finding.Finding
	byName := map[string][]*Test{}
	for t := range s.Tests() {
		last := t.Name[strings.LastIndexByte(t.Name, '.')+1:]
		byName[last] = append(byName[last], t)
		// Of an Attr whose value is computed, the ids that the test spells out are all that can be known.
		t.Attrs = sortedSet(append(t.Attrs, slices.DeleteFunc(t.mayAttr, func(id string) bool { return !known[id] })...))
		for _, id := range t.Linked() {
			if !known[id] {
				found = append(found, requirement.Unknown(id, t.Name, ids).At(t.File, t.Line).About(t.ID))
			}
		}
	}
	for _, r := range requirements {
		for _, name := range r.Tests {
			if problem := link(r.ID, name, byName); problem != "" {
				found = append(found, r.Finding(finding.UnknownRequirement, problem).Fix("Correct the name in the tests column, or take it out."))
			}
		}
	}
	return found
}

// link takes an id or the end of one, which a subtest's name may follow.
func link(id, name string, byName map[string][]*Test) (problem string) {
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		words, subtest := name[:end], strings.TrimPrefix(name[end:], "/")
		tests := slices.DeleteFunc(slices.Clone(byName[words[strings.LastIndexByte(words, '.')+1:]]), func(t *Test) bool { return !Names(words, t.ID) })
		if slices.ContainsFunc(tests, func(t *Test) bool { return t.ID == words }) {
			tests = slices.DeleteFunc(tests, func(t *Test) bool { return t.ID != words })
		}
		if i := slices.IndexFunc(tests, func(t *Test) bool { return t.ID != tests[0].ID }); i >= 0 {
			return fmt.Sprintf("%s names %s, which could be %s or %s", id, words, tests[0].ID, tests[i].ID)
		}
		for _, t := range tests {
			if subtest == "" {
				t.Covers = sortedSet(append(t.Covers, id))
			} else {
				t.SubtestLinks = append(t.SubtestLinks, SubtestLink{id, SubtestName(subtest)})
			}
		}
		if len(tests) > 0 {
			return ""
		}
	}
	return fmt.Sprintf("%s names %s, which is no test%s", id, name, finding.Suggest(name, slices.Sorted(maps.Keys(byName))))
}
