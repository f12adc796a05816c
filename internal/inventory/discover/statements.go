package discover

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// mayFail reports, without following any call, whether some code could fail the test whose T or suite is named t.
func mayFail(code ast.Node, t string) bool {
	harmless := syntax.CallsOn(code, t, "Parallel", "Helper", "Log", "Skip", "TempDir", "Context", "Cleanup", "Name", "Attr")
	return syntax.Mentions(code, t) > harmless
}

// ends reports whether a statement fails or skips the test whenever it is reached.
func ends(stmt ast.Stmt, t string) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	x, name, call := syntax.MethodCall(expr.X)
	if call == nil || syntax.Mentions(call, t) == 0 {
		return false
	}

	// A function named Errorf that is handed t may be a helper that reports, so it is taken as t.Errorf is.
	receiver := syntax.Asserter
	if syntax.Mentions(x, t) > 0 || name == "Errorf" {
		receiver = syntax.Tester
	}
	effect := receiver.Effect(name)
	return effect == syntax.Fails || effect == syntax.Skips
}

// wantsNoError reports whether a statement checks that an error is nil, and nothing else.
func wantsNoError(stmt ast.Stmt) bool {
	switch s := stmt.(type) {
	case *ast.IfStmt:
		cond, ok := s.Cond.(*ast.BinaryExpr)
		if !ok || s.Else != nil || cond.Op != token.NEQ {
			return false
		}
		return syntax.IsErrorName(syntax.NameOf(cond.X)) && syntax.NameOf(cond.Y) == "nil"
	case *ast.ExprStmt:
		call, ok := s.X.(*ast.CallExpr)
		if !ok {
			return false
		}
		name := syntax.LastName(call.Fun)
		takesError := len(call.Args) == 2 && syntax.IsErrorName(syntax.NameOf(call.Args[1]))
		wantsError := syntax.HasAnyPrefix(name, "Err", "Not")
		return syntax.HasAnyPrefix(name, "NoErr", "NilError") || takesError && !wantsError
	}
	return false
}

func anyEnds(list []ast.Stmt, t string) bool {
	return slices.ContainsFunc(list, func(s ast.Stmt) bool { return ends(s, t) })
}

// expressionOf returns the one expression that a statement evaluates, or nil.
func expressionOf(stmt ast.Stmt) ast.Expr {
	switch s := stmt.(type) {
	case *ast.ExprStmt:
		return s.X
	case *ast.AssignStmt:
		return s.Rhs[0]
	case *ast.IfStmt:
		return expressionOf(s.Init)
	}
	return nil
}
