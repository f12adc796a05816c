package weakening

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// mostSteps and deepest bound the reading of one test. Past them its losses are only shown.
const (
	mostSteps = 2_000_000
	deepest   = 12
)

// A walker reads one test as if it ran: it enters the helpers, and goes through a table once for each row.
type walker struct {
	*Reader
	*Test
	globals  map[ast.Node]*Value
	followed map[string]bool
	steps    int
	scopes   []scope
	guards   []Guard
	frames   []*frame
	row      *Row
	// repeated counts the open loops whose rounds are not known.
	repeated int
	// failed says that the test has failed already on this path.
	failed   bool
	recovers int
	// checked holds the texts of the values that some check has looked at.
	checked map[string]bool
}

type scopeKind int

const (
	inBranch scopeKind = iota
	inRound
	inBreakable
	inFunction
	inTest
)

// A scope is something that control can leave.
type scope struct {
	kind scopeKind
	// checks is the number of checks that came before it.
	checks int
}

// in runs walk in a new scope, and drops the guards that end with it.
func (w *walker) in(kind scopeKind, walk func()) {
	failed := w.failed
	w.scopes = append(w.scopes, scope{kind, len(w.Checks)})
	walk()
	w.scopes = w.scopes[:len(w.scopes)-1]
	w.guards = slices.DeleteFunc(w.guards, func(g Guard) bool { return g.until >= len(w.scopes) })
	if kind != inFunction {
		w.failed = failed
	}
}

func (w *walker) branch(holds *Value, at Site, walk func()) {
	w.Conditions[at.Head()] = true
	w.in(inBranch, func() {
		for _, part := range holds.split(token.LAND) {
			w.guards = append(w.guards, Guard{Holds: part, At: at, until: len(w.scopes) - 1, Sure: part.ambient})
		}
		walk()
	})
}

func (w *walker) innermost(kind scopeKind) int {
	for i, s := range slices.Backward(w.scopes) {
		if s.kind == kind {
			return i
		}
	}
	return 0
}

var wantsError = regexp.MustCompile(`(?i)err|fail|valid|ok\b`)

// leave puts what is left of a scope under the condition that this way out was not taken.
func (w *walker) leave(target int, how string, at Site) {
	if w.failed || w.blocked() != nil {
		return
	}
	taken := boolean(true)
	sure := true
	cause := at
	for _, g := range w.guards {
		if g.until <= target {
			continue
		}
		taken = logical(taken, token.LAND, g.Holds)
		if g.How == "" {
			// A way out is the end of another path, and no way past, if that path has checks or follows from one.
			_, plain := g.At.node.(*ast.IfStmt)
			follows := wantsError.MatchString(g.At.Head()) && (g.Holds.known != nil && len(w.Checks) > w.scopes[target].checks ||
				slices.ContainsFunc(g.Holds.Subjects(), func(v *Value) bool { return w.checked[v.Text] }))
			cause = g.At
			sure = len(w.Checks) == w.scopes[g.until].checks && !follows && (plain || g.Holds.known != nil)
		}
	}
	// The return of a helper that yields something chooses its result.
	if stmt, ok := at.node.(*ast.ReturnStmt); ok && len(stmt.Results) > 0 && taken.known == nil {
		sure = false
	}
	for _, part := range not(taken).split(token.LAND) {
		w.guards = append(w.guards, Guard{Holds: part, At: cause, How: how, until: target, Sure: sure || how == "skip" || part.ambient})
	}
}

func (w *walker) skip(at Site) { w.leave(w.innermost(inTest), "skip", at) }

// blocked returns the first guard that nothing gets past, or nil.
func (w *walker) blocked() *Guard { return firstClosed(w.guards) }

func (w *walker) block(list []ast.Stmt, e *env) {
	e = e.inner()
	for _, stmt := range list {
		w.stmt(stmt, e)
	}
}

func (w *walker) stmt(stmt ast.Stmt, e *env) {
	if w.steps++; w.steps > mostSteps {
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
		w.escape(w.eval(s.Value, e), Site{e.file, s})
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
	switch at := (Site{e.file, s}); {
	case s.Tok == token.CONTINUE:
		w.leave(w.innermost(inRound), "continue", at)
	case s.Tok == token.BREAK && s.Label == nil:
		w.leave(w.innermost(inBreakable), "break", at)
	}
}

// evalFor evaluates an expression for so many results.
func (w *walker) evalFor(x ast.Expr, e *env, results int) *Value {
	if call, ok := x.(*ast.CallExpr); ok {
		return w.call(call, e, results)
	}
	return w.eval(x, e)
}

func (w *walker) assign(names []ast.Expr, op token.Token, from []ast.Expr, e *env) {
	var values []*Value
	if len(from) == 1 {
		all := w.evalFor(from[0], e, len(names))
		for i := range names {
			values = append(values, all.result(i))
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
			w.escape(v, Site{e.file, names[i]})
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
			e.define("type "+spec.Name.Name, &Value{typ: Site{e.file, spec.Type}})
		case *ast.ValueSpec:
			var names []ast.Expr
			for _, name := range spec.Names {
				if names = append(names, name); len(spec.Values) == 0 {
					v := zero(spec.Type).changeable()
					v.typ = Site{e.file, spec.Type}
					e.define(name.Name, v)
				}
			}
			w.assign(names, token.DEFINE, spec.Values, e)
		}
	}
}

func (w *walker) ifElse(s *ast.IfStmt, e *env) {
	w.stmt(s.Init, e)
	checks := len(w.Checks)
	at := Site{e.file, s}
	holds := w.eval(s.Cond, e)
	// In "if !assert.Equal(...)", the branch is that of a test which has failed.
	asserts := len(w.Checks) > checks
	side := func(holds *Value, stmt ast.Stmt, failed bool) {
		w.branch(holds, at, func() {
			w.failed = w.failed || failed
			w.stmt(stmt, e)
		})
	}
	side(holds, s.Body, asserts && (holds.Op == token.NOT || holds.Op == token.LOR))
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
	walk := func(holds *Value, clause ast.Node, list []ast.Stmt) {
		w.in(inBreakable, func() { w.branch(holds, Site{e.file, clause}, func() { w.block(list, e) }) })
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

// countingLoop takes "for i := 0; i < len(rows); i++" for a range.
func (w *walker) countingLoop(s *ast.ForStmt, e *env) {
	w.stmt(s.Init, e)
	holds := w.eval(s.Cond, e)
	if cond, ok := s.Cond.(*ast.BinaryExpr); ok && holds.Op == token.LSS && holds.Args[0].Text == "var 0" && holds.Args[1].Name == "len" {
		w.loop(holds.Args[1].Whole, cond.Y, cond.X, nil, s.Body, e)
	} else if holds.Is(false) {
		w.branch(holds, Site{e.file, s}, func() { w.stmt(s.Body, e) })
	} else {
		w.loop(opaque("for"), s.Cond, nil, nil, s.Body, e)
	}
}

var wantedList = regexp.MustCompile(`(?i)\b(want|expect|exp\b|golden)|[a-z]\.[a-z]`)

func (w *walker) loop(list *Value, x, key, elem ast.Expr, body *ast.BlockStmt, e *env) {
	round := func(k, v *Value) {
		inner := e.inner()
		inner.define(syntax.NameOf(elem), v)
		inner.vars[syntax.NameOf(key)] = k
		delete(inner.vars, "")
		w.in(inRound, func() { w.stmt(body, inner) })
	}
	w.in(inBreakable, func() {
		if !list.literal || len(list.items) == 0 || w.blocked() != nil {
			w.unknownRounds(list, Site{e.file, x}, func() { round(list.part("[key]"), list.part("[]")) })
			return
		}
		_, inline := x.(*ast.CompositeLit)
		outer := w.row
		guards := 0
		isData := !inline && wantedList.MatchString(Site{e.file, x}.Quote())
		for i, it := range list.items {
			// What may end the loop in one row is not held against each later row, which would take quadratic time.
			if i == 0 {
				guards = len(w.guards)
			} else if w.blocked() == nil {
				w.guards = w.guards[:guards]
			}
			it.value.isRow = it.value.literal
			w.enterRow(TableRow, it.label(), it.value.Text, it.at).IsData = isData
			round(it.key, it.value)
			w.row = outer
		}
	})
}

func (w *walker) unknownRounds(list *Value, at Site, round func()) {
	// A list that is empty where it is written stays so, unless a variable holds it that may be filled.
	if list.Text == "0" || list.Text == "nil" || list.literal && len(list.items) == 0 && list.Whole != nil && list.typ.node == nil {
		w.branch(boolean(false), at, round)
		return
	}
	w.repeated++
	round()
	w.repeated--
}

// label is the name of a row: its key in a map, or its first text.
func (it item) label() string {
	if name, ok := it.key.str(); ok {
		return name
	}
	for _, f := range it.value.items {
		if name, ok := f.value.str(); ok {
			return name
		}
	}
	return it.value.Text
}
