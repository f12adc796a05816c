package declare

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/declare/typed"
	"github.com/canonrun/canonrun/internal/inventory"
)

// noteObstacle keeps a place that could explain it, should the binary not list or run its tests.
func (f *sourceFile) noteObstacle(at ast.Node, cause string, repeats bool) {
	f.Suspects = append(f.Suspects, inventory.Suspect{Line: f.code.Line(at.Pos()), Cause: cause, Repeats: repeats})
}

func (f *sourceFile) readTestMain(fn *ast.FuncDecl) {
	if fn.Body == nil {
		return
	}
	m := f.code.Object(typed.FirstName(fn.Type.Params))
	var uses []ast.Node
	for n := range ast.Preorder(fn.Body) {
		if id, ok := n.(*ast.Ident); ok && m != nil && f.code.Object(id) == m {
			uses = append(uses, id)
		}
	}
	if len(uses) == 0 {
		f.noteObstacle(fn, "TestMain never calls m.Run", false)
		return
	}
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		if n == nil || n.Pos() > uses[0].Pos() {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.AssignStmt:
			if n.Tok == token.ASSIGN && f.code.From("os", n.Lhs[0]) == "Args" {
				f.noteObstacle(n, "TestMain replaces os.Args, which drops the binary's -test flags", false)
			}
		case *ast.ReturnStmt:
			f.noteObstacle(n, "TestMain can return before m.Run", false)
		case *ast.CallExpr:
			if f.isExit(n) && n.End() < uses[0].Pos() {
				f.noteObstacle(n, "TestMain can exit before m.Run", false)
			}
		}
		return true
	})
	f.noteObstacle(uses[0], "TestMain may not reach m.Run", false)
	f.noteObstacle(uses[len(uses)-1], "TestMain may call m.Run more than once", true)
}

func (f *sourceFile) readInit(fn *ast.FuncDecl) {
	for n := range ast.Preorder(fn) {
		if call, ok := n.(*ast.CallExpr); ok && f.isExit(call) {
			f.noteObstacle(call, "init can exit before any test is listed", false)
		}
	}
}

func (f *sourceFile) isExit(call *ast.CallExpr) bool {
	return f.code.From("os", call.Fun) == "Exit" || f.code.From("syscall", call.Fun) == "Exit"
}

// mainOf says what a TestMain may do. What it cannot see through, such as a helper that is handed m, may judge the run.
func (f *sourceFile) mainOf(fn *ast.FuncDecl) inventory.Main {
	if fn.Body == nil {
		return inventory.MainJudges
	}
	if f.readsFilter(fn) {
		return inventory.MainReadsFilter
	}
	m, uses := f.code.Object(typed.FirstName(fn.Type.Params)), 0
	for n := range ast.Preorder(fn.Body) {
		if id, ok := n.(*ast.Ident); ok && m != nil && f.code.Object(id) == m {
			uses++
		}
	}
	if uses > f.finalRuns(fn.Body, m) {
		return inventory.MainJudges
	}
	return inventory.MainPrepares
}

// finalRuns counts the calls of m.Run after which the binary does nothing but end.
func (f *sourceFile) finalRuns(body *ast.BlockStmt, m types.Object) (count int) {
	isRun := func(n ast.Node) bool {
		x, name, _ := typed.MethodCall(n)
		return name == "Run" && f.code.Object(x) == m
	}
	// An exit runs no deferred call, but a return does.
	defers := typed.Contains(body, typed.Is[*ast.DeferStmt])
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		if !isRun(n) {
			return true
		}
		parent, next := stack[len(stack)-1], following(stack)
		_, returns := next.(*ast.ReturnStmt)
		inLiteral := slices.ContainsFunc(stack, typed.Is[*ast.FuncLit])
		ends := !defers && !inLiteral && (returns || parent == body.List[len(body.List)-1])
		final := false
		switch parent := parent.(type) {
		case *ast.CallExpr:
			final = f.isExit(parent)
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

func (f *sourceFile) exitsWith(stmt ast.Stmt, status ast.Expr) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := expr.X.(*ast.CallExpr)
	return ok && f.isExit(call) && len(call.Args) == 1 && typed.NameOf(status) != "" && typed.NameOf(call.Args[0]) == typed.NameOf(status)
}

var filterFlag = regexp.MustCompile(`\btest\.(run|skip)\b|^"-*test\."$`)

// readsFilter looks for the name of a filter's flag in a function, and in the package's declarations that it leads to.
func (f *sourceFile) readsFilter(fn *ast.FuncDecl) bool {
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
					seen[n.Name], queue = true, append(queue, f.pkg.syntax[ref{f.scope, n.Name}]...)
				}
			}
		}
	}
	return false
}
