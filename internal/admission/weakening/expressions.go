package weakening

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

func (w *walker) evalAll(list []ast.Expr, e *env) []*value {
	values := make([]*value, len(list))
	for i, x := range list {
		values[i] = w.eval(x, e)
	}
	return values
}

// eval evaluates an expression, and records the checks that its calls make.
func (w *walker) eval(x ast.Expr, e *env) *value {
	if !w.step() || x == nil {
		return opaque("?")
	}
	switch x := x.(type) {
	case *ast.BasicLit:
		if c := constant.MakeFromLiteral(x.Value, x.Kind, 0); c.Kind() != constant.Unknown {
			return known(c)
		}
	case *ast.Ident:
		return w.lookUp(x.Name, e)
	case *ast.ParenExpr:
		return w.eval(x.X, e)
	case *ast.StarExpr:
		return w.eval(x.X, e).changeable()
	case *ast.TypeAssertExpr:
		return w.eval(x.X, e).changeable()
	case *ast.UnaryExpr:
		return w.unary(x, e)
	case *ast.BinaryExpr:
		left := w.eval(x.X, e)
		right := w.eval(x.Y, e)
		if left.text == right.text && sameCode(site{e.file, x.X}, site{e.file, x.Y}) {
			right = left
		}
		return binary(left, x.Op, right)
	case *ast.SelectorExpr:
		if importPath := e.importOf(x.X); importPath != "" {
			return w.imported(importPath, x.Sel.Name, e)
		}
		return w.field(w.eval(x.X, e), x.Sel.Name, e)
	case *ast.IndexExpr:
		return element(w.eval(x.X, e), w.eval(x.Index, e))
	case *ast.IndexListExpr:
		return w.eval(x.X, e)
	case *ast.SliceExpr:
		return w.slice(x, e)
	case *ast.CompositeLit:
		return w.composite(x, site{e.file, x.Type}, e)
	case *ast.FuncLit:
		return &value{text: "func", fn: &function{at: site{e.file, x}, typ: x.Type, body: x.Body, env: e}}
	case *ast.CallExpr:
		return w.call(x, e, 1)
	}
	return opaque(types.ExprString(x))
}

func (w *walker) unary(x *ast.UnaryExpr, e *env) *value {
	v := w.eval(x.X, e)
	switch x.Op {
	case token.NOT:
		return not(v)
	case token.AND:
		if holder := e.scopeOf(syntax.NameOf(x.X)); holder != nil {
			holder.vars[syntax.NameOf(x.X)] = v.changeable()
			holder.vars[syntax.NameOf(x.X)].literal = false
		}
		return v.changeable()
	}
	return v.part(x.Op.String())
}

// element evaluates list[key].
func element(list, key *value) *value {
	for _, it := range list.items {
		if key.known != nil && it.key.text == key.text {
			if it.value.isRow {
				return it.value
			}
			v := it.value.changeable()
			v.whole = list
			return v
		}
	}
	if list.fn != nil {
		return list
	}
	return list.part("[" + key.text + "]")
}

func (w *walker) slice(x *ast.SliceExpr, e *env) *value {
	list := w.eval(x.X, e)
	low := w.eval(x.Low, e)
	high := w.eval(x.High, e)
	v := list.part("[" + low.text + ":" + high.text + "]")

	from, knownFrom := low.index()
	to, knownTo := high.index()
	if x.High == nil {
		to = len(list.items)
		knownTo = true
	}
	boundsKnown := (knownFrom || x.Low == nil) && knownTo
	inRange := from <= to && to <= len(list.items)
	if list.literal && boundsKnown && inRange {
		v.literal = true
		v.items = list.items[from:to]
	}
	return v
}

// composite evaluates a literal of the given type: a table, a row, or any other.
func (w *walker) composite(x *ast.CompositeLit, typ site, e *env) *value {
	under := w.underlying(typ, e)
	layout := syntax.LayoutOf(under.node)
	v := &value{literal: true, typ: typ}

	var text strings.Builder
	for i, written := range layout.Items(x) {
		it := item{key: number(i), at: site{e.file, x.Elts[i]}}
		if written.Field != "" {
			it.key = opaque(written.Field)
		} else if written.Key != nil {
			it.key = w.eval(written.Key, e)
		}

		if row, ok := written.Value.(*ast.CompositeLit); ok && row.Type == nil {
			it.value = w.composite(row, site{under.file, layout.Element}, e)
		} else {
			it.value = w.eval(written.Value, e)
		}

		if written.Key != nil {
			text.WriteString(it.key.text + ":")
		}
		text.WriteString(it.value.text + ",")
		v.items = append(v.items, it)
	}
	v.text = shorten("{" + text.String() + "}")
	return v
}
