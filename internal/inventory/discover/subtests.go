package discover

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// mostSteps bounds the statements that are followed in one test: loops over tables multiply.
const mostSteps = 200_000

// A subtestWalk follows a test's statements in order.
type subtestWalk struct {
	File
	found  []inventory.Subtest
	names  map[string]nameUse
	hasRun map[ast.Node]bool
	steps  int
	vars   *syntax.Bindings
}

// A nameUse is what the walk has seen of one full name of a subtest.
type nameUse struct {
	// started counts the subtests that asked for the name, and unsure says that the count is not certain.
	started int
	unsure  bool
	// taken says that a subtest has the name. A source can spell out a numbered one, such as "a#01".
	taken bool
}

// A parent is the test or subtest whose body is being walked.
type parent struct {
	name string
	// t is its *testing.T or suite. What it starts on that of an outer test may never be reported.
	t    types.Object
	body *ast.BlockStmt
}

// Subtests finds the subtests of a test whose *testing.T, or suite, is named t.
func (f File) Subtests(body *ast.BlockStmt, t ast.Expr) []inventory.Subtest {
	w := &subtestWalk{
		File: f, names: map[string]nameUse{}, hasRun: map[ast.Node]bool{},
		vars: f.NewBindings(),
	}
	if body == nil || t == nil || !w.startsSubtests(body) {
		return nil
	}
	w.function(parent{t: f.Object(t), body: body}, true)
	slices.SortStableFunc(w.found, func(a, b inventory.Subtest) int { return strings.Compare(a.Name, b.Name) })
	return w.found
}

func (w *subtestWalk) startsSubtests(node ast.Node) bool {
	has, known := w.hasRun[node]
	if !known {
		has = syntax.Contains(node, func(n ast.Node) bool { _, name, _ := syntax.MethodCall(n); return name == "Run" })
		w.hasRun[node] = has
	}
	return has
}

// function walks a body. owed says that its subtests are sure to start, which none is if the body recovers from a panic.
func (w *subtestWalk) function(in parent, owed bool) {
	if !w.startsSubtests(in.body) {
		return
	}
	recovers := slices.ContainsFunc(in.body.List, func(stmt ast.Stmt) bool {
		return syntax.Is[*ast.DeferStmt](stmt) && syntax.Mentions(stmt, "recover") > 0
	})
	w.block(in.body.List, in, owed && !recovers)
}

func (w *subtestWalk) block(stmts []ast.Stmt, in parent, owed bool) {
	for _, stmt := range stmts {
		w.steps++
		if w.steps > mostSteps {
			return
		}
		if w.startsSubtests(stmt) {
			w.statement(stmt, in, owed)
		}
		w.vars.NoteChanges(stmt)
		owed = owed && !leaves(stmt, true)
	}
}

func (w *subtestWalk) statement(stmt ast.Stmt, in parent, owed bool) {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		w.block(stmt.List, in, owed)
	case *ast.LabeledStmt:
		w.statement(stmt.Stmt, in, owed)
	case *ast.ExprStmt:
		w.expression(stmt.X, in, owed)
	case *ast.AssignStmt:
		for _, expr := range stmt.Rhs {
			w.expression(expr, in, owed)
		}
	case *ast.IfStmt:
		if stmt.Init != nil {
			w.block([]ast.Stmt{stmt.Init}, in, owed)
		}
		w.expression(stmt.Cond, in, owed)
		w.block(stmt.Body.List, in, false)
		w.statement(stmt.Else, in, false)
	case *ast.RangeStmt:
		w.loop(stmt, in, owed)
	case *ast.ForStmt:
		w.block(stmt.Body.List, in, false)
	case *ast.SwitchStmt:
		w.block(stmt.Body.List, in, false)
	case *ast.TypeSwitchStmt:
		w.block(stmt.Body.List, in, false)
	case *ast.SelectStmt:
		w.block(stmt.Body.List, in, false)
	case *ast.CommClause:
		w.block(stmt.Body, in, false)
	case *ast.CaseClause:
		w.block(stmt.Body, in, false)
	}
}

func (w *subtestWalk) loop(loop *ast.RangeStmt, in parent, owed bool) {
	rows, doubtful, isTable := w.vars.Table(loop.X)
	if !isTable {
		rows = []syntax.Row{{}}
	}
	rowsCertain := isTable && !doubtful && loop.Tok != token.ASSIGN
	owed = owed && rowsCertain && !leaves(loop.Body, false)
	w.vars.NoteChanges(loop.Body) // What one round changes, the next one sees.
	for _, r := range rows {
		w.vars.StartRound(loop, r)
		w.block(loop.Body.List, in, owed)
	}
}

func (w *subtestWalk) expression(expr ast.Expr, in parent, owed bool) {
	expr = ast.Unparen(expr)
	if not, ok := expr.(*ast.UnaryExpr); ok {
		expr = not.X
	}
	x, call := syntax.RunCall(expr)
	if call == nil {
		return
	}
	isParent, changed := w.standsFor(x, in)
	v := w.vars.Text(call.Args[0])
	if !isParent || !v.Known {
		return
	}
	sub := w.add(in.name, v.Value, w.Line(call.Pos()), owed && !v.Doubtful && !changed)
	w.found[len(w.found)-1].Attrs = w.attrsOf(call.Args[1])
	w.found[len(w.found)-1].Childless = w.childless(call.Args[1])
	if fn, ok := call.Args[1].(*ast.FuncLit); ok {
		if fn.Type.Params.NumFields() > 0 {
			in.t = w.Object(syntax.FirstName(fn.Type.Params))
		}
		w.function(parent{sub.Name, in.t, fn.Body}, sub.Owed)
	}
}

// standsFor reports whether x is the parent's t, its s.T() or a variable for one of them, and whether it may have changed.
func (w *subtestWalk) standsFor(x ast.Expr, in parent) (is, changed bool) {
	if suite, accessor, _ := syntax.MethodCall(x); accessor == "T" {
		x = suite
	}
	o := w.Object(x)
	if o == nil || o == in.t || !syntax.DeclaredIn(o, in.body) {
		return o != nil && o == in.t, w.vars.Changed(o)
	}
	if _, accessor, _ := syntax.MethodCall(w.Definition(x)); accessor == "T" || w.IsCopy(x) {
		is, changed = w.standsFor(w.Definition(x), in)
	}
	return is, changed || w.vars.Changed(o)
}

// add numbers repeated and empty names as package testing does.
func (w *subtestWalk) add(parent, name string, line int, owed bool) inventory.Subtest {
	full := inventory.SubtestName(name)
	if parent != "" {
		full = parent + "/" + full
	}
	asked := w.names[full]
	asked.unsure = asked.unsure || !owed
	sub := inventory.Subtest{Name: full, Parent: parent, Line: line, Owed: !asked.unsure && len(full) < syntax.Longest}
	for taken := true; taken; asked.started++ {
		if asked.started > 0 || name == "" {
			sub.Name = fmt.Sprintf("%s#%02d", full, asked.started)
		}
		taken = w.names[sub.Name].taken
	}
	w.names[full] = asked

	given := w.names[sub.Name]
	given.taken = true
	w.names[sub.Name] = given
	w.found = append(w.found, sub)
	return sub
}

// leaves reports whether control can jump out of a statement.
// byContinue is false for the body of a loop, where a plain continue leaves out no later row.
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
			exempt := !byContinue && n.Tok == token.CONTINUE && n.Label == nil
			stays := caught || exempt || n.Tok == token.FALLTHROUGH
			found = found || !stays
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
