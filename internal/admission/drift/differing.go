package drift

import (
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// compare matches the lock's tests with the tree's. It leaves out those that have not changed and have no disposition.
func (s State) compare(lock *manifest.Lock) (c *Comparison, locked []inventory.Test, unsettled []finding.Finding) {
	s, lock = s.differing(lock)
	locked, unsettled = s.lockedTests(lock)
	return Compare(locked, s.Tests), locked, unsettled
}

// differing returns the state and the lock without the tests on which they agree. Comparing the rest then takes time
// in proportion to what has changed. All declarations of one id are kept or dropped together.
func (s State) differing(lock *manifest.Lock) (State, *manifest.Lock) {
	ids := setOfKeys(lock.Dispositions, func(d manifest.Disposition) string { return d.ID })
	files := map[string]bool{}
	eachUnmatched(lock.Files, s.Lock.Files, func(f manifest.File) { files[f.Path] = true })
	eachUnmatched(lock.Tests, s.Lock.Tests, func(t manifest.Test) { ids[t.ID] = true })
	eachUnmatched(lock.Inert, s.Lock.Inert, func(e manifest.Inert) { ids[e.ID] = true })
	eachUnmatched(lock.Covers, s.Lock.Covers, func(c manifest.Cover) { ids[c.ID] = true })
	for _, t := range lock.Tests {
		if files[t.File] {
			ids[t.ID] = true
		}
	}

	narrow := func(l manifest.Lock) *manifest.Lock {
		l.Tests = only(l.Tests, func(t manifest.Test) bool { return ids[t.ID] })
		l.Covers = only(l.Covers, func(c manifest.Cover) bool { return ids[c.ID] })
		return &l
	}
	s.Tests = only(s.Tests, func(t *inventory.Test) bool { return ids[t.ID] })
	s.Lock = narrow(*s.Lock)
	return s, narrow(*lock)
}

// eachUnmatched visits the facts that are not exactly once in each list.
func eachUnmatched[T comparable](locked, now []T, visit func(T)) {
	index := make(map[T]int, len(locked))
	for i, fact := range locked {
		index[fact] = i
	}
	matches := make([]int, len(locked))
	for _, fact := range now {
		if i, found := index[fact]; found {
			matches[i]++
		} else {
			visit(fact)
		}
	}

	for i, count := range matches {
		if count != 1 {
			visit(locked[i])
		}
	}
}
