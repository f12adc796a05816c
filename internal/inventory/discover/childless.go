package discover

import (
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// mostHelpers bounds how many functions are read to follow the T of one subtest.
const mostHelpers = 32

// childless reports whether the source shows that the function given to Run starts no subtest, and so no suite.
func (f File) childless(fn ast.Expr) bool {
	budget := mostHelpers
	return f.keepsT(fn, 0, &budget)
}

// keepsT reports whether a function calls no Run on the parameter at an index, and hands it only to functions that do likewise.
func (f File) keepsT(fn ast.Expr, index int, budget *int) bool {
	*budget--
	signature, body := f.functionOf(fn)
	if body == nil || *budget < 0 {
		return false
	}

	var names []string
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	if index >= len(names) {
		return false
	}

	keeps := true
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || id.Name != names[index] || !keeps {
			return keeps
		}
		switch use := stack[len(stack)-1].(type) {
		case *ast.SelectorExpr:
			keeps = use.Sel.Name != "Run"
		case *ast.CallExpr:
			at := slices.Index(use.Args, ast.Expr(id))
			keeps = at >= 0 && f.keepsT(use.Fun, at, budget)
		default:
			keeps = false
		}
		return keeps
	})
	return keeps
}

// functionOf returns the function that a literal, or a name of the package, stands for. Its body is nil if that is not known.
func (f File) functionOf(fn ast.Expr) (*ast.FuncType, *ast.BlockStmt) {
	if literal, ok := fn.(*ast.FuncLit); ok {
		return literal.Type, literal.Body
	}
	if !syntax.Is[*ast.Ident](fn) || syntax.IsLocal(f.Object(fn)) {
		return nil, nil
	}
	if found := f.Package.Declarations[f.RefOf(fn)]; len(found) == 1 {
		if declared, ok := found[0].(*ast.FuncDecl); ok {
			return declared.Type, declared.Body
		}
	}
	return nil, nil
}
