package discover

import (
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// GoConvey's blocks are not inventoried. Only a focus and a skip are looked for.
var _ = register(finder{
	signs: []string{syntax.ConveyPath},
	read: func(r *sourcePackage) laterStep {
		for _, f := range r.files {
			if f.Hidden == "" && slices.Contains(f.code.Imports, syntax.ConveyPath) {
				f.code.EachDeclaration(f.checkConvey)
			}
		}
		return nil
	},
})

// checkConvey reports the focused and the skipped blocks of a declaration, without those inside them.
func (f *sourceFile) checkConvey(name string, declaration ast.Node) {
	if fn, ok := declaration.(*ast.FuncDecl); ok && fn.Recv != nil {
		name += "." + fn.Name.Name
	}
	var focused bool
	ast.Inspect(declaration, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return true
		}
		var found finding.Finding
		callee := f.conveyName(call.Fun)
		switch {
		case skipsConvey(callee, call):
			found = inventory.SkippedTest.New(name + " skips this " + callee).Fix("Finish it, or delete it.")
		case callee == "FocusConvey" && !focused:
			focused = true
			found = FocusedSpec.New("FocusConvey is a focus, under which GoConvey runs only the blocks that have one too").
				Fix("Change each FocusConvey to Convey.")
		default:
			return true
		}
		found.Since = 3
		f.pkg.report(found.At(f.Path, f.code.Line(call.Pos())).About(f.pkg.ImportPath + "." + name))
		return found.Code == FocusedSpec.Code
	})
}

// conveyName returns the name that an expression takes from GoConvey, or from a value that stands for its context C.
func (f *sourceFile) conveyName(fn ast.Expr) string {
	if method, ok := fn.(*ast.SelectorExpr); ok && syntax.IsLocal(f.code.Object(method.X)) {
		return method.Sel.Name
	}
	return f.code.From(syntax.ConveyPath, fn)
}

// skipsConvey reports whether a call is a skip. GoConvey takes a block whose function is nil for one.
func skipsConvey(callee string, call *ast.CallExpr) bool {
	lacksFunction := len(call.Args) > 0 && syntax.NameOf(call.Args[len(call.Args)-1]) == "nil"
	return callee == "SkipConvey" || callee == "SkipSo" || callee == "Convey" && lacksFunction
}
