package discover

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// A construction is one place at which a value of a type is made, or a constructor is called.
type construction struct {
	of ref
	at position
	// handedTo holds the functions that get the value as an argument; one that is not known is the zero ref.
	handedTo []ref
	// stored says that the value goes where it cannot be followed.
	stored bool
}

// typeOf sees through a constructor.
func (g graph) typeOf(m construction) *decl {
	d := g[m.of]
	if d != nil && !d.isType {
		d = g[d.result]
	}
	if d == nil || !d.isType {
		return nil
	}
	return d
}

// madeBy returns the type or constructor behind a node that may make a suite.
func (f *sourceFile) madeBy(n ast.Node) (of ref) {
	switch n := n.(type) {
	case *ast.CompositeLit:
		switch list := n.Type.(type) {
		case *ast.ArrayType:
			of = f.refOf(list.Elt)
		case *ast.MapType:
			of = f.refOf(list.Value)
		default:
			of = f.refOf(n.Type)
		}
	case *ast.ValueSpec:
		of = f.refOf(n.Type)
	case *ast.CallExpr:
		of = f.refOf(n.Fun)
		if syntax.NameOf(n.Fun) == "new" && len(n.Args) == 1 {
			of = f.refOf(n.Args[0])
		}
	}
	if !f.mayDeclare(of) {
		return ref{}
	}
	return of
}

// mayDeclare reports whether the tree can hold a declaration.
func (f *sourceFile) mayDeclare(r ref) bool {
	return f.pkg.decls[r] != nil || r.Scope != f.scope && f.pkg.inTree[r.Scope]
}

// impliedBy returns the values that come about with no expression of their own:
// from a type argument, as a field, or as the elements of a slice.
func (f *sourceFile) impliedBy(n ast.Node, stack []ast.Node) (made []construction) {
	add := func(m construction, types ...ast.Expr) {
		for _, t := range types {
			m.of = f.refOf(t)
			if f.mayDeclare(m.of) {
				m.at = f.position(t.Pos())
				made = append(made, m)
			}
		}
	}
	switch n := n.(type) {
	case *ast.CallExpr:
		switch fun := n.Fun.(type) {
		case *ast.IndexExpr:
			add(construction{handedTo: []ref{f.refOf(fun)}}, fun.Index)
		case *ast.IndexListExpr:
			add(construction{handedTo: []ref{f.refOf(fun)}}, fun.Indices...)
		case *ast.Ident:
			if fun.Name == "make" && len(n.Args) > 1 {
				if list, ok := n.Args[0].(*ast.ArrayType); ok {
					add(construction{stored: true}, list.Elt)
				}
			}
		}
	case *ast.StructType:
		_, declared := stack[0].(*ast.TypeSpec) // Then what it embeds is inherited.
		for _, field := range n.Fields.List {
			_, pointer := field.Type.(*ast.StarExpr)
			if embedded := len(field.Names) == 0; embedded && !declared || !embedded && !pointer {
				add(construction{stored: true}, field.Type)
			}
		}
	}
	return made
}

// follow sees where a value goes: into a call, into a variable and from there into calls, or out of sight.
func (f *sourceFile) follow(of ref, n ast.Node, stack []ast.Node) construction {
	m := construction{of: of, at: f.position(n.Pos())}
	var variable ast.Expr
	if spec, ok := n.(*ast.ValueSpec); ok {
		variable = spec.Names[0]
	} else {
		variable = f.use(&m, n, stack)
	}
	if variable == nil || syntax.NameOf(variable) == "_" {
		return m
	}
	object := f.code.Object(variable)
	m.stored = !syntax.IsLocal(object) || len(stack) == 0
	if m.stored {
		return m
	}
	for _, place := range f.occurrencesIn(stack[0])[object] {
		other := f.use(&m, place[len(place)-1], place[:len(place)-1])
		m.stored = m.stored || other != nil && syntax.NameOf(other) != "_" && f.code.Object(other) != object
	}
	return m
}

// use notes what is done with a value, and returns what it is assigned to, if anything.
func (f *sourceFile) use(m *construction, value ast.Node, stack []ast.Node) (variable ast.Expr) {
	for i, parent := range slices.Backward(stack) {
		switch parent := parent.(type) {
		case *ast.UnaryExpr, *ast.ParenExpr:
			value = parent
			continue
		case *ast.ExprStmt:
		case *ast.SelectorExpr:
			// A method can hand its receiver on.
			_, name, call := syntax.MethodCall(stack[max(0, i-1)])
			if call != nil && call.Fun == parent && !strings.HasPrefix(name, "Test") {
				m.stored = true
			}
		case *ast.CallExpr:
			m.handedTo = append(m.handedTo, f.refOf(parent.Fun))
		case *ast.AssignStmt:
			if i := slices.IndexFunc(parent.Rhs, func(e ast.Expr) bool { return e == value }); i >= 0 && i < len(parent.Lhs) {
				variable = parent.Lhs[i]
			}
		case *ast.ValueSpec:
			if i := slices.IndexFunc(parent.Values, func(e ast.Expr) bool { return e == value }); i >= 0 && i < len(parent.Names) {
				variable = parent.Names[i]
			}
		default:
			m.stored = true
		}
		break
	}
	return variable
}

// occurrencesIn finds the identifiers of the top-level declaration that is being described.
func (f *sourceFile) occurrencesIn(declaration ast.Node) map[types.Object][][]ast.Node {
	if f.pkg.occurrences == nil {
		found := map[types.Object][][]ast.Node{}
		ast.PreorderStack(declaration, nil, func(n ast.Node, stack []ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && syntax.IsLocal(f.code.Object(id)) {
				found[f.code.Object(id)] = append(found[f.code.Object(id)], append(slices.Clone(stack[max(0, len(stack)-2):]), n))
			}
			return true
		})
		f.pkg.occurrences = found
	}
	return f.pkg.occurrences
}
