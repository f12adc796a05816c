package weakening

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

func (w *walker) block(list []ast.Stmt, e *env) {
	e = e.inner()
	for _, stmt := range list {
		w.stmt(stmt, e)
	}
}

func (w *walker) stmt(stmt ast.Stmt, e *env) {
	if !w.step() {
		return
	}
	switch s := stmt.(type) {
	case *ast.BlockStmt:
		w.block(s.List, e)
	case *ast.LabeledStmt:
		w.stmt(s.Stmt, e)
	case *ast.ExprStmt:
		w.evalFor(s.X, e, 0)
	case *ast.GoStmt:
		w.in(inBranch, func() { w.call(s.Call, e, 0) })
	case *ast.DeferStmt:
		w.deferred(s, e)
	case *ast.SendStmt:
		w.escape(w.eval(s.Value, e), site{e.file, s})
	case *ast.AssignStmt:
		w.assign(s.Lhs, s.Tok, s.Rhs, e)
	case *ast.DeclStmt:
		w.declare(s, e)
	case *ast.ReturnStmt:
		w.returns(s, e)
	case *ast.BranchStmt:
		w.jump(s, e)
	case *ast.IfStmt:
		w.ifElse(s, e.inner())
	case *ast.SwitchStmt:
		w.switchCases(s.Init, s.Tag, s.Body, e.inner())
	case *ast.TypeSwitchStmt:
		e = e.inner()
		w.stmt(s.Init, e)
		w.switchCases(s.Assign, ast.NewIdent("type"), s.Body, e)
	case *ast.SelectStmt:
		w.switchCases(nil, nil, s.Body, e)
	case *ast.RangeStmt:
		w.loop(w.eval(s.X, e), s.X, s.Key, s.Value, s.Body, e)
	case *ast.ForStmt:
		w.countingLoop(s, e.inner())
	}
}

func (w *walker) jump(s *ast.BranchStmt, e *env) {
	switch at := (site{e.file, s}); {
	case s.Tok == token.CONTINUE:
		w.leave(w.innermost(inRound), "continue", at)
	case s.Tok == token.BREAK && s.Label == nil:
		w.leave(w.innermost(inBreakable), "break", at)
	}
}

// evalFor evaluates an expression for so many results.
func (w *walker) evalFor(x ast.Expr, e *env, results int) *value {
	if call, ok := x.(*ast.CallExpr); ok {
		return w.call(call, e, results)
	}
	return w.eval(x, e)
}

func (w *walker) assign(names []ast.Expr, op token.Token, from []ast.Expr, e *env) {
	var values []*value
	if len(from) == 1 {
		all := w.evalFor(from[0], e, len(names))
		for i := range names {
			values = append(values, all.result(i))
			all.yields = all.yields || i < len(names)-1 && syntax.NameOf(names[i]) != "_"
		}
	} else {
		values = w.evalAll(from, e)
	}
	for i, v := range values[:min(len(values), len(names))] {
		name := syntax.NameOf(names[i])
		switch holder := e.scopeOf(name); {
		case name == "_":
		case op == token.DEFINE:
			e.define(name, v)
		case holder == nil:
			w.escape(v, site{e.file, names[i]})
		case op != token.ASSIGN:
			holder.define(name, operation(op, holder.vars[name], v))
		case w.blocked() != nil:
		case holder != e:
			holder.define(name, v.changeable())
		default:
			holder.define(name, v)
		}
	}
}

func (w *walker) declare(s *ast.DeclStmt, e *env) {
	for _, spec := range s.Decl.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			e.define("type "+spec.Name.Name, &value{typ: site{e.file, spec.Type}})
		case *ast.ValueSpec:
			var names []ast.Expr
			for _, name := range spec.Names {
				names = append(names, name)
				if len(spec.Values) == 0 {
					v := zero(spec.Type).changeable()
					v.typ = site{e.file, spec.Type}
					e.define(name.Name, v)
				}
			}
			w.assign(names, token.DEFINE, spec.Values, e)
		}
	}
}

func (w *walker) ifElse(s *ast.IfStmt, e *env) {
	w.stmt(s.Init, e)
	checks := len(w.checks)
	at := site{e.file, s}
	holds := w.eval(s.Cond, e)
	// The body of "if !assert.Equal(...)" runs only once the test has failed.
	asserts := len(w.checks) > checks
	side := func(holds *value, stmt ast.Stmt, failed bool) {
		w.branch(holds, at, func() {
			w.failed = w.failed || failed
			w.stmt(stmt, e)
		})
	}
	side(holds, s.Body, asserts && (holds.op == token.NOT || holds.op == token.LOR))
	if s.Else != nil {
		side(not(holds), s.Else, false)
	}
}

// switchCases walks the clauses of a switch or a select.
func (w *walker) switchCases(init ast.Stmt, tag ast.Expr, body *ast.BlockStmt, e *env) {
	w.stmt(init, e)
	subject := boolean(true)
	none := boolean(true)
	if tag != nil {
		subject = w.eval(tag, e)
	}
	walk := func(holds *value, clause ast.Node, list []ast.Stmt) {
		w.in(inBreakable, func() { w.branch(holds, site{e.file, clause}, func() { w.block(list, e) }) })
	}
	var last *ast.CaseClause
	for _, clause := range body.List {
		switch c := clause.(type) {
		case *ast.CommClause:
			walk(opaque("select"), c, append([]ast.Stmt{c.Comm}, c.Body...))
		case *ast.CaseClause:
			if c.List == nil {
				last = c
				continue
			}
			holds := boolean(false)
			for _, v := range w.evalAll(c.List, e) {
				holds = logical(holds, token.LOR, equal(subject, v))
			}
			walk(logical(none, token.LAND, holds), c, c.Body)
			none = logical(none, token.LAND, not(holds))
		}
	}
	if last != nil {
		walk(none, last, last.Body)
	}
}

func (w *walker) returns(s *ast.ReturnStmt, e *env) {
	f := w.frames[len(w.frames)-1]
	results := w.evalAll(s.Results, e)
	switch {
	case w.blocked() != nil || w.failed:
	case len(results) == 1 && f.fn.typ.Results.NumFields() == 1:
		f.results = append(f.results, results[0])
	case len(results) > 1:
		f.results = append(f.results, operation(token.COMMA, results...))
	default:
		f.results = append(f.results, opaque("result"))
	}
	w.leave(w.innermost(inFunction), "return", site{e.file, s})
}

// deferred walks a deferred call. A recover that neither fails the test nor hands on what it caught guards all later checks.
func (w *walker) deferred(s *ast.DeferStmt, e *env) {
	checks := len(w.checks)
	recovers := w.recovers
	w.in(inBranch, func() { w.call(s.Call, e, 0) })
	for _, c := range w.checks[checks:] {
		c.doubtful = false // What runs last is no set-up.
	}
	handsOn := syntax.Contains(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			return n.Tok == token.ASSIGN && syntax.NameOf(n.Lhs[0]) != "_"
		case *ast.UnaryExpr:
			return n.Op == token.AND
		}
		return syntax.Is[*ast.SendStmt](n)
	})
	if w.recovers > recovers && !handsOn && !slices.ContainsFunc(w.checks[checks:], (*check).canFail) {
		at := site{e.file, s}
		w.guards = append(w.guards, guard{holds: opaque("no panic"), at: at, how: "recover", until: w.innermost(inFunction), sure: true})
	}
	w.recovers = recovers
}
