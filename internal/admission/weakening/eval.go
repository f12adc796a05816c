package weakening

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// An env holds the variables of a block.
type env struct {
	outer *env
	vars  map[string]*Value
	file  *file
	// changing holds the variables, and after a dot the fields, that the function assigns to.
	changing map[string]bool
}

func (e *env) inner() *env { return &env{outer: e, file: e.file, changing: e.changing} }

func (e *env) scopeOf(name string) *env {
	for e != nil && e.vars[name] == nil {
		e = e.outer
	}
	return e
}

func (e *env) define(name string, v *Value) {
	if e.changing[name] && (v.known != nil || v.Text == "nil") {
		v = v.changeable()
	}
	if e.vars == nil {
		e.vars = map[string]*Value{}
	}
	v.isError = v.isError || v.known == nil && syntax.IsErrorName(name)
	e.vars[name] = v
}

// importOf returns the import path that an expression names, or "".
func (e *env) importOf(x ast.Expr) string {
	if e.scopeOf(syntax.NameOf(x)) != nil {
		return ""
	}
	return e.file.imports[syntax.NameOf(x)]
}

func topEnv(d decl) *env {
	e := &env{file: d.file, changing: map[string]bool{}}
	note := func(x ast.Expr) {
		if field, ok := x.(*ast.SelectorExpr); ok {
			e.changing["."+field.Sel.Name] = true
		}
		e.changing[syntax.NameOf(syntax.Bare(x))] = true
	}
	for n := range ast.Preorder(d.node) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, x := range n.Lhs {
				if n.Tok != token.DEFINE {
					note(x)
				}
			}
		case *ast.IncDecStmt:
			note(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				note(n.X)
			}
		}
	}
	return e
}

func (w *walker) evalAll(list []ast.Expr, e *env) []*Value {
	values := make([]*Value, len(list))
	for i, x := range list {
		values[i] = w.eval(x, e)
	}
	return values
}

// eval also notes the checks of the calls that it comes by.
func (w *walker) eval(x ast.Expr, e *env) *Value {
	if w.steps++; w.steps > mostSteps || x == nil {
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
		if left.Text == right.Text && sameCode(Site{e.file, x.X}, Site{e.file, x.Y}) {
			right = left
		}
		return binary(left, x.Op, right)
	case *ast.SelectorExpr:
		if importPath := e.importOf(x.X); importPath != "" {
			return w.imported(importPath, x.Sel.Name, strings.Contains(importPath, "test"), e)
		}
		return w.field(w.eval(x.X, e), x.Sel.Name, e)
	case *ast.IndexExpr:
		return element(w.eval(x.X, e), w.eval(x.Index, e))
	case *ast.IndexListExpr:
		return w.eval(x.X, e)
	case *ast.SliceExpr:
		return w.slice(x, e)
	case *ast.CompositeLit:
		return w.composite(x, Site{e.file, x.Type}, e)
	case *ast.FuncLit:
		return &Value{Text: "func", fn: &function{at: Site{e.file, x}, typ: x.Type, body: x.Body, env: e}}
	case *ast.CallExpr:
		return w.call(x, e, 1)
	}
	return opaque(types.ExprString(x))
}

func (w *walker) unary(x *ast.UnaryExpr, e *env) *Value {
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

func (w *walker) lookUp(name string, e *env) *Value {
	if holder := e.scopeOf(name); holder != nil {
		return holder.vars[name]
	}
	if name == "true" || name == "false" {
		return boolean(name == "true")
	}
	return w.global(name, e.file.folder.find(name, e.file))
}

// imported looks into a package of the repository only if told to, since most hold nothing for tests.
func (w *walker) imported(importPath, name string, look bool, e *env) *Value {
	if look {
		if dir := w.source.Folder(importPath); dir != "" {
			return w.global(name, w.folder(dir).find(name, e.file))
		}
	}
	return &Value{Text: name, ambient: ambientNames.MatchString(importPath + "." + name)}
}

func (w *walker) global(name string, d decl) *Value {
	if d.node == nil {
		return opaque(name)
	}
	if w.globals[d.node] == nil {
		w.globals[d.node] = opaque(name) // This ends a cycle.
		switch n := d.node.(type) {
		case *ast.FuncDecl:
			w.globals[n].fn = &function{at: Site{d.file, n}, typ: n.Type, body: n.Body}
		case ast.Expr:
			if !d.variable {
				w.globals[n] = w.eval(n, topEnv(d))
			} else if d.file.forTests {
				w.globals[n] = w.eval(n, topEnv(d)).changeable()
			}
		}
	}
	return w.globals[d.node]
}

func element(list, key *Value) *Value {
	for _, it := range list.items {
		if key.known != nil && it.key.Text == key.Text {
			v := it.value.changeable()
			if it.value.isRow {
				return it.value
			}
			v.Whole = list
			return v
		}
	}
	if list.fn != nil {
		return list
	}
	return list.part("[" + key.Text + "]")
}

func (w *walker) slice(x *ast.SliceExpr, e *env) *Value {
	list := w.eval(x.X, e)
	low := w.eval(x.Low, e)
	high := w.eval(x.High, e)
	v := list.part("[" + low.Text + ":" + high.Text + "]")
	from, sure := low.index()
	to, sureTo := high.index()
	if x.High == nil {
		to = len(list.items)
		sureTo = true
	}
	if list.literal && (sure || x.Low == nil) && sureTo && from <= to && to <= len(list.items) {
		v.literal = true
		v.items = list.items[from:to]
	}
	return v
}

// composite evaluates a literal of the given type: a table, a row, or any other.
func (w *walker) composite(x *ast.CompositeLit, typ Site, e *env) *Value {
	under := w.underlying(typ, e)
	layout := syntax.LayoutOf(under.node)
	v := &Value{literal: true, typ: typ}

	var text strings.Builder
	for i, written := range layout.Items(x) {
		it := item{key: number(i), at: Site{e.file, x.Elts[i]}}
		if written.Field != "" {
			it.key = opaque(written.Field)
		} else if written.Key != nil {
			it.key = w.eval(written.Key, e)
		}

		if row, ok := written.Value.(*ast.CompositeLit); ok && row.Type == nil {
			it.value = w.composite(row, Site{under.file, layout.Element}, e)
		} else {
			it.value = w.eval(written.Value, e)
		}

		if written.Key != nil {
			text.WriteString(it.key.Text + ":")
		}
		text.WriteString(it.value.Text + ",")
		v.items = append(v.items, it)
	}
	v.Text = shorten("{" + text.String() + "}")
	return v
}

// named returns the declaration of a type, if it is in the folder or in a package for tests.
func (w *walker) named(typ Site) decl {
	x, _ := typ.node.(ast.Expr)
	switch x := syntax.Bare(x).(type) {
	case *ast.Ident:
		return typ.file.folder.find(x.Name, typ.file)
	case *ast.SelectorExpr:
		importPath := typ.file.imports[syntax.NameOf(x.X)]
		if dir := w.source.Folder(importPath); dir != "" && (w.followed[dir] || strings.Contains(importPath, "test")) {
			return w.folder(dir).find(x.Sel.Name, typ.file)
		}
	}
	return decl{}
}

func (w *walker) underlying(typ Site, e *env) Site {
	x, _ := typ.node.(ast.Expr)
	if name := "type " + syntax.NameOf(syntax.Bare(x)); e.scopeOf(name) != nil {
		return e.scopeOf(name).vars[name].typ
	}
	if d := w.named(typ); d.node != nil {
		if spec, ok := d.node.(*ast.TypeSpec); ok {
			return Site{d.file, spec.Type}
		}
	}
	return typ
}

// field evaluates of.name, which is a field or a method.
func (w *walker) field(of *Value, name string, e *env) *Value {
	v := of.part("." + name)
	v.fn = w.method(of, of.typ, name, 0)

	fixed := of.isRow && !e.changing["."+name]
	if i := slices.IndexFunc(of.items, func(it item) bool { return it.key.Text == name }); i >= 0 {
		v = of.items[i].value
		if !fixed {
			v = v.changeable()
			v.Whole = of
		}
		return v
	}

	under := w.underlying(of.typ, e)
	if field, ok := syntax.LayoutOf(under.node).Field(name); ok {
		if fixed && of.literal {
			return zero(field.Type)
		}
		v.typ = Site{under.file, field.Type}
		v.role = roleOf(v.typ)
	}
	return v
}

// method also looks through embedded types, and gives the receiver the role of one.
func (w *walker) method(receiver *Value, typ Site, name string, depth int) *function {
	d := w.named(typ)
	spec, ok := d.node.(*ast.TypeSpec)
	if !ok || depth > 3 {
		return nil
	}
	m := d.file.folder.find(spec.Name.Name+"."+name, d.file)
	if fn, ok := m.node.(*ast.FuncDecl); ok {
		return &function{at: Site{m.file, fn}, typ: fn.Type, body: fn.Body, receiver: receiver}
	}
	if t, ok := spec.Type.(*ast.StructType); ok {
		for _, f := range syntax.Fields(t.Fields) {
			if !f.Embedded {
				continue
			}
			receiver.role = cmp.Or(receiver.role, roleOf(Site{d.file, f.Type}))
			if fn := w.method(receiver, Site{d.file, f.Type}, name, depth+1); fn != nil {
				return fn
			}
		}
	}
	return nil
}

func (v *Value) result(i int) *Value {
	if v.Op == token.COMMA && i < len(v.Args) {
		return v.Args[i]
	}
	if i == 0 {
		return v
	}
	return v.part("#" + strconv.Itoa(i))
}
