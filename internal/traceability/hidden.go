package traceability

import (
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
)

// hiddenLinks returns the links that a subtest would have made, had it not skipped or failed first.
func (t *Test) hiddenLinks() []Link {
	if t.Rules < 2 {
		return nil
	}
	outcomes := t.subtestOutcomes()
	made := map[[2]string]bool{}
	for _, l := range t.Links {
		made[[2]string{l.Requirement, l.Subtest}] = true
	}
	var hidden []Link
	for _, s := range t.Declared.Subtests {
		name := s.Name
		for name != "" && outcomes[name] == "" {
			name = parentName(name)
		}
		for _, id := range s.Attrs {
			stopped := outcomes[name] == inventory.Skipped || outcomes[name] == inventory.Failed
			if stopped && !made[[2]string{id, "/" + s.Name}] && !made[[2]string{id, ""}] {
				hidden = append(hidden, Link{Requirement: id, Subtest: "/" + name, Outcome: outcomes[name]})
			}
		}
	}
	return append(hidden, t.hiddenInLoops()...)
}

func parentName(subtest string) string { return subtest[:max(0, strings.LastIndexByte(subtest, '/'))] }

// hiddenInLoops serves where the source does not tell which subtest links what. A subtest that skipped with no
// link is taken to hide those of the others that the same t.Run started.
func (t *Test) hiddenInLoops() (hidden []Link) {
	type loop struct {
		parent string
		line   int // It is 0 for all subtests whose names the source does not fix.
	}
	declared := map[string]inventory.Subtest{}
	counted := map[string]bool{}
	for _, s := range t.Declared.Subtests {
		declared[s.Name] = s
	}
	for _, id := range t.Declared.TableAttrs {
		counted[id] = true
	}
	loopOf := func(name string) loop { return loop{parentName(name), declared[name].Line} }
	linking := map[string]bool{}
	links := map[loop]map[string]bool{}
	for _, l := range t.Links {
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
	for _, s := range t.Subtests {
		if s.Outcome == inventory.Skipped && !linking[s.Name] {
			for _, id := range slices.Sorted(maps.Keys(links[loopOf(s.Name)])) {
				hidden = append(hidden, Link{Requirement: id, Subtest: "/" + s.Name, Outcome: s.Outcome})
			}
			delete(links, loopOf(s.Name)) // One is enough to tell.
		}
	}
	return hidden
}
