package discover

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// deepestHelper bounds the helpers that are followed in search of a test's cases.
const deepestHelper = 3

// caseRunners start a subtest for each file in a folder.
var caseRunners = []string{"testscript.Run", "datadriven.Walk", "scripttest.Test"}

// casesOf finds the loops that hold all the checks of a test, or of a subtest with a constant name.
// Such a test passes without checking anything if the loop has no cases.
func (f File) casesOf(b body, under string) (found []inventory.CaseLoop) {
	if b.BlockStmt == nil || b.t == "" {
		return nil
	}
	if at, none := f.onlyCases(b, 0); at != nil {
		return []inventory.CaseLoop{{Under: under, Line: f.Line(at.Pos()), None: none}}
	}
	for _, stmt := range b.List {
		x, call := syntax.RunCall(expressionOf(stmt))
		if sub, ok := subtestBody(call); ok && syntax.NameOf(x) == b.t {
			if name, written := f.Constant(call.Args[0]); written {
				found = append(found, f.casesOf(sub, under+"/"+inventory.SubtestName(name))...)
			}
		}
	}
	return found
}

// onlyCases returns the first statement that runs cases, provided that the function checks nothing else but errors in finding them.
// none says that the source shows that there are no cases. Otherwise each case is a subtest.
func (f File) onlyCases(b body, depth int) (at ast.Stmt, none bool) {
	// The statements are read backwards. feeds holds the variables that the cases come from.
	// pending says that an error is checked, and the statement that returns it has not been reached.
	feeds := map[string]bool{}
	pending := false
	none = true
	for i, stmt := range slices.Backward(b.List) {
		source, empty := f.runsCases(stmt, b, b.List[:i], depth)
		switch names := f.variablesIn(stmt, b.t); {
		case source != nil:
			at = stmt
			none = none && empty
			names = f.variablesIn(source, b.t)
			fallthrough
		case slices.ContainsFunc(names, func(name string) bool { return feeds[name] }) && findsCases(stmt, b.t):
			for _, name := range names {
				feeds[name] = true
			}
			pending = false
		case wantsNoError(stmt) && !hasCallOfItsOwn(stmt):
			pending = pending || mayFail(stmt, b.t)
		case pending || mayFail(stmt, b.t) || returnsEarly(stmt):
			return nil, false
		}
	}
	return at, none
}

// findsCases reports whether a statement that names the cases helps to find them, and is no assertion about them.
func findsCases(stmt ast.Stmt, t string) bool {
	return syntax.Is[*ast.AssignStmt](stmt) || wantsNoError(stmt) || !mayFail(stmt, t)
}

// hasCallOfItsOwn tells "if err := run(); err != nil" and NoError(t, run()) from the check of an earlier error.
func hasCallOfItsOwn(stmt ast.Stmt) bool {
	call, ok := expressionOf(stmt).(*ast.CallExpr)
	return ok && (syntax.Is[*ast.IfStmt](stmt) || slices.ContainsFunc(call.Args, syntax.Is[*ast.CallExpr]))
}

func returnsEarly(stmt ast.Stmt) bool {
	guard, ok := stmt.(*ast.IfStmt)
	return ok && syntax.Contains(guard.Body, syntax.Is[*ast.ReturnStmt])
}

// variablesIn lists the local variables in some code, short of errors and the T.
func (f File) variablesIn(code ast.Node, t string) (names []string) {
	for n := range ast.Preorder(code) {
		id, ok := n.(*ast.Ident)
		if !ok || !syntax.IsLocal(f.Object(id)) {
			continue
		}
		if id.Name != t && id.Name != "_" && !syntax.IsErrorName(id.Name) {
			names = append(names, id.Name)
		}
	}
	return names
}

// runsCases returns the code that names a statement's cases, or nil if it runs none.
func (f File) runsCases(stmt ast.Stmt, b body, before []ast.Stmt, depth int) (source ast.Node, none bool) {
	switch loop := stmt.(type) {
	case *ast.RangeStmt:
		if f.onlyStartsSubtests(loop.Body, b.t, depth) {
			// A table that has rows where it is written needs no watching, unless the loop passes over some.
			table := f.Literal(loop.X)
			if table != nil && len(table.Elts) > 0 && !slices.ContainsFunc(loop.Body.List, syntax.Is[*ast.IfStmt]) {
				return nil, false
			}
			return loop.X, false
		}
		if depth > 0 || anyEnds(loop.Body.List, b.t) {
			return nil, false // A loop that fails on whatever it finds is a check that there is nothing.
		}
		if mayFail(loop.Body, b.t) && f.isEmpty(loop.X, before) {
			return loop.X, true
		}
		return nil, false
	case *ast.ForStmt:
		if loop.Cond != nil && f.onlyStartsSubtests(loop.Body, b.t, depth) {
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
	if f.handsTToCaseRunner(call, b.t) {
		return call, false
	}
	x, name, _ := syntax.MethodCall(call)
	if x != nil && slices.Contains(caseRunners, path.Base(f.ImportPath(x))+"."+name) {
		return call, false
	}
	if strings.HasPrefix(name, "Walk") && f.onlyStartsSubtests(call, b.t, depth) {
		return call, false
	}
	return nil, false
}

func (f File) onlyStartsSubtests(code ast.Node, t string, depth int) bool {
	starts, own := f.subtestsIn(code, t, depth)
	return starts && !own
}

// subtestsIn reports whether some code starts subtests, and whether it checks more than errors outside them.
func (f File) subtestsIn(code ast.Node, t string, depth int) (starts, own bool) {
	ast.Inspect(code, func(n ast.Node) bool {
		x, name, _ := syntax.MethodCall(n)
		stmt, _ := n.(ast.Stmt)
		switch helper, isHelper := f.helperOf(n, t); {
		case own || wantsNoError(stmt):
		case isHelper && depth < deepestHelper:
			more, checked := f.subtestsIn(helper.BlockStmt, helper.t, depth+1)
			starts = starts || more
			own = checked
		case x != nil && syntax.NameOf(x) == t:
			starts = starts || name == "Run"
			own = name != "Run" && mayFail(n, t)
		default:
			id, ok := n.(*ast.Ident)
			own = ok && id.Name == t
			return true
		}
		return false
	})
	return starts, own
}

// isEmpty reports whether a list is a table with no row, or comes from a constant pattern that matches nothing in the tree.
func (f File) isEmpty(list ast.Expr, before []ast.Stmt) bool {
	if name := syntax.NameOf(list); name != "" {
		before = slices.DeleteFunc(slices.Clone(before), func(s ast.Stmt) bool { return syntax.Mentions(s, name) == 0 })
		if len(before) != 1 {
			return false
		}
		if !syntax.Is[*ast.DeclStmt](before[0]) {
			list = expressionOf(before[0])
		}
	}
	if x, name, call := syntax.MethodCall(list); name == "Glob" && f.ImportPath(x) == "path/filepath" && len(call.Args) == 1 {
		return f.matchesNothing(call.Args[0])
	}
	table := f.Literal(list)
	return table != nil && len(table.Elts) == 0
}

func (f File) matchesNothing(arg ast.Expr) bool {
	parts := []ast.Expr{arg}
	pattern := path.Dir(f.Path)
	if _, name, call := syntax.MethodCall(arg); name == "Join" {
		parts = call.Args
	}
	for _, part := range parts {
		text, written := f.Constant(part)
		pattern = path.Join(pattern, text)
		if !written || path.IsAbs(text) || strings.HasPrefix(pattern, "..") {
			return false
		}
	}
	moves := slices.ContainsFunc(f.Package.Files, func(other *syntax.File) bool { return syntax.Mentions(other.Syntax, "Chdir") > 0 })
	return !moves && !slices.ContainsFunc(f.Tree.Paths(), func(name string) bool {
		for ; name != "."; name = path.Dir(name) {
			if matches, err := path.Match(pattern, name); matches || err != nil {
				return true
			}
		}
		return false
	})
}
