package discover

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// TestMain says what a TestMain function may do, and which lines could be the cause if the binary does not list or run its tests.
// One that hands m to a helper is taken to be able to change the run's result.
func (f File) TestMain(fn *ast.FuncDecl) (inventory.Main, []inventory.Suspect) {
	if fn.Body == nil {
		return inventory.MainJudges, nil
	}
	_, uses := f.usesOfM(fn)
	suspects := []inventory.Suspect{f.suspect(fn, "TestMain never calls m.Run")}
	if len(uses) > 0 {
		suspects = f.suspectsBefore(uses[0], fn.Body)
	}
	switch {
	case f.readsFilter(fn):
		return inventory.MainReadsFilter, suspects
	case f.TearsDown(fn):
		return inventory.MainJudges, suspects
	}
	return inventory.MainPrepares, suspects
}

// TearsDown reports whether a TestMain function may work after m.Run. One that hands m on is taken to.
func (f File) TearsDown(fn *ast.FuncDecl) bool {
	if fn.Body == nil {
		return true
	}
	m, uses := f.usesOfM(fn)
	return len(uses) > f.finalRuns(fn.Body, m)
}

// usesOfM returns the parameter of a TestMain function, and the places that mention it.
func (f File) usesOfM(fn *ast.FuncDecl) (m types.Object, uses []ast.Node) {
	m = f.Object(syntax.FirstName(fn.Type.Params))
	for n := range ast.Preorder(fn.Body) {
		if id, ok := n.(*ast.Ident); ok && m != nil && f.Object(id) == m {
			uses = append(uses, id)
		}
	}
	return m, uses
}

func (f File) suspect(at ast.Node, cause string) inventory.Suspect {
	return inventory.Suspect{Line: f.Line(at.Pos()), Cause: cause}
}

// suspectsBefore finds what can keep a TestMain from its first use of m.
func (f File) suspectsBefore(use ast.Node, body *ast.BlockStmt) (found []inventory.Suspect) {
	ast.Inspect(body, func(n ast.Node) bool {
		if n == nil || n.Pos() > use.Pos() {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.AssignStmt:
			if n.Tok == token.ASSIGN && f.From("os", n.Lhs[0]) == "Args" {
				found = append(found, f.suspect(n, "TestMain replaces os.Args, which drops the binary's -test flags"))
			}
		case *ast.ReturnStmt:
			found = append(found, f.suspect(n, "TestMain can return before m.Run"))
		case *ast.CallExpr:
			if f.isExit(n) && n.End() < use.Pos() {
				found = append(found, f.suspect(n, "TestMain can exit before m.Run"))
			}
		}
		return true
	})
	return append(found, f.suspect(use, "TestMain may not reach m.Run"))
}

// Init returns the places at which an init function exits.
func (f File) Init(fn *ast.FuncDecl) (found []inventory.Suspect) {
	for n := range ast.Preorder(fn) {
		if call, ok := n.(*ast.CallExpr); ok && f.isExit(call) {
			found = append(found, f.suspect(call, "init can exit before any test is listed"))
		}
	}
	return found
}

func (f File) isExit(call *ast.CallExpr) bool {
	return f.From("os", call.Fun) == "Exit" || f.From("syscall", call.Fun) == "Exit"
}

// finalRuns counts the calls of m.Run after which the binary does nothing but end.
func (f File) finalRuns(body *ast.BlockStmt, m types.Object) (count int) {
	// An exit runs no deferred call, but a return does.
	defers := syntax.Contains(body, syntax.Is[*ast.DeferStmt])
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		if x, name, _ := syntax.MethodCall(n); name != "Run" || f.Object(x) != m {
			return true
		}
		parent := stack[len(stack)-1]
		next := following(stack)
		inLiteral := slices.ContainsFunc(stack, syntax.Is[*ast.FuncLit])
		returnsNext := syntax.Is[*ast.ReturnStmt](next) || endsWith(body, parent)
		ends := returnsNext && !defers && !inLiteral

		final := false
		switch parent := parent.(type) {
		case *ast.CallExpr:
			// Under defer or go, the function goes on before the exit.
			final = f.isExit(parent) && syntax.Is[*ast.ExprStmt](stack[len(stack)-2])
		case *ast.ExprStmt:
			final = ends
		case *ast.AssignStmt:
			final = len(parent.Lhs) == 1 && (ends || f.exitsWith(next, parent.Lhs[0]))
		}
		if final {
			count++
		}
		return true
	})
	return count
}

// endsWith reports whether nothing in outer is executed after stmt, which is its last statement or that of a last if.
func endsWith(outer ast.Stmt, stmt ast.Node) bool {
	switch outer := outer.(type) {
	case *ast.BlockStmt:
		return len(outer.List) > 0 && endsWith(outer.List[len(outer.List)-1], stmt)
	case *ast.IfStmt:
		return endsWith(outer.Body, stmt) || endsWith(outer.Else, stmt)
	}
	return outer == stmt
}

// following returns the statement that comes after the last node of a stack in its block, or nil.
func following(stack []ast.Node) ast.Stmt {
	if len(stack) < 2 {
		return nil
	}
	stmt, _ := stack[len(stack)-1].(ast.Stmt)
	if block, ok := stack[len(stack)-2].(*ast.BlockStmt); ok {
		if i := slices.Index(block.List, stmt) + 1; i < len(block.List) {
			return block.List[i]
		}
	}
	return nil
}

// exitsWith reports whether a statement is os.Exit(status).
func (f File) exitsWith(stmt ast.Stmt, status ast.Expr) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := expr.X.(*ast.CallExpr)
	if !ok || !f.isExit(call) || len(call.Args) != 1 {
		return false
	}
	return syntax.NameOf(status) != "" && syntax.NameOf(call.Args[0]) == syntax.NameOf(status)
}

var filterFlag = regexp.MustCompile(`\btest\.(run|skip)\b|^"-*test\."$`)

// readsFilter looks for the name of a filter's flag in a function, and in the package's declarations that it leads to.
func (f File) readsFilter(fn *ast.FuncDecl) bool {
	seen := map[string]bool{}
	for queue := []ast.Node{fn}; len(queue) > 0; queue = queue[1:] {
		for n := range ast.Preorder(queue[0]) {
			switch n := n.(type) {
			case *ast.BasicLit:
				if filterFlag.MatchString(n.Value) {
					return true
				}
			case *ast.Ident:
				if !seen[n.Name] {
					seen[n.Name] = true
					queue = append(queue, f.Package.Declarations[syntax.Ref{Scope: f.Scope, Name: n.Name}]...)
				}
			}
		}
	}
	return false
}
