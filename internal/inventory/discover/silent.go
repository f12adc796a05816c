package discover

import (
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// lostSkips finds a skip of the T that synctest.Test hands out. It ends that function, and the test goes on to pass.
func (f File) lostSkips(fn *ast.FuncDecl) (found []finding.Finding) {
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return true
		}
		bubbled := f.bubbled(call, 0)
		for _, arg := range bubbled {
			found = append(found, f.skipsInBubble(call, arg)...)
		}
		_, name, _ := syntax.MethodCall(n)
		return len(bubbled) == 0 && name == "Run" // What other code does with a function is not known.
	})
	return found
}

// skipsInBubble finds a skip in a function that a call runs inside synctest.Test.
func (f File) skipsInBubble(call *ast.CallExpr, fn ast.Expr) []finding.Finding {
	const remedy = "Skip before synctest.Test."
	bubble, known := f.bodyOf(fn, 0)
	if !known {
		return nil
	}
	inline := syntax.Is[*ast.FuncLit](fn)
	if skip := syntax.Find(bubble.BlockStmt, bubble.isSkip); skip != nil && inline {
		return []finding.Finding{f.finding(SilentReturn, skip, "skips inside synctest.Test, which go reports as a pass", remedy)}
	}

	at := f.skipIn(bubble, map[body]bool{})
	if at == nil {
		return nil
	}
	if !inline {
		at = call
	}
	return []finding.Finding{f.finding(SilentReturn, at, "calls a helper that skips inside synctest.Test, which go reports as a pass", remedy)}
}

// bubbled returns the arguments that a call runs inside synctest.Test, by itself or through wrappers.
func (f File) bubbled(call *ast.CallExpr, depth int) (functions []ast.Expr) {
	if f.From("testing/synctest", call.Fun) == "Test" && len(call.Args) == 2 {
		return call.Args[1:]
	}
	for i, arg := range call.Args {
		mayBeFunction := syntax.Is[*ast.FuncLit](arg) || syntax.Is[*ast.Ident](arg)
		if !mayBeFunction || depth >= deepestHelper {
			continue
		}
		if _, isFunction := f.bodyOf(arg, 0); depth == 0 && !isFunction {
			continue
		}
		wrapper, isOwn := f.bodyOf(call.Fun, i)
		if isOwn && f.runsInBubble(wrapper, depth+1) || slices.Contains(f.importedHelper(call.Fun).bubbles, i) {
			functions = append(functions, arg)
		}
	}
	return functions
}

// runsInBubble reports whether a wrapper runs the function that its parameter names with the T of synctest.Test.
func (f File) runsInBubble(wrapper body, depth int) bool {
	runsIt := func(fn ast.Expr) bool {
		literal, ok := fn.(*ast.FuncLit)
		if !ok {
			return syntax.NameOf(fn) == wrapper.t
		}
		return syntax.Contains(literal.Body, func(n ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok || len(call.Args) == 0 {
				return false
			}
			return syntax.NameOf(call.Fun) == wrapper.t && syntax.NameOf(call.Args[0]) == parameter(literal.Type, 0)
		})
	}
	return wrapper.t != "" && syntax.Contains(wrapper.BlockStmt, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		return ok && syntax.Mentions(call, wrapper.t) > 0 && slices.ContainsFunc(f.bubbled(call, depth), runsIt)
	})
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
