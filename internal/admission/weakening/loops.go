package weakening

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// countingLoop takes "for i := 0; i < len(rows); i++" for a range.
func (w *walker) countingLoop(s *ast.ForStmt, e *env) {
	w.stmt(s.Init, e)
	holds := w.eval(s.Cond, e)
	countsItems := holds.op == token.LSS && holds.args[0].text == "var 0" && holds.args[1].name == "len"
	// The length of a constant has no whole.
	if cond, ok := s.Cond.(*ast.BinaryExpr); ok && countsItems && holds.args[1].whole != nil {
		w.loop(holds.args[1].whole, cond.Y, cond.X, nil, s.Body, e)
	} else if holds.is(false) {
		w.branch(holds, site{e.file, s}, func() { w.stmt(s.Body, e) })
	} else {
		w.loop(opaque("for"), s.Cond, nil, nil, s.Body, e)
	}
}

// loop walks the body once for each row of a table that is known, and otherwise once for all its rounds.
func (w *walker) loop(list *value, x, key, elem ast.Expr, body *ast.BlockStmt, e *env) {
	round := func(k, v *value) {
		inner := e.inner()
		inner.define(syntax.NameOf(elem), v)
		inner.vars[syntax.NameOf(key)] = k
		delete(inner.vars, "")
		w.in(inRound, func() { w.stmt(body, inner) })
	}
	w.in(inBreakable, func() {
		if !list.literal || len(list.items) == 0 || w.blocked() != nil {
			w.loopOverUnknown(list, site{e.file, x}, func() { round(list.part("[key]"), list.part("[]")) })
			return
		}
		outer := w.row
		guards := 0
		isData := holdsData(x, key, elem, body)
		for i, it := range list.items {
			// A break that one row may take is dropped from the guards of later rows. Keeping it would take quadratic time.
			if i == 0 {
				guards = len(w.guards)
			} else if w.blocked() == nil {
				w.guards = w.guards[:guards]
			}
			it.value.isRow = it.value.literal
			w.enterRow(tableRow, it.label(), it.value.text, it.at).isData = isData
			round(it.key, it.value)
			w.row = outer
		}
	})
}

// holdsData reports whether a loop goes over wanted values and not over cases: the list is a field of something else,
// its items are compared as they are, or its keys pick from another list.
func holdsData(list, key, elem ast.Expr, body *ast.BlockStmt) bool {
	is := func(x, variable ast.Expr) bool {
		return syntax.NameOf(x) != "" && syntax.NameOf(x) == syntax.NameOf(variable)
	}
	return syntax.Is[*ast.SelectorExpr](list) || syntax.Contains(body, func(n ast.Node) bool {
		if index, ok := n.(*ast.IndexExpr); ok {
			return is(index.Index, key) && !strings.Contains(types.ExprString(list), types.ExprString(index.X))
		}
		compared, ok := n.(*ast.BinaryExpr)
		return ok && compared.Op == token.NEQ && is(compared.Y, elem)
	})
}

func (w *walker) loopOverUnknown(list *value, at site, round func()) {
	// The body never runs over an empty slice of a table. An empty literal does not count: a variable may hold it and be filled.
	isEmpty := list.literal && len(list.items) == 0
	isSliced := list.whole != nil && list.typ.node == nil
	isZero := list.text == "0" || list.text == "nil"
	if isZero || isEmpty && isSliced {
		w.branch(boolean(false), at, round)
		return
	}
	w.repeated++
	round()
	w.repeated--
}

// label is the name of a row: its key in a map, or its first string.
func (it item) label() string {
	if name, ok := it.key.str(); ok {
		return name
	}
	for _, f := range it.value.items {
		if name, ok := f.value.str(); ok {
			return name
		}
	}
	return strings.Trim(it.value.text, `"`)
}
