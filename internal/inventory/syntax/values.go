package syntax

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// A binding is what the source fixes of a name. It is empty for one of which nothing is known.
type binding struct {
	// value is a constant expression, a table or a row.
	value ast.Expr
	// fields holds those of a row's struct type.
	fields []Field
	// doubtful says that the value may have changed by the time it is used.
	doubtful bool
}

// noteDefinitions keeps the expressions that a node declares names with.
func (p *Package) noteDefinitions(n ast.Node, top *types.Scope, atTop bool) {
	define := func(name, value ast.Expr) {
		id, _ := name.(*ast.Ident)
		o := p.Info.Defs[id]
		if atTop {
			o = top.Lookup(NameOf(name))
		}
		if _, again := p.definitions[o]; again || o == nil {
			value = nil
		}
		p.definitions[o] = value
	}
	switch n := n.(type) {
	case *ast.TypeSpec:
		define(n.Name, n.Type)
	case *ast.ValueSpec:
		for i, name := range n.Names {
			define(name, ValueAt(n.Values, i, len(n.Names)))
		}
	case *ast.AssignStmt:
		for i, name := range n.Lhs {
			define(name, ValueAt(n.Rhs, i, len(n.Lhs)))
		}
	}
}

// ValueAt returns the value of the i-th of so many names, or nil if they do not have one each.
func ValueAt(values []ast.Expr, i, names int) ast.Expr {
	if len(values) != names {
		return nil
	}
	return values[i]
}

// definition returns the expression that a name is declared with. One that differs by platform is not known.
func (f *File) definition(name ast.Expr) ast.Expr { return f.Package.definitions[f.Object(name)] }

// resolve returns what is known of a variable at this point of the walk.
func (w *subtestWalk) resolve(name ast.Expr) binding {
	o := w.Object(name)
	definition := w.definition(name)
	b := w.rows[o]
	if _, isTable := definition.(*ast.CompositeLit); isTable {
		b = binding{value: definition, doubtful: w.timesNamed(name) > 2} // Once to declare it, and once here.
	} else if IsLocal(o) && w.isCopy(name) {
		b = w.resolve(definition)
	}
	b.doubtful = b.doubtful || w.changed[o]
	return b
}

// isCopy recognises the x of x := x.
func (f *File) isCopy(name ast.Expr) bool {
	original := f.Object(f.definition(name))
	return original != nil && original.Name() == NameOf(name) && original != f.Object(name)
}

func (w *subtestWalk) timesNamed(name ast.Expr) int {
	o := w.Object(name)
	if o.Exported() && !IsLocal(o) { // The external tests see only a stub of the package.
		return w.Package.named[o] + w.Package.unresolved[o.Name()]
	}
	return w.Package.named[o]
}

// Constant returns the text of a constant expression.
func (f *File) Constant(expr ast.Expr) (string, bool) {
	v := f.evaluate(expr, func(ast.Expr) binding { return binding{} }, 0)
	return v.text, v.known
}

type value struct {
	text            string
	known, doubtful bool
}

// deepest and Longest end the evaluation of constants that refer to themselves, or double and double again.
const (
	deepest = 12
	Longest = 1000
)

// evaluate works out a string.
func (f *File) evaluate(expr ast.Expr, variable func(ast.Expr) binding, depth int) value {
	if depth > deepest {
		return value{}
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(expr.Value)
		return value{text: text, known: err == nil && expr.Kind == token.STRING && len(text) < Longest}
	case *ast.BinaryExpr:
		if x := f.evaluate(expr.X, variable, depth+1); x.known && expr.Op == token.ADD {
			y := f.evaluate(expr.Y, variable, depth+1)
			return value{x.text + y.text, y.known && len(x.text)+len(y.text) < Longest, x.doubtful || y.doubtful}
		}
	case *ast.Ident:
		if _, ok := f.Object(expr).(*types.Const); ok {
			return f.evaluate(f.definition(expr), variable, depth+1)
		}
		b := variable(expr)
		v := f.evaluate(b.value, variable, depth+1)
		return value{v.text, v.known, v.doubtful || b.doubtful}
	case *ast.SelectorExpr:
		if IsLocal(f.Object(expr.X)) {
			row := variable(expr.X)
			v := f.evaluate(fieldOf(row, expr.Sel.Name), variable, depth+1)
			return value{v.text, v.known, v.doubtful || row.doubtful}
		}
	}
	return value{}
}

// literalOf returns the T{} of T{} or &T{}, or nil.
func literalOf(expr ast.Expr) *ast.CompositeLit {
	if address, ok := expr.(*ast.UnaryExpr); ok {
		expr = address.X
	}
	literal, _ := expr.(*ast.CompositeLit)
	return literal
}

// fieldOf returns the expression that a row gives a field, or nil.
func fieldOf(row binding, name string) ast.Expr {
	literal := literalOf(row.value)
	if literal == nil {
		return nil
	}
	position := slices.IndexFunc(row.fields, func(f Field) bool { return f.Name == name && !f.Embedded })
	for i, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed && NameOf(pair.Key) == name {
			return pair.Value
		} else if !keyed && i == position {
			return element
		}
	}
	if position >= 0 {
		return &ast.BasicLit{Kind: token.STRING, Value: `""`}
	}
	return nil
}

// A row is one turn of a loop over a table.
type row struct{ key, value binding }

// rowsOf reads a slice, array or map literal, or a name for one.
func (w *subtestWalk) rowsOf(expr ast.Expr) (rows []row, doubtful, ok bool) {
	table := binding{value: ast.Unparen(expr)}
	if NameOf(table.value) != "" {
		table = w.resolve(table.value)
	}
	literal, ok := table.value.(*ast.CompositeLit)
	if !ok {
		return nil, false, false
	}
	var element ast.Expr
	list, isList := literal.Type.(*ast.ArrayType)
	if dictionary, isMap := literal.Type.(*ast.MapType); isMap {
		element = dictionary.Value
	} else if isList {
		element = list.Elt
	} else {
		return nil, false, false
	}
	var fields []Field
	if t, ok := cmp.Or(w.definition(Bare(element)), Bare(element)).(*ast.StructType); ok {
		fields = Fields(t.Fields)
	}
	for _, item := range literal.Elts {
		r := row{value: binding{value: item, fields: fields}}
		if pair, keyed := item.(*ast.KeyValueExpr); keyed {
			r.value.value = pair.Value
			if !isList {
				r.key = binding{value: pair.Key}
			}
		}
		rows = append(rows, r)
	}
	return rows, table.doubtful, true
}

// Literal returns the composite literal that an expression is, or that defines it, or nil.
func (f *File) Literal(expr ast.Expr) *ast.CompositeLit {
	literal, ok := ast.Unparen(expr).(*ast.CompositeLit)
	if !ok {
		literal, _ = f.definition(expr).(*ast.CompositeLit)
	}
	return literal
}
