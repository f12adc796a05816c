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
	// of is the type or the constructor.
	of ref
	at position
	// handedTo holds the functions that get the value as an argument; one that is not known is the zero ref.
	handedTo []ref
	// stored says that the value goes where it cannot be followed.
	stored bool
}

// typeOf returns the type of the value that is made, which for a constructor is its first result. It is nil if that is not in the tree.
func (g graph) typeOf(made construction) *decl {
	d := g[made.of]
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

// mayDeclare reports whether a name is declared in this package, or belongs to another package of the tree.
func (f *sourceFile) mayDeclare(r ref) bool {
	return f.pkg.decls[r] != nil || r.Scope != f.scope && f.pkg.inTree[r.Scope]
}

// impliedBy returns the values that come about with no expression of their own:
// from a type argument, as a field, or as the elements of a slice.
func (f *sourceFile) impliedBy(n ast.Node, stack []ast.Node) (all []construction) {
	add := func(made construction, types ...ast.Expr) {
		for _, t := range types {
			made.of = f.refOf(t)
			if f.mayDeclare(made.of) {
				made.at = f.position(t.Pos())
				all = append(all, made)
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
		_, inTypeDeclaration := stack[0].(*ast.TypeSpec)
		for _, field := range n.Fields.List {
			if isValueOfItsOwn(field, inTypeDeclaration) {
				add(construction{stored: true}, field.Type)
			}
		}
	}
	return all
}

// isValueOfItsOwn reports whether a struct's field counts as a new value of its type. What a declared
// type embeds does not, as its methods are inherited. Nor does a named pointer, which starts as nil.
func isValueOfItsOwn(field *ast.Field, inTypeDeclaration bool) bool {
	if embedded := len(field.Names) == 0; embedded {
		return !inTypeDeclaration
	}
	_, isPointer := field.Type.(*ast.StarExpr)
	return !isPointer
}

// follow finds where the value that n makes goes: into a call, into a local variable and from there into calls, or out of sight.
func (f *sourceFile) follow(of ref, n ast.Node, stack []ast.Node) construction {
	made := construction{of: of, at: f.position(n.Pos())}
	var variable ast.Expr
	if spec, ok := n.(*ast.ValueSpec); ok {
		variable = spec.Names[0]
	} else {
		variable = f.noteUse(&made, n, stack)
	}
	if !isVariable(variable) {
		return made
	}

	object := f.code.Object(variable)
	made.stored = !syntax.IsLocal(object) || len(stack) == 0
	if made.stored {
		return made
	}

	for _, nodes := range f.occurrencesIn(stack[0])[object] {
		last := len(nodes) - 1
		assignedTo := f.noteUse(&made, nodes[last], nodes[:last])
		if isVariable(assignedTo) && f.code.Object(assignedTo) != object {
			made.stored = true // A second variable is not followed.
		}
	}
	return made
}

// isVariable reports whether the target of an assignment, which may be nil, keeps the value.
func isVariable(target ast.Expr) bool { return target != nil && syntax.NameOf(target) != "_" }

// noteUse records in made what the code around a value does with it. It returns what the value is assigned to, or nil.
func (f *sourceFile) noteUse(made *construction, value ast.Node, stack []ast.Node) (variable ast.Expr) {
	isValue := func(e ast.Expr) bool { return e == value }
	for depth, parent := range slices.Backward(stack) {
		switch parent := parent.(type) {
		case *ast.UnaryExpr, *ast.ParenExpr: // &x and (x) are the same value.
			value = parent
			continue
		case *ast.ExprStmt: // The value is dropped.
		case *ast.SelectorExpr:
			// A method can hand its receiver on.
			_, name, call := syntax.MethodCall(stack[max(0, depth-1)])
			if call != nil && call.Fun == parent && !strings.HasPrefix(name, "Test") {
				made.stored = true
			}
		case *ast.CallExpr:
			made.handedTo = append(made.handedTo, f.refOf(parent.Fun))
		case *ast.AssignStmt:
			if i := slices.IndexFunc(parent.Rhs, isValue); i >= 0 && i < len(parent.Lhs) {
				return parent.Lhs[i]
			}
		case *ast.ValueSpec:
			if i := slices.IndexFunc(parent.Values, isValue); i >= 0 && i < len(parent.Names) {
				return parent.Names[i]
			}
		default:
			made.stored = true
		}
		return nil
	}
	return nil
}

// occurrencesIn returns, for each local variable of a top-level declaration, the places that mention it.
// Each place is the identifier after its two nearest ancestors. The result is kept until describe takes the next declaration.
func (f *sourceFile) occurrencesIn(declaration ast.Node) map[types.Object][][]ast.Node {
	if f.pkg.occurrences != nil {
		return f.pkg.occurrences
	}
	found := map[types.Object][][]ast.Node{}
	ast.PreorderStack(declaration, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok {
			return true
		}
		if object := f.code.Object(id); syntax.IsLocal(object) {
			ancestors := stack[max(0, len(stack)-2):]
			found[object] = append(found[object], append(slices.Clone(ancestors), n))
		}
		return true
	})
	f.pkg.occurrences = found
	return found
}
