package discover

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// checkSpecLoops finds the specs that never exist, because they come from a list that is filled only once Ginkgo has built its tree.
func (f *sourceFile) checkSpecLoops() {
	if f.Hidden != "" {
		return
	}
	dsl := f.specDSL()
	reported := map[ast.Expr]bool{}
	dsl.Walk(f.code.Syntax, func(node syntax.SpecNode, stack []ast.Node) bool {
		var lists []ast.Expr
		for _, outer := range stack {
			if loop, ok := outer.(*ast.RangeStmt); ok && !node.IsHook() {
				lists = append(lists, loop.X)
			}
		}
		if isTable := node.Kind == syntax.Table || node.Kind == syntax.SubtreeTable; isTable && len(node.Call.Args) > 2 {
			lists = append(lists, node.Call.Args[2:]...)
		}

		for _, list := range lists {
			if !reported[list] && f.filledTooLate(list) {
				message := "the specs that come from " + syntax.NameOf(list) + " never exist: it is still empty when Ginkgo builds its tree"
				found := UnrunSuite.New(message).At(f.Path, f.code.Line(list.Pos())).
					Fix("Fill it where it is declared, not in a node such as BeforeEach, or move the loop into one spec.")
				found.Since = 3
				f.pkg.report(found)
			}
			reported[list] = true
		}
		return true
	})
}

// filledTooLate reports whether a list is a variable that starts empty, that a hook or a spec assigns to, and that nothing else can fill.
func (f *sourceFile) filledTooLate(list ast.Expr) bool {
	variable, ok := f.code.Object(list).(*types.Var)
	if !ok || !syntax.Is[*ast.Ident](list) {
		return false
	}
	files := []*sourceFile{f}
	if !syntax.IsLocal(variable) {
		files = f.pkg.testFiles // No other file sees what they declare.
	}

	var startsEmpty, filledLater, usedEarly bool
	for _, file := range files {
		ast.PreorderStack(file.code.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
			id, ok := n.(*ast.Ident)
			if !ok || id.Name != variable.Name() || file.code.Object(id) != variable {
				return true
			}
			parent := stack[len(stack)-1]
			loop, isLoop := parent.(*ast.RangeStmt)
			switch {
			case id.Pos() == variable.Pos():
				startsEmpty = declaresEmpty(parent, id)
			case file.specDSL().RunsLater(stack):
				filledLater = filledLater || isAssigned(id, stack)
			case ast.Expr(id) == list, isLoop && loop.X == ast.Expr(id):
			default:
				usedEarly = true
			}
			return true
		})
	}
	return startsEmpty && filledLater && !usedEarly
}

// declaresEmpty reports whether a declaration gives a slice or map no element.
func declaresEmpty(declaration ast.Node, name *ast.Ident) bool {
	var typ, value ast.Expr
	switch d := declaration.(type) {
	case *ast.ValueSpec:
		if len(d.Values) == 0 {
			typ = d.Type
		}
		value = syntax.ValueAt(d.Values, slices.Index(d.Names, name), len(d.Names))
	case *ast.AssignStmt:
		value = syntax.ValueAt(d.Rhs, slices.Index(d.Lhs, ast.Expr(name)), len(d.Lhs))
	}
	if literal, ok := value.(*ast.CompositeLit); ok && len(literal.Elts) == 0 {
		typ = literal.Type
	}
	if call, ok := value.(*ast.CallExpr); ok && syntax.NameOf(call.Fun) == "make" && len(call.Args) == 1 {
		typ = call.Args[0]
	}
	array, isArray := typ.(*ast.ArrayType)
	return isArray && array.Len == nil || syntax.Is[*ast.MapType](typ)
}

// isAssigned reports whether a name, or an element of it, is assigned to or has its address taken.
func isAssigned(name ast.Expr, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, name)
	case *ast.IndexExpr:
		return parent.X == name && isAssigned(parent, stack[:len(stack)-1])
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	}
	return false
}
