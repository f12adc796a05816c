package requirement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

var UnknownRequirement = finding.Rule{
	Code: "unknown-requirement", Severity: finding.Error,
	What:   "A test covers an id that is no requirement or a retired one, or a requirement names a test that does not exist.",
	Why:    "A link that leads nowhere leaves a requirement with less proof than its author thinks.",
	Remedy: "Correct the id, or add the requirement.",
}

// Link adds to the tests what the requirements say of them, and reports the
// links, in either direction, that lead nowhere.
func Link(s *inventory.Suite, requirements []inventory.Requirement) []finding.Finding {
	known := map[string]bool{}
	for _, r := range requirements {
		known[r.ID] = !r.Retired
	}
	unknown := Unknown(requirements)
	onlyKnown := func(words []string) []string {
		return slices.DeleteFunc(words, func(id string) bool { return !known[id] })
	}
	var found []finding.Finding
	byName := map[string][]*inventory.Test{}
	for t := range s.Tests() {
		byName[afterLastDot(t.Name)] = append(byName[afterLastDot(t.Name)], t)
		// Of an Attr whose value is computed, the ids that the test spells out are all that can be known.
		t.Attrs = sortedSet(append(t.Attrs, onlyKnown(t.MayAttr)...))
		t.TableAttrs = onlyKnown(t.TableAttrs)
		for i := range t.Subtests {
			t.Subtests[i].Attrs = onlyKnown(t.Subtests[i].Attrs)
		}
		for _, id := range t.Linked() {
			if !known[id] {
				found = append(found, unknown(id, t.Name).At(t.File, t.Line).About(t.ID))
			}
		}
	}
	found = append(found, linkCitations(s, requirements, unknown)...)
	suggest := finding.Suggester(slices.Sorted(maps.Keys(byName)))
	for _, r := range requirements {
		if r.Retired {
			continue // Its tests column is history.
		}
		for _, name := range r.Tests {
			if problem := link(r.ID, name, byName, suggest); problem != "" {
				found = append(found, r.Finding(UnknownRequirement, problem).Fix("Correct the name in the tests column, or take it out."))
			}
		}
	}
	for t := range s.Tests() {
		t.Covers = sortedSet(t.Covers)
	}
	return found
}

// link ties the requirement id to the test that name names: a test's id or the end of one, perhaps with a subtest after it.
func link(id, name string, byName map[string][]*inventory.Test, suggest func(string) string) (problem string) {
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		words := name[:end]
		subtest := strings.TrimPrefix(name[end:], "/")
		tests := slices.Clone(byName[afterLastDot(words)])
		tests = slices.DeleteFunc(tests, func(t *inventory.Test) bool { return !inventory.Names(words, t.ID) })
		if slices.ContainsFunc(tests, func(t *inventory.Test) bool { return t.ID == words }) {
			tests = slices.DeleteFunc(tests, func(t *inventory.Test) bool { return t.ID != words })
		}
		if i := slices.IndexFunc(tests, func(t *inventory.Test) bool { return t.ID != tests[0].ID }); i >= 0 {
			return fmt.Sprintf("%s names %s, which could be %s or %s", id, words, tests[0].ID, tests[i].ID)
		}
		for _, t := range tests {
			if subtest == "" {
				t.Covers = append(t.Covers, id)
			} else {
				t.SubtestLinks = append(t.SubtestLinks, inventory.SubtestLink{Requirement: id, Subtest: inventory.SubtestName(subtest)})
			}
		}
		if len(tests) > 0 {
			return ""
		}
	}
	return fmt.Sprintf("%s names %s, which is no test%s", id, name, suggest(name))
}

// Unknown returns a function that reports a test's link to an id that is retired, or none of the known ones.
func Unknown(requirements []inventory.Requirement) func(id, test string) finding.Finding {
	known := make([]string, len(requirements))
	retired := map[string]bool{}
	for i, r := range requirements {
		known[i] = r.ID
		retired[r.ID] = r.Retired
	}
	suggest := finding.Suggester(known)
	return func(id, test string) finding.Finding {
		if retired[id] {
			f := UnknownRequirement.New(fmt.Sprintf("%s covers %s, which is retired", test, id))
			f.Subjects = []string{id}
			return f.Fix("Take the link out, or name the requirement that took its place.")
		}
		f := UnknownRequirement.New(fmt.Sprintf("%s covers %s, which is no requirement%s", test, id, suggest(id)))
		f.Subjects = []string{id}
		if len(known) == 0 {
			return f.Fix(`Name the files that hold the requirements in canonrun.toml: requirements = ["docs/requirements.md"].`)
		}
		return f
	}
}

func afterLastDot(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func sortedSet(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }
