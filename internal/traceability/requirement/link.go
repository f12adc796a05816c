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

// Link completes the tests' links to requirements, from the tests' citations and from the requirements' columns of tests.
// It reports the links, in either direction, that lead nowhere.
func Link(s *inventory.Suite, requirements []inventory.Requirement) []finding.Finding {
	unknown := Unknown(requirements)
	found := checkDeclaredLinks(s, requirements, unknown)
	found = append(found, linkCitations(s, requirements, unknown)...)
	found = append(found, linkTestColumns(s, requirements)...)

	for t := range s.Tests() {
		t.Covers = sortedSet(t.Covers)
	}
	return found
}

// checkDeclaredLinks reports each id that a test declares and that is no requirement in force.
// Of the strings that only may be ids, it keeps those that are, and drops the others without a finding.
func checkDeclaredLinks(s *inventory.Suite, requirements []inventory.Requirement, unknown func(id, test string) finding.Finding,
) (found []finding.Finding) {
	known := map[string]bool{}
	for _, r := range requirements {
		known[r.ID] = !r.Retired
	}
	onlyKnown := func(words []string) []string {
		return slices.DeleteFunc(words, func(id string) bool { return !known[id] })
	}

	for t := range s.Tests() {
		// When the value of a t.Attr is computed, the ids that the test spells out are all that can be known.
		t.Attrs = sortedSet(append(t.Attrs, onlyKnown(t.MayAttr)...))
		t.TableAttrs = onlyKnown(t.TableAttrs)
		t.Covers = append(t.Covers, onlyKnown(slices.Clone(t.Tags))...)
		for i := range t.Subtests {
			t.Subtests[i].Attrs = onlyKnown(t.Subtests[i].Attrs)
		}

		for _, id := range t.Linked() {
			if !known[id] {
				found = append(found, unknown(id, t.Name).At(t.File, t.Line).About(t.ID))
			}
		}
	}
	return found
}

// A testIndex holds tests by the part of their name after its last dot.
type testIndex map[string][]*inventory.Test

// named returns the tests whose id is name or, if there are none, those whose id ends in it.
func (index testIndex) named(name string) []*inventory.Test {
	var exact, partial []*inventory.Test
	for _, t := range index[afterLastDot(name)] {
		if !inventory.Names(name, t.ID) {
			continue
		}
		if t.ID == name {
			exact = append(exact, t)
		} else {
			partial = append(partial, t)
		}
	}

	if len(exact) > 0 {
		return exact
	}
	return partial
}

// linkTestColumns links each requirement to the tests that its own row names, and reports the names that fit no test, or several.
func linkTestColumns(s *inventory.Suite, requirements []inventory.Requirement) (found []finding.Finding) {
	index := testIndex{}
	for t := range s.Tests() {
		key := afterLastDot(t.Name)
		index[key] = append(index[key], t)
	}
	suggest := finding.Suggester(slices.Sorted(maps.Keys(index)))

	for _, r := range requirements {
		if r.Retired {
			continue // The tests that it names may be long gone.
		}
		for _, name := range r.Tests {
			if problem := link(r.ID, name, index, suggest); problem != "" {
				found = append(found, r.Finding(UnknownRequirement, problem).Fix("Correct the name in the tests column, or take it out."))
			}
		}
	}
	return found
}

// link ties the requirement id to a test. name is the test's id or the end of it, perhaps followed by a slash and a subtest.
func link(id, name string, index testIndex, suggest func(string) string) (problem string) {
	// An import path has slashes too, so each slash is tried as the start of the subtest.
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		testName := name[:end]
		subtest := strings.TrimPrefix(name[end:], "/")
		tests := index.named(testName)
		if len(tests) == 0 {
			continue
		}

		// Files for different platforms may declare the same id. Only different ids are ambiguous.
		for _, other := range tests {
			if other.ID != tests[0].ID {
				return fmt.Sprintf("%s names %s, which could be %s or %s", id, testName, tests[0].ID, other.ID)
			}
		}

		for _, t := range tests {
			if subtest == "" {
				t.Covers = append(t.Covers, id)
			} else {
				t.SubtestLinks = append(t.SubtestLinks, inventory.SubtestLink{Requirement: id, Subtest: inventory.SubtestName(subtest)})
			}
		}
		return ""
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
