package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// noteChanges marks the outer variables that a statement could change: by assigning to
// them, taking their address, calling a method of a row, or handing a row on.
func (w *subtestWalk) noteChanges(stmt ast.Stmt) {
	mark := func(rowsOnly bool, exprs ...ast.Expr) {
		for _, expr := range exprs {
			expr = rootOf(expr)
			if o := w.Object(expr); IsLocal(o) && !declaredIn(o, stmt) && (!rowsOnly || literalOf(w.resolve(expr).value) != nil) {
				w.changed[o] = true
			}
		}
	}
	for n := range ast.Preorder(stmt) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			mark(false, n.Lhs...)
		case *ast.RangeStmt:
			mark(false, n.Key, n.Value)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				mark(false, n.X)
			}
		case *ast.CallExpr:
			mark(true, n.Fun)
			mark(true, slices.DeleteFunc(slices.Clone(n.Args), func(arg ast.Expr) bool { return NameOf(arg) == "" })...)
		}
	}
}

// rootOf returns the x of x.a[i].b.
func rootOf(expr ast.Expr) ast.Expr {
	if selector, ok := Bare(expr).(*ast.SelectorExpr); ok {
		return rootOf(selector.X)
	}
	return Bare(expr)
}

func declaredIn(o types.Object, n ast.Node) bool { return n.Pos() <= o.Pos() && o.Pos() < n.End() }

// leaves reports whether control can jump out of a statement. For the body of
// a loop, continue does not count: it passes no later row by.
func leaves(stmt ast.Stmt, byContinue bool) bool {
	found := false
	ast.PreorderStack(stmt, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			found = true
		case *ast.BranchStmt:
			caught := slices.ContainsFunc(stack, func(outer ast.Node) bool { return catches(outer, n) })
			found = found || !caught && n.Tok != token.FALLTHROUGH && (byContinue || n.Tok != token.CONTINUE || n.Label != nil)
		}
		return !found
	})
	return found
}

// catches reports whether a break or continue ends at the outer statement.
func catches(outer ast.Node, branch *ast.BranchStmt) bool {
	switch outer := outer.(type) {
	case *ast.LabeledStmt:
		return branch.Label != nil && branch.Label.Name == outer.Label.Name
	case *ast.ForStmt, *ast.RangeStmt:
		return branch.Label == nil
	case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return branch.Label == nil && branch.Tok == token.BREAK
	}
	return false
}
