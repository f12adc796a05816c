package declare

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/declare/typed"
	"github.com/canonrun/canonrun/internal/inventory"
)

// deepestHelper bounds the helpers that are followed in search of a test's cases.
const deepestHelper = 3

// caseRunners start a subtest for each file in a folder.
var caseRunners = []string{"testscript.Run", "datadriven.Walk", "scripttest.Test"}

// casesOf finds where a test, or a subtest with a written name, leaves all its checks to cases that can come to none.
func (f *sourceFile) casesOf(b body, under string) (found []inventory.CaseLoop) {
	if b.BlockStmt == nil || b.t == "" {
		return nil
	}
	if at, none := f.onlyCases(b, 0); at != nil {
		return []inventory.CaseLoop{{Under: under, Line: f.code.Line(at.Pos()), None: none}}
	}
	for _, stmt := range b.List {
		x, method, call := typed.MethodCall(expressionOf(stmt))
		if method != "Run" || typed.NameOf(x) != b.t || len(call.Args) != 2 {
			continue
		}
		if sub, ok := call.Args[1].(*ast.FuncLit); ok {
			if name, written := f.code.Constant(call.Args[0]); written {
				found = append(found, f.casesOf(body{sub.Body, typed.ParameterName(sub.Type)}, under+"/"+inventory.SubtestName(name))...)
			}
		}
	}
	return found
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

// onlyCases returns the first statement that runs cases, if the function has no check but theirs and those of finding them.
// none says that the source shows them to be none; otherwise each is a subtest.
func (f *sourceFile) onlyCases(b body, depth int) (at ast.Stmt, none bool) {
	// feeds holds the variables that the cases come from. pending says that an error is checked, and its source is not yet met.
	feeds, pending, none := map[string]bool{}, false, true
	for i, stmt := range slices.Backward(b.List) {
		source, empty := f.runsCases(stmt, b, b.List[:i], depth)
		switch names := f.variablesIn(stmt, b.t); {
		case source != nil:
			at, none, names = stmt, none && empty, f.variablesIn(source, b.t)
			fallthrough
		case slices.ContainsFunc(names, func(name string) bool { return feeds[name] }) && findsCases(stmt, b.t):
			for _, name := range names {
				feeds[name] = true
			}
			pending = false
		case typed.WantsNoError(stmt) && !hasCallOfItsOwn(stmt):
			pending = pending || typed.MayFail(stmt, b.t)
		case pending || typed.MayFail(stmt, b.t) || returnsEarly(stmt):
			return nil, false
		}
	}
	return at, none
}

// findsCases is for a statement that bears on the cases: it does more than assert something of them.
func findsCases(stmt ast.Stmt, t string) bool {
	_, assigns := stmt.(*ast.AssignStmt)
	return assigns || typed.WantsNoError(stmt) || !typed.MayFail(stmt, t)
}

// hasCallOfItsOwn tells "if err := run(); err != nil" and NoError(t, run()) from the check of an earlier error.
func hasCallOfItsOwn(stmt ast.Stmt) bool {
	call, ok := expressionOf(stmt).(*ast.CallExpr)
	_, isIf := stmt.(*ast.IfStmt)
	return ok && (isIf || slices.ContainsFunc(call.Args, typed.Is[*ast.CallExpr]))
}

func returnsEarly(stmt ast.Stmt) bool {
	guard, ok := stmt.(*ast.IfStmt)
	return ok && len(guard.Body.List) > 0 && typed.Contains(guard.Body, typed.Is[*ast.ReturnStmt])
}

// variablesIn lists the local variables in some code, short of errors and the T.
func (f *sourceFile) variablesIn(code ast.Node, t string) (names []string) {
	for n := range ast.Preorder(code) {
		if id, ok := n.(*ast.Ident); ok && id.Name != t && id.Name != "_" &&
			!typed.IsErrorName(id.Name) && typed.IsLocal(f.code.Object(id)) {
			names = append(names, id.Name)
		}
	}
	return names
}

// runsCases returns the code that names a statement's cases, or nil if it runs none.
func (f *sourceFile) runsCases(stmt ast.Stmt, b body, before []ast.Stmt, depth int) (source ast.Node, none bool) {
	switch loop := stmt.(type) {
	case *ast.RangeStmt:
		if starts, own := f.subtestsIn(loop.Body, b.t, depth); starts && !own {
			// A table that has rows where it is written needs no watching, unless the loop passes over some.
			if table := f.code.Literal(loop.X); table != nil && len(table.Elts) > 0 && !slices.ContainsFunc(loop.Body.List, isIf) {
				return nil, false
			}
			return loop.X, false
		}
		// A loop that fails on whatever it finds is a check that there is nothing.
		fails := slices.ContainsFunc(loop.Body.List, func(s ast.Stmt) bool { return typed.Ends(s, b.t) })
		if depth == 0 && !fails && typed.MayFail(loop.Body, b.t) && f.isEmpty(loop.X, before) {
			return loop.X, true
		}
		return nil, false
	case *ast.ForStmt:
		if starts, own := f.subtestsIn(loop.Body, b.t, depth); starts && !own && loop.Cond != nil {
			return loop.Cond, false
		}
	}
	call, ok := expressionOf(stmt).(*ast.CallExpr)
	if !ok {
		return nil, false
	}
	if helper, ok := f.helperOf(call, b.t); ok && depth < deepestHelper {
		if at, _ := f.onlyCases(helper, depth+1); at != nil {
			return call, false
		}
	}
	x, name, _ := typed.MethodCall(call)
	if x != nil && slices.Contains(caseRunners, path.Base(f.code.ImportPath(x))+"."+name) {
		return call, false
	}
	if strings.HasPrefix(name, "Walk") {
		if starts, own := f.subtestsIn(call, b.t, depth); starts && !own {
			return call, false
		}
	}
	return nil, false
}

func isIf(stmt ast.Stmt) bool { _, is := stmt.(*ast.IfStmt); return is }

// subtestsIn reports whether some code starts subtests, and whether it checks more than errors outside them.
func (f *sourceFile) subtestsIn(code ast.Node, t string, depth int) (starts, own bool) {
	ast.Inspect(code, func(n ast.Node) bool {
		x, name, _ := typed.MethodCall(n)
		stmt, _ := n.(ast.Stmt)
		switch helper, isHelper := f.helperOf(n, t); {
		case own || typed.WantsNoError(stmt):
		case isHelper && depth < deepestHelper:
			more, checked := f.subtestsIn(helper.BlockStmt, helper.t, depth+1)
			starts, own = starts || more, checked
		case x != nil && typed.NameOf(x) == t:
			starts, own = starts || name == "Run", name != "Run" && typed.MayFail(n, t)
		default:
			id, ok := n.(*ast.Ident)
			own = ok && id.Name == t
			return true
		}
		return false
	})
	return starts, own
}

// isEmpty knows a table with no row, and a written pattern that matches nothing in the tree.
func (f *sourceFile) isEmpty(list ast.Expr, before []ast.Stmt) bool {
	if name := typed.NameOf(list); name != "" {
		before = slices.DeleteFunc(slices.Clone(before), func(s ast.Stmt) bool { return typed.Mentions(s, name) == 0 })
		if len(before) != 1 {
			return false
		}
		if _, declares := before[0].(*ast.DeclStmt); !declares {
			list = expressionOf(before[0])
		}
	}
	if x, name, call := typed.MethodCall(list); name == "Glob" && f.code.ImportPath(x) == "path/filepath" && len(call.Args) == 1 {
		return f.matchesNothing(call.Args[0])
	}
	table := f.code.Literal(list)
	return table != nil && len(table.Elts) == 0
}

func (f *sourceFile) matchesNothing(arg ast.Expr) bool {
	parts, pattern := []ast.Expr{arg}, f.pkg.Dir
	if _, name, call := typed.MethodCall(arg); name == "Join" {
		parts = call.Args
	}
	for _, part := range parts {
		text, written := f.code.Constant(part)
		if pattern = path.Join(pattern, text); !written || path.IsAbs(text) || strings.HasPrefix(pattern, "..") {
			return false
		}
	}
	moves := slices.ContainsFunc(f.pkg.files, func(other *sourceFile) bool { return typed.Mentions(other.code.Syntax, "Chdir") > 0 })
	return !moves && !slices.ContainsFunc(f.pkg.source.Paths(), func(name string) bool {
		for ; name != "."; name = path.Dir(name) {
			if matches, err := path.Match(pattern, name); matches || err != nil {
				return true
			}
		}
		return false
	})
}
