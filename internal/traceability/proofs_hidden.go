package traceability

import (
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
)

// hiddenLinks returns the links that a subtest would have made, had it not skipped or failed first.
func (row *Row) hiddenLinks() []attrLink {
	outcomes := row.subtestOutcomes()
	made := map[linkKey]bool{}
	for _, l := range row.links {
		made[linkKey{l.Requirement, l.Subtest}] = true
	}

	var hidden []attrLink
	for _, s := range row.declared.Subtests {
		// Find the nearest subtest that started: this one, or one above it.
		name := s.Name
		for name != "" && outcomes[name] == "" {
			name = parentName(name)
		}
		for _, id := range s.Attrs {
			stopped := outcomes[name] == inventory.Skipped || outcomes[name] == inventory.Failed
			if stopped && !made[linkKey{id, "/" + s.Name}] && !made[linkKey{id, ""}] {
				hidden = append(hidden, attrLink{Requirement: id, Subtest: "/" + name, Outcome: outcomes[name]})
			}
		}
	}
	return append(hidden, row.hiddenInLoops()...)
}

func parentName(subtest string) string { return subtest[:max(0, strings.LastIndexByte(subtest, '/'))] }

// hiddenInLoops finds hidden links where the source does not show which subtest links what, as in a table.
// A subtest that skipped without making a link is assumed to have the links of the others from the same t.Run call.
func (row *Row) hiddenInLoops() (hidden []attrLink) {
	type loop struct {
		parent string
		line   int // It is 0 for all subtests whose names the source does not fix.
	}
	declared := map[string]inventory.Subtest{}
	inTable := map[string]bool{}
	for _, s := range row.declared.Subtests {
		declared[s.Name] = s
	}
	for _, id := range row.declared.TableAttrs {
		inTable[id] = true
	}
	loopOf := func(name string) loop { return loop{parentName(name), declared[name].Line} }

	madeLink := map[string]bool{}
	links := map[loop]map[string]bool{}
	for _, l := range row.links {
		own := strings.TrimPrefix(l.Subtest, "/")
		knownFromSource := inTable[l.Requirement] || slices.Contains(declared[own].Attrs, l.Requirement)
		for name := own; name != ""; name = parentName(name) {
			madeLink[name] = true
			if links[loopOf(name)] == nil {
				links[loopOf(name)] = map[string]bool{}
			}
			if !knownFromSource {
				links[loopOf(name)][l.Requirement] = true
			}
		}
	}

	for _, s := range row.Subtests {
		if s.Outcome == inventory.Skipped && !madeLink[s.Name] {
			for _, id := range slices.Sorted(maps.Keys(links[loopOf(s.Name)])) {
				hidden = append(hidden, attrLink{Requirement: id, Subtest: "/" + s.Name, Outcome: s.Outcome})
			}
			delete(links, loopOf(s.Name)) // One skipped subtest is enough to leave the requirements unverified.
		}
	}
	return hidden
}
