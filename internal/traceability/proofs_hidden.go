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
	made := map[[2]string]bool{}
	for _, l := range row.links {
		made[[2]string{l.Requirement, l.Subtest}] = true
	}
	var hidden []attrLink
	for _, s := range row.declared.Subtests {
		name := s.Name
		for name != "" && outcomes[name] == "" {
			name = parentName(name)
		}
		for _, id := range s.Attrs {
			stopped := outcomes[name] == inventory.Skipped || outcomes[name] == inventory.Failed
			if stopped && !made[[2]string{id, "/" + s.Name}] && !made[[2]string{id, ""}] {
				hidden = append(hidden, attrLink{Requirement: id, Subtest: "/" + name, Outcome: outcomes[name]})
			}
		}
	}
	return append(hidden, row.hiddenInLoops()...)
}

func parentName(subtest string) string { return subtest[:max(0, strings.LastIndexByte(subtest, '/'))] }

// hiddenInLoops serves where the source does not tell which subtest links what. A subtest that skipped with no
// link is taken to hide those of the others that the same row.Run started.
func (row *Row) hiddenInLoops() (hidden []attrLink) {
	type loop struct {
		parent string
		line   int // It is 0 for all subtests whose names the source does not fix.
	}
	declared := map[string]inventory.Subtest{}
	counted := map[string]bool{}
	for _, s := range row.declared.Subtests {
		declared[s.Name] = s
	}
	for _, id := range row.declared.TableAttrs {
		counted[id] = true
	}
	loopOf := func(name string) loop { return loop{parentName(name), declared[name].Line} }
	linking := map[string]bool{}
	links := map[loop]map[string]bool{}
	for _, l := range row.links {
		own := strings.TrimPrefix(l.Subtest, "/")
		explained := counted[l.Requirement] || slices.Contains(declared[own].Attrs, l.Requirement)
		for name := own; name != ""; name = parentName(name) {
			linking[name] = true
			if links[loopOf(name)] == nil {
				links[loopOf(name)] = map[string]bool{}
			}
			if !explained {
				links[loopOf(name)][l.Requirement] = true
			}
		}
	}
	for _, s := range row.Subtests {
		if s.Outcome == inventory.Skipped && !linking[s.Name] {
			for _, id := range slices.Sorted(maps.Keys(links[loopOf(s.Name)])) {
				hidden = append(hidden, attrLink{Requirement: id, Subtest: "/" + s.Name, Outcome: s.Outcome})
			}
			delete(links, loopOf(s.Name)) // One is enough to tell.
		}
	}
	return hidden
}
