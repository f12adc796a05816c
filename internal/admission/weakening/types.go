package weakening

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// named returns the declaration of a type, if it is the repository's own.
func (w *walker) named(typ site) decl {
	x, _ := typ.node.(ast.Expr)
	switch x := syntax.Bare(x).(type) {
	case *ast.Ident:
		return typ.file.folder.find(x.Name, typ.file)
	case *ast.SelectorExpr:
		if dir := w.source.Folder(typ.file.imports[syntax.NameOf(x.X)]); dir != "" {
			return w.folder(dir).find(x.Sel.Name, typ.file)
		}
	}
	return decl{}
}

// underlying returns the type that a name stands for, or else the type itself.
func (w *walker) underlying(typ site, e *env) site {
	x, _ := typ.node.(ast.Expr)
	if name := "type " + syntax.NameOf(syntax.Bare(x)); e.scopeOf(name) != nil {
		return e.scopeOf(name).vars[name].typ
	}
	if d := w.named(typ); d.node != nil {
		if spec, ok := d.node.(*ast.TypeSpec); ok {
			return site{d.file, spec.Type}
		}
	}
	return typ
}

// field evaluates of.name, which is a field or a method.
func (w *walker) field(of *value, name string, e *env) *value {
	v := of.part("." + name)
	v.fn = w.method(of, of.typ, name, 0)

	fixed := of.isRow && !e.changing["."+name]
	if i := slices.IndexFunc(of.items, func(it item) bool { return it.key.text == name }); i >= 0 {
		v = of.items[i].value
		if !fixed {
			v = v.changeable()
			v.whole = of
		}
		return v
	}

	under := w.underlying(of.typ, e)
	if field, ok := syntax.LayoutOf(under.node).Field(name); ok {
		if fixed && of.literal {
			return zero(field.Type)
		}
		v.typ = site{under.file, field.Type}
		v.role = roleOf(v.typ)
	}
	return v
}

// method finds a method of a type, or of one that it embeds. A receiver that embeds a T or a suite takes on its role.
func (w *walker) method(receiver *value, typ site, name string, depth int) *function {
	d := w.named(typ)
	spec, ok := d.node.(*ast.TypeSpec)
	if !ok || depth > 3 {
		return nil
	}
	m := d.file.folder.find(spec.Name.Name+"."+name, d.file)
	if fn, ok := m.node.(*ast.FuncDecl); ok {
		return &function{at: site{m.file, fn}, typ: fn.Type, body: fn.Body, receiver: receiver}
	}
	if t, ok := spec.Type.(*ast.StructType); ok {
		for _, f := range syntax.Fields(t.Fields) {
			if !f.Embedded {
				continue
			}
			receiver.role = cmp.Or(receiver.role, roleOf(site{d.file, f.Type}))
			if fn := w.method(receiver, site{d.file, f.Type}, name, depth+1); fn != nil {
				return fn
			}
		}
	}
	return nil
}
