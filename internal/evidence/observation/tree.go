package observation

import (
	"cmp"
	"slices"
)

// A Checkout is what git says of the root.
type Checkout struct {
	// Commit is empty without git, and before the first commit.
	Commit string   `json:"commit"`
	Branch string   `json:"branch"`
	Dirty  []string `json:"dirty"`
	// Prefix is the root's path in the checkout, or empty at its top.
	Prefix string `json:"prefix"`
	// Problem says why git could not be asked, although there is a checkout.
	Problem string `json:"problem,omitempty"`
}

// Attested is the commit, with "-dirty" if the tree differs from it.
func (c Checkout) Attested() string {
	if c.Commit != "" && len(c.Dirty) > 0 {
		return c.Commit + "-dirty"
	}
	return c.Commit
}

// A Class says how much a changed file matters.
type Class string

// The classes, from the most weighty.
const (
	GoSource   Class = "go-source"
	BuildInput Class = "build-input"
	Fixture    Class = "fixture"
	Tracked    Class = "tracked"
	Other      Class = "other"
)

// A Verb says what happened to a file.
type Verb string

// The verbs.
const (
	Came    Verb = "came"
	Went    Verb = "went"
	Changed Verb = "changed"
)

// A Change is one difference between the scan and a rescan.
type Change struct {
	Path  string `json:"path"`
	Verb  Verb   `json:"change"`
	Class Class  `json:"class"`
	// Allowed says that --allow-writes covers it, and Unrelated that it cannot bear on the tests of a narrowed run.
	Allowed   bool `json:"allowed,omitempty"`
	Unrelated bool `json:"unrelated,omitempty"`
}

// A Scan holds what it takes to tell whether two checkouts are of one tree.
type Scan struct {
	// WithLF maps each text file that has carriage returns to its SHA-256 without them.
	WithLF map[string]string `json:"with_lf"`
	// Incidental holds the files that are neither tracked, nor fixtures, nor read by go or canonrun.
	Incidental []string `json:"incidental"`
	// Adopted holds those that are in scope only because go compiles them.
	Adopted []string `json:"adopted"`
}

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
