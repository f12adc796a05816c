package drift

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
)

// pairAlike pairs tests that were edited as they moved or took a new name: those that share most of their lines.
// Lines that other removed or added tests have too prove nothing, and are passed over.
func (c *Comparison) pairAlike(sources *Sources, eligible func(*inventory.Test) bool) {
	if len(c.Removed) == 0 || len(c.Added) == 0 {
		return
	}

	before := ownLines(sources.Before, only(c.Removed, eligible))
	after := ownLines(sources.After, c.Added)
	shared := map[Pair]int{}
	size := map[*inventory.Test]int{}
	for _, t := range after {
		size[t]++
	}
	for line, old := range before {
		size[old]++
		if after[line] != nil {
			shared[Pair{old, after[line]}]++
		}
	}

	rank := func(a, b Pair) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), cmp.Compare(a.Old.ID+a.Old.File, b.Old.ID+b.Old.File),
			cmp.Compare(a.New.ID+a.New.File, b.New.ID+b.New.File))
	}
	taken := map[*inventory.Test]bool{}
	for _, p := range slices.SortedFunc(maps.Keys(shared), rank) {
		if taken[p.Old] || taken[p.New] {
			continue
		}
		samePlaceAndKind := p.Old.Dir() == p.New.Dir() && p.Old.Kind == p.New.Kind
		near := p.Old.Name == p.New.Name || samePlaceAndKind
		// They share more than half of the smaller test's lines, and at least a quarter of the larger's.
		alike := 2*shared[p] > min(size[p.Old], size[p.New]) && 4*shared[p] >= max(size[p.Old], size[p.New])
		if near && alike {
			taken[p.Old] = true
			taken[p.New] = true
			c.Kept = append(c.Kept, p)
		}
	}

	isTaken := func(t *inventory.Test) bool { return taken[t] }
	c.Removed = slices.DeleteFunc(c.Removed, isTaken)
	c.Added = slices.DeleteFunc(c.Added, isTaken)
}

// ownLines maps each line that only one of the tests has in its body to that test.
func ownLines(source weakening.Source, tests []*inventory.Test) map[string]*inventory.Test {
	owner := map[string]*inventory.Test{}
	for file, tests := range groupBy(tests, func(t *inventory.Test) string { return t.File }) {
		data, _ := source.Read(file) // It was read for its tests. Without it they stay unpaired.
		lines := strings.Split(string(data), "\n")
		for _, t := range tests {
			if t.Line < 1 || t.Line > len(lines) || strings.HasSuffix(strings.TrimSpace(lines[t.Line-1]), "}") {
				continue // It has no lines but its heading.
			}
			for _, line := range lines[t.Line:] {
				if strings.HasPrefix(line, "}") || strings.HasPrefix(line, "func ") {
					break
				}
				line = strings.Join(strings.Fields(line), " ")
				if other, seen := owner[line]; seen && other != t {
					owner[line] = nil
				} else if word.MatchString(line) {
					owner[line] = t
				}
			}
		}
	}
	maps.DeleteFunc(owner, func(_ string, t *inventory.Test) bool { return t == nil })
	return owner
}
