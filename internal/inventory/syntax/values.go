package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
)

// A binding is what the source shows of a variable. It is empty if nothing is known.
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

// Definition returns the expression that a name is declared with. It is nil if that differs by platform.
func (f *File) Definition(name ast.Expr) ast.Expr { return f.Package.definitions[f.Object(name)] }

// IsCopy recognises the x of x := x.
func (f *File) IsCopy(name ast.Expr) bool {
	original := f.Object(f.Definition(name))
	return original != nil && original.Name() == NameOf(name) && original != f.Object(name)
}

// Constant returns the text of a constant expression.
func (f *File) Constant(expr ast.Expr) (string, bool) {
	v := f.evaluate(expr, func(ast.Expr) binding { return binding{} }, 0)
	return v.Value, v.Known
}

// A Text is a string as far as the source shows it.
type Text struct {
	Value string
	Known bool
	// Doubtful says that a variable in it may have changed by the time it is used.
	Doubtful bool
}

// deepest and Longest bound the evaluation of constants, which can refer to themselves or double in length at each step.
const (
	deepest = 12
	Longest = 1000
)

// evaluate works out a string. variable returns what is known of a name that is no constant.
func (f *File) evaluate(expr ast.Expr, variable func(ast.Expr) binding, depth int) Text {
	if depth > deepest {
		return Text{}
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(expr.Value)
		return Text{Value: text, Known: err == nil && expr.Kind == token.STRING && len(text) < Longest}
	case *ast.BinaryExpr:
		if x := f.evaluate(expr.X, variable, depth+1); x.Known && expr.Op == token.ADD {
			y := f.evaluate(expr.Y, variable, depth+1)
			return Text{x.Value + y.Value, y.Known && len(x.Value)+len(y.Value) < Longest, x.Doubtful || y.Doubtful}
		}
	case *ast.Ident:
		if _, ok := f.Object(expr).(*types.Const); ok {
			return f.evaluate(f.Definition(expr), variable, depth+1)
		}
		b := variable(expr)
		v := f.evaluate(b.value, variable, depth+1)
		return Text{v.Value, v.Known, v.Doubtful || b.doubtful}
	case *ast.SelectorExpr:
		if IsLocal(f.Object(expr.X)) {
			row := variable(expr.X)
			v := f.evaluate(fieldOf(row, expr.Sel.Name), variable, depth+1)
			return Text{v.Value, v.Known, v.Doubtful || row.doubtful}
		}
	}
	return Text{}
}
