package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
)

// origins traces the variables of one function back to the expressions that they can hold, in any round of any loop.
type origins struct {
	*File
	loops map[types.Object]*ast.RangeStmt
	// assigned marks the variables that are given a value after they were declared.
	assigned map[types.Object]bool
}

// PossibleValues returns all that some expressions of a function's body can stand for, in any round of any loop.
// A value that cannot be traced is nil.
func (f *File) PossibleValues(body *ast.BlockStmt, exprs []ast.Expr) (values []ast.Expr) {
	o := f.originsIn(body)
	for _, expr := range exprs {
		for _, b := range o.of(expr, 0) {
			values = append(values, b.value)
		}
	}
	return values
}

func (f *File) originsIn(body *ast.BlockStmt) origins {
	o := origins{f, map[types.Object]*ast.RangeStmt{}, map[types.Object]bool{}}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.RangeStmt:
			o.loops[f.Object(n.Key)] = n
			o.loops[f.Object(n.Value)] = n
		case *ast.AssignStmt:
			for _, name := range n.Lhs {
				target := f.Object(rootOf(name))
				o.assigned[target] = o.assigned[target] || n.Tok != token.DEFINE
			}
		}
	}
	delete(o.loops, nil)
	return o
}

// of returns an empty binding for each value that it cannot trace.
func (o origins) of(expr ast.Expr, depth int) (all []binding) {
	if depth > deepest {
		return []binding{{}}
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.SelectorExpr:
		for _, row := range o.of(expr.X, depth+1) {
			all = append(all, binding{value: fieldOf(row, expr.Sel.Name)})
		}
		return all
	case *ast.Ident:
		variable := o.Object(expr)
		if o.assigned[variable] {
			all = append(all, binding{})
		}
		if loop := o.loops[variable]; loop != nil {
			return append(all, o.rounds(loop, variable == o.Object(loop.Key), depth)...)
		}
		return append(all, o.of(o.Definition(expr), depth+1)...)
	}
	return []binding{{value: expr}}
}

// rounds returns the keys or the values of a loop.
func (o origins) rounds(loop *ast.RangeStmt, keys bool, depth int) (all []binding) {
	for _, table := range o.of(loop.X, depth+1) {
		rows, _, ok := o.NewBindings().Table(table.value)
		if !ok {
			rows = []Row{{}}
		}
		for _, r := range rows {
			if keys {
				r.value = r.key
			}
			all = append(all, r.value)
		}
	}
	return all
}
