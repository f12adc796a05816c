package drift

import (
	"github.com/canonrun/canonrun/internal/inventory"
)

func pointers(tests []inventory.Test) (all []*inventory.Test) {
	for i := range tests {
		all = append(all, &tests[i])
	}
	return all
}

// only returns a new list of the items to keep.
func only[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func setOfKeys[T any](items []T, key func(T) string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[key(item)] = true
	}
	return set
}

// groupBy keeps the order within each group.
func groupBy[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
