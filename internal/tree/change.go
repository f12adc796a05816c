package tree

// A Class says how much a changed file matters.
type Class string

// The classes, from the most serious.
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

// A Change is one difference between two walks of the tree.
type Change struct {
	Path  string `json:"path"`
	Verb  Verb   `json:"change"`
	Class Class  `json:"class"`
	// Allowed says that --allow-writes covers it, and Unrelated that it cannot bear on the tests of a narrowed run.
	Allowed   bool `json:"allowed,omitempty"`
	Unrelated bool `json:"unrelated,omitempty"`
}

// A ChangedError says that a file is no longer the one that was hashed.
type ChangedError struct{ Change }

func (e *ChangedError) Error() string { return e.Path + " changed while it was being read" }
