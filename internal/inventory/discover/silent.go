package discover

import (
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// lostSkips finds a skip of the T that synctest.Test hands out. It ends that function, and the test goes on to pass.
func (f File) lostSkips(fn *ast.FuncDecl) (found []finding.Finding) {
	if !f.ImportsNamed("synctest") {
		return nil
	}
	const remedy = "Skip before synctest.Test."
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || f.From("testing/synctest", call.Fun) != "Test" || len(call.Args) != 2 {
			_, name, _ := syntax.MethodCall(n)
			return !ok || name == "Run" // What other code does with a function is not known.
		}
		bubble, known := f.bodyOf(call.Args[1], 0)
		if !known {
			return false
		}
		inline := syntax.Is[*ast.FuncLit](call.Args[1])
		if skip := syntax.Find(bubble.BlockStmt, bubble.isSkip); skip != nil && inline {
			found = append(found, f.finding(SilentReturn, skip, "skips inside synctest.Test, which go reports as a pass", remedy))
		} else if at := f.skipIn(bubble, map[body]bool{}); at != nil {
			if !inline {
				at = call
			}
			w := f.finding(SilentReturn, at, "calls a helper that skips inside synctest.Test, which go reports as a pass", remedy)
			found = append(found, w)
		}
		return false
	})
	return found
}

func (b body) isSkip(n ast.Node) bool {
	x, name, _ := syntax.MethodCall(n)
	return syntax.Tester.Effect(name) == syntax.Skips && syntax.NameOf(x) == b.t
}

// skipIn returns a skip, or the call of a helper that leads to one.
func (f File) skipIn(b body, seen map[body]bool) ast.Node {
	if seen[b] {
		return nil
	}
	seen[b] = true
	return syntax.Find(b.BlockStmt, func(n ast.Node) bool {
		helper, ok := f.helperOf(n, b.t)
		return b.isSkip(n) || ok && f.skipIn(helper, seen) != nil
	})
}

// droppedRows finds a return, in a loop over a table, that is taken although the test has not failed.
func (f File) droppedRows(b body) (found []finding.Finding) {
	for i, stmt := range b.List {
		loop, isLoop := stmt.(*ast.RangeStmt)
		// A search fails after its loop.
		if isLoop && f.checksRows(loop, b.t) && !anyEnds(b.List[i+1:], b.t) {
			if at := quietReturn(loop.Body.List, b.t); at != nil {
				w := f.finding(SilentReturn, at, "returns from the loop over its table, which drops the later rows", "Use continue.")
				found = append(found, w)
			}
		}
		ast.Inspect(stmt, func(n ast.Node) bool {
			_, call := syntax.RunCall(n)
			if sub, ok := subtestBody(call); ok {
				found = append(found, f.droppedRows(sub)...)
			}
			return !syntax.Is[*ast.FuncLit](n)
		})
	}
	return found
}

func (f File) checksRows(loop *ast.RangeStmt, t string) bool {
	if table := f.Literal(loop.X); table != nil {
		return len(table.Elts) > 1 && mayFail(loop.Body, t)
	}
	return syntax.CallsOn(loop.Body, t, "Run") > 0
}

// quietReturn returns the first return that follows no failure.
func quietReturn(list []ast.Stmt, t string) ast.Node {
	for i, stmt := range list {
		var at ast.Node
		switch s := stmt.(type) {
		case *ast.ReturnStmt:
			return s
		case *ast.BlockStmt:
			at = quietReturn(s.List, t)
		case *ast.SwitchStmt:
			at = quietReturn(s.Body.List, t)
		case *ast.CaseClause:
			at = quietReturn(s.Body, t)
		case *ast.IfStmt:
			if !followsCheck(s, list[:i], t) {
				at = quietReturn([]ast.Stmt{s.Body, s.Else}, t)
			}
		}
		if at != nil || ends(stmt, t) {
			return at
		}
	}
	return nil
}

// followsCheck reports whether a condition asks how a check went, as in "if !assert.NoError(t, err)".
func followsCheck(s *ast.IfStmt, before []ast.Stmt, t string) bool {
	if mayFail(s.Cond, t) || s.Init != nil && mayFail(s.Init, t) {
		return true
	}
	if len(before) == 0 || !mayFail(before[len(before)-1], t) {
		return false
	}
	last := before[len(before)-1]
	if assign, ok := last.(*ast.AssignStmt); ok {
		return slices.ContainsFunc(assign.Lhs, func(x ast.Expr) bool { return syntax.Mentions(s.Cond, syntax.NameOf(x)) > 0 })
	}
	return wantsNoError(last) && wantsNoError(s)
}
