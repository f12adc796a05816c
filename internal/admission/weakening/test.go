package weakening

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// A Test is the model of one: what it checks, under which conditions, and on which cases.
type Test struct {
	reader *Reader
	At     Site
	Checks []*Check
	Rows   []*Row
	// start holds the guards of TestMain's m.Run.
	start []Guard
	// skips holds the guards that the function's skips leave at its end.
	skips []Guard
	// calls counts the calls by name, and by name and the number of results taken.
	calls map[callKey]int
	// Conditions holds the code of each condition.
	Conditions map[string]bool
	// cases holds the patterns that find files of cases, and reads those of other files.
	cases, reads []pattern
	// Partial says that the test was too large to read to its end.
	Partial bool
}

// A callKey is a call of a function for so many of its results.
type callKey struct {
	name    string
	results int
}

const anyResults = -1

// A Kind says what a check asks for.
type Kind int

// The kinds of check.
const (
	Compares  Kind = iota
	Present        // Something is not nil, empty or zero.
	Succeeds       // An error is nil.
	Delegates      // Code that is not at hand gets the T.
	Completes      // The end is reached.
)

// A Check is one way to fail. A check in a helper or a loop stands once for each call and row.
type Check struct {
	Kind Kind
	// Holds is what must be true for the test to pass.
	Holds *Value
	// At is the check itself, and Via the test's call of the helper that holds it.
	At, Via Site
	Helper  string
	Guards  []Guard
	Row     *Row
	// Logs marks what would be a check if it did more than print.
	Logs bool
	// Repeated says that it runs an unknown number of times, and Doubtful that it may be no check at all.
	Repeated, Doubtful bool
}

// A Guard is a condition that must hold for a check to be reached.
type Guard struct {
	Holds *Value
	At    Site
	// How is "skip", "return", "continue", "break" or "recover", or "" for a branch around the check.
	How string
	// Sure says that the guard is a way past the check, and no mere choice between checks.
	Sure  bool
	until int
}

// A RowKind says what sort of case a row is, in the word that a message has for it.
type RowKind string

// The kinds of row.
const (
	TableRow RowKind = "row"
	Subtest  RowKind = "subtest"
	Seed     RowKind = "seed"
)

// A Row is one case: a row of a table, a subtest or a seed.
type Row struct {
	Kind RowKind
	// Label is its name, and Text all that it holds.
	Label, Text string
	At          Site
	Outer       *Row
	// IsData marks an item of what looks like a list of inputs or of wanted values.
	IsData, IsSubtest bool
}

func firstClosed(guards []Guard) *Guard {
	if i := slices.IndexFunc(guards, func(g Guard) bool { return g.Holds.Is(false) }); i >= 0 {
		return &guards[i]
	}
	return nil
}

// Live reports whether the check can fail.
func (c *Check) Live() bool { return !c.Logs && !c.Holds.Is(true) && firstClosed(c.Guards) == nil }

// Closed returns the first guard that nothing gets past, or nil.
func (c *Check) Closed() *Guard { return firstClosed(c.Guards) }

// Key is the same for two checks that say the same.
func (c *Check) Key() string { return c.Holds.Text }

// ErrorOrigin returns the call whose error a check of the kind Succeeds looks at, or nil.
func (c *Check) ErrorOrigin() *Value { return c.Holds.Args[0].Origin() }

// Constants returns what a check wants, as far as that is written down.
func (c *Check) Constants() (found []string) {
	for _, arg := range c.Holds.Args {
		if arg.known != nil || arg.literal {
			found = append(found, arg.Text)
		}
	}
	return found
}

// Path joins the labels of a row and of those around it.
func (r *Row) Path() string {
	if r == nil {
		return ""
	}
	return shorten(r.Outer.Path() + "/" + r.Label)
}

// Calls counts those of a function that the test makes.
func (t *Test) Calls(name string) int { return t.calls[callKey{name, anyResults}] }

// CallsTaking counts those from which it takes so many results.
func (t *Test) CallsTaking(name string, results int) int { return t.calls[callKey{name, results}] }

func kindOf(holds *Value) Kind {
	switch {
	case holds.Op == token.EQL && holds.Args[1].Text == "nil" && holds.Args[0].isError:
		return Succeeds
	case holds.Op == token.NEQ && holds.Args[1].IsZero(), holds.Op == token.LSS && holds.Args[0].Text == "0":
		return Present
	case holds.Op == 0 && strings.HasSuffix(holds.Text, "#1"): // The ok of a map, a cast or a call.
		return Present
	}
	return Compares
}

func (w *walker) note(c *Check, guards []Guard) {
	if w.failed {
		return
	}
	c.Row = w.row
	c.Repeated = w.repeated > 0
	c.Via = c.At
	c.Guards = slices.DeleteFunc(slices.Clone(guards), func(g Guard) bool { return g.Holds.Is(true) })
	for _, f := range w.frames[min(1, len(w.frames)):] {
		if f.name != "" {
			c.Via = f.call
			c.Helper = f.name
			break
		}
	}
	w.Checks = append(w.Checks, c)
	w.steps = w.steps + len(guards)
	for _, v := range c.Holds.Subjects() {
		w.checked[v.Text] = w.checked[v.Text] || !c.Logs
		for _, inner := range v.Args {
			w.checked[inner.Text] = w.checked[inner.Text] || !c.Logs
		}
	}
}

func (w *walker) assert(holds *Value, at Site) {
	for _, part := range holds.split(token.LAND) {
		w.note(&Check{Kind: kindOf(part), Holds: part, At: at}, w.guards)
	}
}

// fail notes a failure, or a log line, as the check that the nearest condition on the way to it does not hold.
func (w *walker) fail(at Site, logs bool) {
	nearest := len(w.guards) - 1
	if logs && (nearest < 0 || w.guards[nearest].How != "") {
		return
	}
	// Of "got != want && other", the comparison is the check and the rest guards it.
	for i := nearest; i >= 0 && w.guards[i].At == w.guards[nearest].At; i-- {
		if likenessToCheck(w.guards[i].Holds) > likenessToCheck(w.guards[nearest].Holds) {
			nearest = i
		}
	}
	holds := opaque("unreached")
	guards := w.guards
	if nearest >= 0 && (w.guards[nearest].How == "" || w.guards[nearest].Holds.known == nil) {
		if w.guards[nearest].How == "" {
			at = w.guards[nearest].At
		}
		holds = not(w.guards[nearest].Holds)
		guards = slices.Delete(slices.Clone(guards), nearest, nearest+1)
	}
	for _, part := range holds.split(token.LAND) {
		w.note(&Check{Kind: kindOf(part), Holds: part, At: at, Logs: logs}, guards)
	}
	w.failed = w.failed || !logs && len(w.guards) > 0 && w.guards[len(w.guards)-1].How == ""
}

func likenessToCheck(holds *Value) int {
	switch {
	case holds.ambient:
		return 0
	case holds.Op == 0:
		return 1
	case kindOf(holds) == Present:
		return 2
	}
	return 3
}

func (w *walker) enterRow(what RowKind, label, text string, at Site) *Row {
	w.row = &Row{Kind: what, Label: label, Text: text, At: at, Outer: w.row}
	w.Rows = append(w.Rows, w.row)
	return w.row
}

func (w *walker) noteCall(c call) {
	if w.blocked() == nil {
		w.calls[callKey{c.name, anyResults}]++
		w.calls[callKey{c.name, c.results}]++
	}
}

// Read reads one. It returns an empty one if the file has no such function.
func (r *Reader) Read(ref Ref) (*Test, error) {
	if ref == (Ref{}) {
		return new(Test), nil
	}
	f := r.folder(path.Dir(ref.File)).files[ref.File]
	if f == nil {
		return new(Test), nil
	}
	if f.err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", ref.File, f.err)
	}
	var start []Guard
	if main := f.folder.find("TestMain", f); main.node != nil && ref.Name != "TestMain" {
		start = r.walk(main, "", nil).start
	}
	if ref.SpecLine > 0 {
		return r.walk(f.spec(r.fset.File(f.syntax.FileStart), ref.SpecLine, ref.Name), "", start), nil
	}
	suite, method, _ := strings.Cut(ref.Name, ".")
	for _, hook := range []string{"SetupSuite", "SetupTest", "BeforeTest", "SetUpSuite", "SetUpTest"} {
		if d := f.folder.find(suite+"."+hook, f); d.node != nil && method != "" {
			start = append(start, r.walk(d, suite, nil).skips...)
		}
	}
	d := f.folder.find(ref.Name, f)
	if d.node == nil {
		d = f.folder.find("."+method, f)
	}
	if _, ok := d.node.(*ast.FuncDecl); !ok {
		return new(Test), nil
	}
	return r.walk(d, suite, start), nil
}

func (r *Reader) walk(d decl, suite string, start []Guard) *Test {
	t := &Test{reader: r, At: Site{d.file, d.node}, calls: map[callKey]int{}, Conditions: map[string]bool{}}
	decl, ok := d.node.(*ast.FuncDecl)
	if !ok || decl.Body == nil {
		return t
	}
	w := &walker{Reader: r, Test: t, globals: map[ast.Node]*Value{}, followed: map[string]bool{}, checked: map[string]bool{}}
	for _, g := range start {
		g.until = -1
		w.guards = append(w.guards, g)
	}
	fn := &function{at: t.At, typ: decl.Type, body: decl.Body}
	if decl.Recv != nil {
		fn.receiver = &Value{Text: "suite", typ: Site{d.file, ast.NewIdent(suite)}}
	}
	if strings.HasPrefix(decl.Name.Name, "Fuzz") {
		w.cases = append(w.cases, pattern{path.Join(path.Dir(d.file.path), "testdata/fuzz", decl.Name.Name, "*"), true})
	}
	if output := syntax.OutputComment(d.file.syntax, decl.Body); output != nil && strings.HasPrefix(decl.Name.Name, "Example") {
		w.assert(applied("Output", opaque(output.Text())), Site{d.file, output})
	}
	w.run(fn, call{at: t.At})
	t.Partial = t.Partial || w.steps > mostSteps
	return t
}
