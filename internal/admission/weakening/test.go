package weakening

import (
	"cmp"
	"slices"
)

// A test is what reading a test has found: what it checks, under which conditions, and on which cases.
type test struct {
	reader *reader
	at     site
	checks []*check
	rows   []*row
	// start holds the guards of TestMain's m.Run.
	start []guard
	// handsOver holds the calls in which TestMain leaves m.Run to other code, which can then fail the package.
	handsOver []site
	// skips holds the guards that come from skips. Those of a suite's set-up also guard its tests.
	skips []guard
	// calls counts the calls by name, and by name and the number of results taken.
	calls map[callKey]int
	// cases holds the patterns that find files of cases, and reads those of other files.
	cases, reads []filePattern
	// checksOutput says that it is an example with an output comment, which anything printed besides would fail.
	checksOutput bool
	// partial says that the test was too large to read to its end.
	partial bool
}

// A callKey is a call of a function for so many of its results.
type callKey struct {
	name    string
	results int
}

const anyResults = -1

// A checkKind says what a check asks for.
type checkKind int

// The kinds of check.
const (
	compares  checkKind = iota
	present             // Something is not nil, empty or zero.
	succeeds            // An error is nil.
	delegates           // Code that is not at hand gets the T.
	completes           // The end is reached.
)

// A check is one way to fail. A check in a helper or a loop stands once for each call and row.
type check struct {
	kind checkKind
	// holds is what must be true for the test to pass.
	holds *value
	// at is the check itself, and via the test's call of the helper that holds it.
	at, via site
	helper  string
	guards  []guard
	row     *row
	// logs marks what would be a check if it did more than print.
	logs bool
	// repeated says that it runs an unknown number of times, and doubtful that it may be no check at all.
	repeated, doubtful bool
}

// A guard is a condition that must hold for a check to be reached.
type guard struct {
	holds *value
	at    site
	// how is "skip", "return", "continue", "break" or "recover", or "" for a branch around the check.
	how string
	// sure says that the guard only bypasses the check. One that is not sure may choose between checks.
	sure bool
	// until is the index of the scope with which the guard ends.
	until int
}

// isBranch reports whether the guard is a condition around the check, and no earlier exit.
func (g guard) isBranch() bool { return g.how == "" }

// A rowKind says what sort of case a row is, in the word that a message has for it.
type rowKind string

// The kinds of row.
const (
	tableRow   rowKind = "row"
	subtestRow rowKind = "subtest"
	seedRow    rowKind = "seed"
)

// A row is one case: a row of a table, a subtest or a seed.
type row struct {
	kind rowKind
	// label tells it from its neighbours, name is that of its subtest if that is known, and text is all that it holds.
	label, name, text string
	at                site
	outer             *row
	// isData marks an item of what looks like a list of inputs or of wanted values.
	isData, isSubtest bool
}

func firstClosed(guards []guard) *guard {
	if i := slices.IndexFunc(guards, func(g guard) bool { return g.holds.is(false) }); i >= 0 {
		return &guards[i]
	}
	return nil
}

// canFail reports whether the check can fail.
func (c *check) canFail() bool { return !c.logs && !c.holds.is(true) && firstClosed(c.guards) == nil }

// isWritten reports whether the check can fail, and is more than reaching the end.
func (c *check) isWritten() bool { return c.canFail() && c.kind != completes }

// key is the same for two checks that say the same.
func (c *check) key() string { return c.holds.text }

// errorOrigin returns the call whose error a check of the kind succeeds looks at, or nil.
func (c *check) errorOrigin() *value { return c.holds.args[0].origin() }

// constants returns what a check wants, as far as that is written down.
func (c *check) constants() (found []string) {
	for _, arg := range c.holds.args {
		if arg.known != nil || arg.literal {
			found = append(found, arg.text)
		}
	}
	return found
}

// path joins the labels of a row and of those around it.
func (r *row) path() string {
	if r == nil {
		return ""
	}
	return shorten(r.outer.path() + "/" + r.label)
}

// subtest returns the names of a row and of those around it, each followed by a slash.
func (r *row) subtest() string {
	if r == nil {
		return ""
	}
	return r.outer.subtest() + cmp.Or(r.name, r.label) + "/"
}

// callsOf counts the test's calls of a function.
func (t *test) callsOf(name string) int { return t.calls[callKey{name, anyResults}] }

// callsTaking counts the calls of a function from which the test takes so many results.
func (t *test) callsTaking(name string, results int) int { return t.calls[callKey{name, results}] }
