package syntax

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// Bare strips the pointers, parentheses and type arguments around a name.
func Bare(expr ast.Expr) ast.Expr {
	for {
		switch e := expr.(type) {
		case *ast.StarExpr:
			expr = e.X
		case *ast.ParenExpr:
			expr = e.X
		case *ast.IndexExpr:
			expr = e.X
		case *ast.IndexListExpr:
			expr = e.X
		default:
			return expr
		}
	}
}

// NameOf returns an identifier's name, or "" for any other expression.
func NameOf(expr ast.Expr) string {
	if id, ok := expr.(*ast.Ident); ok {
		return id.Name
	}
	return ""
}

// ReceiverType returns the name of a method's type.
func ReceiverType(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return ""
	}
	return NameOf(Bare(fn.Recv.List[0].Type))
}

// MethodCall takes x.name(...) apart.
func MethodCall(n ast.Node) (x ast.Expr, name string, call *ast.CallExpr) {
	if call, ok := n.(*ast.CallExpr); ok {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			return selector.X, selector.Sel.Name, call
		}
	}
	return nil, "", nil
}

// Find returns the first node under root that satisfies is, or nil.
func Find(root ast.Node, is func(ast.Node) bool) ast.Node {
	s := &search{is: is}
	ast.Walk(s, root)
	return s.found
}

// A search is Find's visitor. Each test is searched many times, and ast.Preorder would allocate several closures for each.
type search struct {
	is    func(ast.Node) bool
	found ast.Node
}

func (s *search) Visit(n ast.Node) ast.Visitor {
	if s.found != nil || n == nil {
		return nil
	}
	if s.is(n) {
		s.found = n
		return nil
	}
	return s
}

// Contains reports whether some node under root satisfies is.
func Contains(root ast.Node, is func(ast.Node) bool) bool { return Find(root, is) != nil }

// Mentions counts the identifiers of a name under root.
func Mentions(root ast.Node, name string) (count int) {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok && id.Name == name {
			count++
		}
	}
	return count
}

// CallsOn counts the calls under root of those methods of a variable that start with one of the prefixes.
func CallsOn(root ast.Node, variable string, prefixes ...string) (count int) {
	for n := range ast.Preorder(root) {
		if x, name, _ := MethodCall(n); NameOf(x) == variable && HasAnyPrefix(name, prefixes...) {
			count++
		}
	}
	return count
}

// ParameterName returns the name of the first parameter, or "" if it has none.
func ParameterName(fn *ast.FuncType) string { return NameOf(FirstName(fn.Params)) }

// FirstName returns the first name that a list of parameters declares, or nil.
func FirstName(list *ast.FieldList) ast.Expr {
	if list.NumFields() == 0 || len(list.List[0].Names) == 0 || list.List[0].Names[0].Name == "_" {
		return nil
	}
	return list.List[0].Names[0]
}

// HasAnyPrefix reports whether the text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// LastName returns the b of a.b, or an identifier's name.
func LastName(x ast.Expr) string {
	if selector, ok := x.(*ast.SelectorExpr); ok {
		return selector.Sel.Name
	}
	return NameOf(x)
}

// A Field is a struct's field or a function's parameter. If it has no name, it goes by the name of its type.
type Field struct {
	Name     string
	Type     ast.Expr
	Embedded bool
}

// Fields lists the fields of a struct or a signature, one for each name.
func Fields(list *ast.FieldList) (fields []Field) {
	for _, f := range cmp.Or(list, new(ast.FieldList)).List {
		if len(f.Names) == 0 {
			fields = append(fields, Field{LastName(Bare(f.Type)), f.Type, true})
		}
		for _, name := range f.Names {
			fields = append(fields, Field{name.Name, f.Type, false})
		}
	}
	return fields
}

// Is reports whether a node is of the type T.
func Is[T, N ast.Node](n N) bool {
	_, is := ast.Node(n).(T)
	return is
}

// CommentsIn returns the comments inside a body, which may be nil.
func CommentsIn(file *ast.File, body *ast.BlockStmt) []*ast.CommentGroup {
	if body == nil {
		return nil
	}
	compare := func(c *ast.CommentGroup, pos token.Pos) int { return int(c.Pos() - pos) }
	from, _ := slices.BinarySearchFunc(file.Comments, body.Pos(), compare)
	to, _ := slices.BinarySearchFunc(file.Comments, body.End(), compare)
	return file.Comments[from:max(from, to)]
}

// SortedSet returns the values in order, each once.
func SortedSet(values []string) []string {
	if len(values) == 0 {
		return nil
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}
