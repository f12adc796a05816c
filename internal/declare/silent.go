package declare

import (
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/declare/typed"
	"github.com/canonrun/canonrun/internal/finding"
)

// A body is that of a function, with the name that the T has in it.
type body struct {
	*ast.BlockStmt
	t string
}

// bodyOf returns that of a function literal, or of one of the package's functions, whose parameter at an index is the T.
func (f *sourceFile) bodyOf(fn ast.Expr, index int) (body, bool) {
	if literal, ok := fn.(*ast.FuncLit); ok {
		return body{literal.Body, parameter(literal.Type, index)}, true
	}
	for _, node := range f.pkg.syntax[f.refOf(fn)] {
		if d, ok := node.(*ast.FuncDecl); ok && d.Body != nil {
			return body{d.Body, parameter(d.Type, index)}, true
		}
	}
	return body{}, false
}

// helperOf returns the body of the function to which a call hands t.
func (f *sourceFile) helperOf(n ast.Node, t string) (body, bool) {
	if call, ok := n.(*ast.CallExpr); ok && t != "" {
		if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return typed.NameOf(arg) == t }); i >= 0 {
			helper, found := f.bodyOf(call.Fun, i)
			return helper, found && helper.t != ""
		}
	}
	return body{}, false
}

// lostSkips finds a skip of the T that synctest.Test hands out. It ends that function, and the test goes on to pass.
func (f *sourceFile) lostSkips(fn *ast.FuncDecl) (found []finding.Finding) {
	if !f.code.ImportsNamed("synctest") {
		return nil
	}
	const remedy = "Skip before synctest.Test."
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || f.code.From("testing/synctest", call.Fun) != "Test" || len(call.Args) != 2 {
			_, name, _ := typed.MethodCall(n)
			return !ok || name == "Run" // What other code does with a function is not known.
		}
		bubble, known := f.bodyOf(call.Args[1], 0)
		if !known {
			return false
		}
		_, inline := call.Args[1].(*ast.FuncLit)
		if skip := typed.Find(bubble.BlockStmt, bubble.isSkip); skip != nil && inline {
			found = append(found, f.warning(SilentReturn, skip, "skips inside synctest.Test, which go reports as a pass", remedy)...)
		} else if at := f.skipIn(bubble, map[body]bool{}); at != nil {
			if !inline {
				at = call
			}
			w := f.warning(SilentReturn, at, "calls a helper that skips inside synctest.Test, which go reports as a pass", remedy)
			found = append(found, w[0].NewIn(2))
		}
		return false
	})
	return found
}

func (b body) isSkip(n ast.Node) bool {
	x, name, _ := typed.MethodCall(n)
	return typed.IsSkip(name) && typed.NameOf(x) == b.t
}

// skipIn returns a skip, or the call of a helper that leads to one.
func (f *sourceFile) skipIn(b body, seen map[body]bool) ast.Node {
	if seen[b] {
		return nil
	}
	seen[b] = true
	return typed.Find(b.BlockStmt, func(n ast.Node) bool {
		helper, ok := f.helperOf(n, b.t)
		return b.isSkip(n) || ok && f.skipIn(helper, seen) != nil
	})
}

// droppedRows finds a return, in a loop over a table, that is taken although the test has not failed.
func (f *sourceFile) droppedRows(b body) (found []finding.Finding) {
	for i, stmt := range b.List {
		loop, isLoop := stmt.(*ast.RangeStmt)
		// A search fails after its loop.
		if isLoop && f.checksRows(loop, b.t) && !slices.ContainsFunc(b.List[i+1:], func(s ast.Stmt) bool { return typed.Ends(s, b.t) }) {
			if at := quietReturn(loop.Body.List, b.t); at != nil {
				w := f.warning(SilentReturn, at, "returns from the loop over its table, which drops the later rows", "Use continue.")
				found = append(found, w[0].NewIn(2))
			}
		}
		ast.Inspect(stmt, func(n ast.Node) bool {
			_, name, call := typed.MethodCall(n)
			if name == "Run" && len(call.Args) == 2 {
				if sub, ok := call.Args[1].(*ast.FuncLit); ok {
					found = append(found, f.droppedRows(body{sub.Body, typed.ParameterName(sub.Type)})...)
				}
			}
			_, isFunc := n.(*ast.FuncLit)
			return !isFunc
		})
	}
	return found
}

func (f *sourceFile) checksRows(loop *ast.RangeStmt, t string) bool {
	if table := f.code.Literal(loop.X); table != nil {
		return len(table.Elts) > 1 && typed.MayFail(loop.Body, t)
	}
	return typed.CallsOn(loop.Body, t, "Run") > 0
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
		if at != nil || typed.Ends(stmt, t) {
			return at
		}
	}
	return nil
}

// followsCheck reports whether a condition asks how a check went, as in "if !assert.NoError(t, err)".
func followsCheck(s *ast.IfStmt, before []ast.Stmt, t string) bool {
	if typed.MayFail(s.Cond, t) || s.Init != nil && typed.MayFail(s.Init, t) {
		return true
	}
	if len(before) == 0 || !typed.MayFail(before[len(before)-1], t) {
		return false
	}
	switch last := before[len(before)-1].(type) {
	case *ast.AssignStmt:
		return slices.ContainsFunc(last.Lhs, func(x ast.Expr) bool { return typed.Mentions(s.Cond, typed.NameOf(x)) > 0 })
	default:
		return typed.WantsNoError(last) && typed.WantsNoError(s)
	}
}

// parameter returns the name of a function's parameter at an index, or "".
func parameter(fn *ast.FuncType, index int) string {
	if all := typed.Fields(fn.Params); index < len(all) && !all[index].Embedded {
		return all[index].Name
	}
	return ""
}
