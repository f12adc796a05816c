package weakening

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// readTest finds a test's checks. It returns an empty test if the file has no such function.
func (r *reader) readTest(ref Ref) (*test, error) {
	if ref == (Ref{}) {
		return new(test), nil
	}
	f := r.folder(path.Dir(ref.File)).files[ref.File]
	if f == nil {
		return new(test), nil
	}
	if f.err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", ref.File, f.err)
	}

	var start []guard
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
	if !syntax.Is[*ast.FuncDecl](d.node) {
		return new(test), nil
	}
	return r.walk(d, suite, start), nil
}

// walk reads a function. start holds the guards that TestMain and a suite's set-up put before it.
func (r *reader) walk(d decl, suite string, start []guard) *test {
	t := &test{reader: r, at: site{d.file, d.node}, calls: map[callKey]int{}}
	decl, ok := d.node.(*ast.FuncDecl)
	if !ok || decl.Body == nil {
		return t
	}

	w := &walker{reader: r, test: t, globals: map[ast.Node]*value{}, checked: map[string]bool{}}
	for _, g := range start {
		g.until = -1
		w.guards = append(w.guards, g)
	}
	fn := &function{at: t.at, typ: decl.Type, body: decl.Body}
	if decl.Recv != nil {
		fn.receiver = &value{text: "suite", typ: site{d.file, ast.NewIdent(suite)}}
	}
	if strings.HasPrefix(decl.Name.Name, "Fuzz") {
		w.cases = append(w.cases, filePattern{path.Join(path.Dir(d.file.path), "testdata/fuzz", decl.Name.Name, "*"), true})
	}
	if output := syntax.OutputComment(d.file.syntax, decl.Body); output != nil && strings.HasPrefix(decl.Name.Name, "Example") {
		t.checksOutput = true
		w.assert(applied("Output", opaque(output.Text())), site{d.file, output})
	}

	w.run(fn, call{at: t.at})
	t.partial = t.partial || w.steps > mostSteps
	return t
}

// run walks a test or a subtest. If it has no check, reaching its end counts as one.
func (w *walker) run(fn *function, c call) {
	w.in(inTest, func() {
		checks := len(w.checks)
		w.invoke(fn, c, opaque("?"), func() {
			w.skips = slices.DeleteFunc(slices.Clone(w.guards), func(g guard) bool { return g.how != "skip" })
			if len(w.checks) == checks && len(fn.body.List) > 0 {
				w.record(&check{kind: completes, holds: opaque("completes"), at: fn.at}, w.guards)
			}
		})
	})
}
