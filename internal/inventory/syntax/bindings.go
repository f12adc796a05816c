package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
)

// Bindings follows the variables of one function while its statements are walked in order:
// which row each loop's variables stand for, and which variables may have changed.
type Bindings struct {
	*File
	rows    map[types.Object]binding
	changed map[types.Object]bool
}

// NewBindings returns the bindings at the start of a function.
func (f *File) NewBindings() *Bindings {
	return &Bindings{File: f, rows: map[types.Object]binding{}, changed: map[types.Object]bool{}}
}

// StartRound binds a loop's variables to a row. The zero Row leaves them unknown.
func (b *Bindings) StartRound(loop *ast.RangeStmt, r Row) {
	maps.DeleteFunc(b.changed, func(o types.Object, _ bool) bool { return DeclaredIn(o, loop) })
	b.rows[b.Object(loop.Key)] = r.key
	b.rows[b.Object(loop.Value)] = r.value
	delete(b.rows, nil)
}

// Text works out a string from constants and from the fields of the current rows.
func (b *Bindings) Text(expr ast.Expr) Text { return b.evaluate(expr, b.resolve, 0) }

// Changed reports whether a variable may have changed since it was declared.
func (b *Bindings) Changed(o types.Object) bool { return b.changed[o] }

// NoteChanges marks the outer variables that a statement could change: by assigning to
// them, taking their address, calling a method of a row, or handing a row on.
func (b *Bindings) NoteChanges(stmt ast.Stmt) {
	mark := func(expr ast.Expr) {
		if o := b.Object(rootOf(expr)); IsLocal(o) && !DeclaredIn(o, stmt) {
			b.changed[o] = true
		}
	}
	markRow := func(expr ast.Expr) {
		if root := rootOf(expr); IsLocal(b.Object(root)) && literalOf(b.resolve(root).value) != nil {
			mark(root)
		}
	}

	for n := range ast.Preorder(stmt) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				mark(target)
			}
		case *ast.RangeStmt:
			mark(n.Key)
			mark(n.Value)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				mark(n.X)
			}
		case *ast.CallExpr:
			markRow(n.Fun)
			for _, arg := range n.Args {
				if Is[*ast.Ident](arg) {
					markRow(arg)
				}
			}
		}
	}
}

// rootOf returns the x of x.a[i].bound.
func rootOf(expr ast.Expr) ast.Expr {
	if selector, ok := Bare(expr).(*ast.SelectorExpr); ok {
		return rootOf(selector.X)
	}
	return Bare(expr)
}

// DeclaredIn reports whether an object is declared inside a node.
func DeclaredIn(o types.Object, n ast.Node) bool { return n.Pos() <= o.Pos() && o.Pos() < n.End() }

// resolve returns what is known of a variable at this point of the walk.
func (b *Bindings) resolve(name ast.Expr) binding {
	o := b.Object(name)
	definition := b.Definition(name)
	bound := b.rows[o]
	if _, isTable := definition.(*ast.CompositeLit); isTable {
		bound = binding{value: definition, doubtful: b.timesNamed(name) > 2} // Once to declare it, and once here.
	} else if IsLocal(o) && b.IsCopy(name) {
		bound = b.resolve(definition)
	}
	bound.doubtful = bound.doubtful || b.changed[o]
	return bound
}

func (b *Bindings) timesNamed(name ast.Expr) int {
	o := b.Object(name)
	if o.Exported() && !IsLocal(o) { // The external tests see only a stub of the package.
		return b.Package.named[o] + b.Package.unresolved[o.Name()]
	}
	return b.Package.named[o]
}

// Table returns the rows that a loop ranges over, and whether they may have changed since they were written.
func (b *Bindings) Table(expr ast.Expr) (rows []Row, doubtful, ok bool) {
	table := binding{value: ast.Unparen(expr)}
	if NameOf(table.value) != "" {
		table = b.resolve(table.value)
	}
	rows, ok = b.rowsOf(table.value)
	return rows, table.doubtful, ok
}
