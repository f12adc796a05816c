package discover

import (
	"go/ast"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// The finder for package testing declares test functions. It also keeps the Test methods, for the frameworks that run suites.
var _ = register(finder{
	signs: []string{`"testing"`, "\nfunc Example"},
	read: func(r *sourcePackage) laterStep {
		for _, f := range r.files {
			f.readFunctions()
		}
		return nil
	},
})

func (f *sourceFile) readFunctions() {
	var examples map[string]string
	f.code.EachDeclaration(func(name string, node ast.Node) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			i := slices.IndexFunc(node.Names, func(id *ast.Ident) bool { return id.Name == name })
			if fn, ok := syntax.ValueAt(node.Values, i, len(node.Names)).(*ast.FuncLit); ok && inventory.IsTestFile(f.Path) {
				f.checkMisnamed(name, fn.Type, fn.Body, node)
			}
		case *ast.FuncDecl:
			switch {
			case node.Recv != nil:
				f.noteMethod(node)
			case !inventory.IsTestFile(f.Path):
				f.checkMisplaced(node)
			default:
				if examples == nil && hasPrefix(name, "Example") {
					examples = f.bodies().ExampleOutputs()
				}
				f.declareFunction(node, examples)
			}
		}
	})
}

// declareFunction follows go's own rules. A test with a wrong signature is none: go refuses to build it.
func (f *sourceFile) declareFunction(fn *ast.FuncDecl, examples map[string]string) {
	name := fn.Name.Name
	param := syntax.LastName(testParameter(fn.Type)) // As for go, any type of that name will do.
	output, isExample := examples[name]
	add := func(kind inventory.Kind, d draft) *inventory.Test {
		t := d.Test // A pointer into the draft would keep all of it in memory.
		t.Name = name
		t.Kind = kind
		t.Listed = !isExample || output != ""
		f.claim(d.directiveLines)
		f.pkg.place(&t, f, f.code.Line(fn.Pos()))
		return &t
	}

	t := syntax.ParameterName(fn.Type)
	switch {
	case name == "TestMain" && param == "M":
		main, suspects := f.bodies().TestMain(fn)
		f.Main = main
		f.TearsDown = f.bodies().TearsDown(fn)
		f.Suspects = append(f.Suspects, suspects...)
	case name == "init":
		f.Suspects = append(f.Suspects, f.bodies().Init(fn)...)
	case hasPrefix(name, "Test") && param == "T":
		added := add(inventory.KindTest, f.readBody(fn, syntax.FirstName(fn.Type.Params)))
		f.pkg.reportOn(added, f.bodies().Warnings(fn, t, false))
		f.pkg.tests = append(f.pkg.tests, f.pkg.decls[f.own(name)])
	case hasPrefix(name, "Fuzz") && param == "F":
		added := add(inventory.KindFuzz, f.readBody(fn, nil))
		f.pkg.reportOn(added, f.bodies().Warnings(fn, t, f.pkg.corpus[name] == ""))
	case hasPrefix(name, "Benchmark") && param == "B":
		add(inventory.KindBenchmark, f.readBody(fn, nil))
	case isExample:
		example := f.readBody(fn, nil)
		example.Fingerprint = syntax.Fingerprint(fn, output)
		added := add(inventory.KindExample, example)
		if output == "" {
			f.pkg.reportOn(added, f.bodies().NearOutputs(fn))
		}
	case !hasPrefix(name, "Test") && !hasPrefix(name, "Fuzz") && !hasPrefix(name, "Benchmark"):
		f.checkMisnamed(name, fn.Type, fn.Body, fn)
	}
}

// A draft is what the text of a function says, before it is known to be a test.
type draft struct {
	inventory.Test
	directiveLines []int
}

// readBody returns what a function's body and comments say of a test. t is what it calls Run on to start subtests, or nil.
func (f *sourceFile) readBody(fn *ast.FuncDecl, t ast.Expr) draft {
	test := f.bodies().Read(fn, t)
	own := f.directivesOf(fn.Doc)
	test.Class = own.Class
	test.Covers = own.covers
	test.Citations = f.citedInComments(fn.Doc, fn.Body)
	return draft{test, own.lines}
}

func (f *sourceFile) bodies() File {
	return File{File: f.code, Path: f.Path, Tree: f.pkg.source, linkers: f.pkg.linkers, helpers: f.pkg.helpers}
}

// reportOn reports what was found in a body, once the test has its name.
func (r *sourcePackage) reportOn(t *inventory.Test, found []finding.Finding) {
	for _, f := range found {
		f.Message = t.Name + " " + f.Message
		r.report(f.About(t.ID))
	}
}

// place adds a named test to a file.
func (r *sourcePackage) place(t *inventory.Test, file *sourceFile, line int) {
	t.ID = r.ImportPath + "." + t.Name
	t.Package = r.ImportPath
	t.File = file.Path
	t.Line = line
	t.Role = file.Role
	t.Constraint = file.Constraint
	t.Inert = file.Hidden != "" || t.Kind == inventory.KindExample && !t.Listed
	t.Citations = slices.Concat(t.Citations, r.citations.inNames(t))
	file.inherit(t)
	file.Tests = append(file.Tests, t)
}

// hasPrefix is go's rule: the prefix stands alone, or no lower-case letter follows it.
func hasPrefix(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

// testingParameter returns "T" for a signature like func(*testing.T), if the type is that of package testing.
func (f *sourceFile) testingParameter(fn *ast.FuncType) string {
	return f.code.From("testing", testParameter(fn))
}

// testParameter returns the testing.T of a signature like func(*testing.T), or nil.
func testParameter(fn *ast.FuncType) ast.Expr {
	if fn.Results.NumFields() > 0 || fn.TypeParams.NumFields() > 0 || fn.Params.NumFields() != 1 {
		return nil
	}
	if pointer, ok := fn.Params.List[0].Type.(*ast.StarExpr); ok {
		return pointer.X
	}
	return nil
}
