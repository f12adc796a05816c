package discover

import (
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/tree"
)

// A File is a parsed file whose function bodies are read.
type File struct {
	*syntax.File
	Path string
	// Tree holds the files that a test may take its cases from.
	Tree tree.Source
	// linkers holds what each of the package's functions links with t.Attr, by name. It is filled when first needed.
	linkers map[string]linker
	// helpers knows the functions of the project's other packages. It may be nil.
	helpers helperIndex
}

// Read returns what a function says of a test. t names what it starts subtests on, if anything.
func (f File) Read(fn *ast.FuncDecl, t ast.Expr) inventory.Test {
	test := inventory.Test{Fingerprint: syntax.Fingerprint(fn, ""), Subtests: f.Subtests(fn.Body, t)}
	if fn.Body != nil {
		whole := body{fn.Body, syntax.ParameterName(fn.Type)}
		test.Layers = f.layersIn(whole)
		test.CaseLoops = f.casesOf(body{fn.Body, syntax.NameOf(t)}, "")
		test.MaySkip = syntax.Contains(fn.Body, skipsAnyT) || f.skipIn(whole, map[body]bool{}) != nil
		f.ReadAttrs(&test, fn.Body)
	}
	return test
}

func (f File) finding(rule finding.Rule, at ast.Node, message, remedy string) finding.Finding {
	return rule.New(message).At(f.Path, f.Line(at.Pos())).Fix(remedy)
}

// skipsAnyT finds a skip on any receiver, so that a suite's T and a subtest's count too.
func skipsAnyT(n ast.Node) bool { return syntax.EffectOf(n) == syntax.Skips }

// A body is the block of a function, with the name that the T has in it.
type body struct {
	*ast.BlockStmt
	t string
}

// bodyOf returns the body of a function literal, or of one of the package's functions. Its parameter at the index is the T.
func (f File) bodyOf(fn ast.Expr, index int) (body, bool) {
	if literal, ok := fn.(*ast.FuncLit); ok {
		return body{literal.Body, parameter(literal.Type, index)}, true
	}
	for _, node := range f.Package.Declarations[f.RefOf(fn)] {
		if d, ok := node.(*ast.FuncDecl); ok && d.Body != nil {
			return body{d.Body, parameter(d.Type, index)}, true
		}
	}
	return body{}, false
}

// parameter returns the name of a function's parameter at an index, or "".
func parameter(fn *ast.FuncType, index int) string {
	if all := syntax.Fields(fn.Params); index < len(all) && !all[index].Embedded {
		return all[index].Name
	}
	return ""
}

// helperOf returns the body of the function to which a call hands t.
func (f File) helperOf(n ast.Node, t string) (body, bool) {
	if call, ok := n.(*ast.CallExpr); ok && t != "" {
		if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return syntax.NameOf(arg) == t }); i >= 0 {
			helper, found := f.bodyOf(call.Fun, i)
			return helper, found && helper.t != ""
		}
	}
	return body{}, false
}

// subtestBody returns the body of the function literal which a call of Run is given.
func subtestBody(run *ast.CallExpr) (body, bool) {
	if run != nil {
		if literal, ok := run.Args[1].(*ast.FuncLit); ok {
			return body{literal.Body, syntax.ParameterName(literal.Type)}, true
		}
	}
	return body{}, false
}
