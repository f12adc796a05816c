package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
)

// A binding is what the source fixes of a name. It is empty for one of which nothing is known.
type binding struct {
	// value is a constant expression, a table or a row.
	value ast.Expr
	// layout is that of a row's type.
	layout Layout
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

// table returns the rows that a loop ranges over, and whether they may have changed since they were written.
func (w *subtestWalk) table(expr ast.Expr) (rows []row, doubtful, ok bool) {
	table := binding{value: ast.Unparen(expr)}
	if NameOf(table.value) != "" {
		table = w.resolve(table.value)
	}
	rows, ok = w.rowsOf(table.value)
	return rows, table.doubtful, ok
}
