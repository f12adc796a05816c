package observation

import (
	"cmp"
	"slices"
)

// A Subject is a file that was built, and that a run is to vouch for.
type Subject struct {
	// Name is the file's path under the root, or its base name if it lies elsewhere.
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// JoinSubjects returns the subjects of all the lists, sorted and each once. Two builds may share a name.
func JoinSubjects(lists ...[]Subject) []Subject {
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(lists...)), func(a, b Subject) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.SHA256, b.SHA256))
	}))
}
