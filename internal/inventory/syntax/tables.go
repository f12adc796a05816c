package syntax

import (
	"cmp"
	"go/ast"
	"go/token"
	"iter"
	"slices"
)

// A Layout says how the composite literals of one type are read: a table's, or a row's.
// The zero Layout is that of a type which is not known, and reads a literal as a struct with keyed fields.
type Layout struct {
	// Element is the type of the rows of a slice, an array or a map. It is nil for any other type.
	Element ast.Expr
	isMap   bool
	fields  []Field
}

// LayoutOf takes a type that is written out. The caller looks up what a name stands for.
func LayoutOf(typ ast.Node) Layout {
	switch typ := typ.(type) {
	case *ast.ArrayType:
		return Layout{Element: typ.Elt}
	case *ast.MapType:
		return Layout{Element: typ.Value, isMap: true}
	case *ast.StructType:
		return Layout{fields: Fields(typ.Fields)}
	}
	return Layout{}
}

// Field returns the field of this name, if the type is a struct that has one.
func (l Layout) Field(name string) (Field, bool) {
	i := slices.IndexFunc(l.fields, func(f Field) bool { return f.Name == name })
	if i < 0 {
		return Field{}, false
	}
	return l.fields[i], true
}

// An Item is one element of a composite literal: a row of a table, or a field of a row.
type Item struct {
	// Key is what stands before the colon, or nil.
	Key   ast.Expr
	Value ast.Expr
	// Field names the field that the item sets, by its key or by its position. It is empty for a row.
	Field string
}

// Items yields the elements of a literal, each with its position.
func (l Layout) Items(literal *ast.CompositeLit) iter.Seq2[int, Item] {
	return func(yield func(int, Item) bool) {
		for i, element := range literal.Elts {
			item := Item{Value: element}
			if pair, keyed := element.(*ast.KeyValueExpr); keyed {
				item = Item{Key: pair.Key, Value: pair.Value}
				if l.Element == nil {
					item.Field = NameOf(pair.Key)
				}
			} else if i < len(l.fields) {
				item.Field = l.fields[i].Name
			}
			if !yield(i, item) {
				return
			}
		}
	}
}

// fieldOf returns the expression that a row gives a field, or nil if that is not known.
// Only strings are asked for, so a field that the row leaves out is "".
func fieldOf(row binding, name string) ast.Expr {
	literal := literalOf(row.value)
	if literal == nil {
		return nil
	}

	field, declared := row.layout.Field(name)
	named := declared && !field.Embedded
	for _, item := range row.layout.Items(literal) {
		if item.Field == name && (named || item.Key != nil) {
			return item.Value
		}
	}
	if named {
		return &ast.BasicLit{Kind: token.STRING, Value: `""`}
	}
	return nil
}

// A Row is one round of a loop over a table.
type Row struct{ key, value binding }

// rowsOf returns the rows of a slice, array or map literal. ok is false for any other expression.
func (f *File) rowsOf(table ast.Expr) (rows []Row, ok bool) {
	literal, ok := table.(*ast.CompositeLit)
	if !ok {
		return nil, false
	}
	layout := LayoutOf(literal.Type)
	if layout.Element == nil {
		return nil, false
	}

	rowType := Bare(layout.Element)
	rowLayout := LayoutOf(cmp.Or(f.Definition(rowType), rowType))
	for _, item := range layout.Items(literal) {
		r := Row{value: binding{value: item.Value, layout: rowLayout}}
		if layout.isMap {
			r.key = binding{value: item.Key}
		}
		rows = append(rows, r)
	}
	return rows, true
}

// literalOf returns the T{} of T{} or &T{}, or nil.
func literalOf(expr ast.Expr) *ast.CompositeLit {
	if address, ok := expr.(*ast.UnaryExpr); ok {
		expr = address.X
	}
	literal, _ := expr.(*ast.CompositeLit)
	return literal
}

// Literal returns the composite literal that an expression is, or that defines it, or nil.
func (f *File) Literal(expr ast.Expr) *ast.CompositeLit {
	literal, ok := ast.Unparen(expr).(*ast.CompositeLit)
	if !ok {
		literal, _ = f.Definition(expr).(*ast.CompositeLit)
	}
	return literal
}
