package syntax

import "go/ast"

// A Ref names a top-level declaration. The scope is an import path, with _test added for an external test package.
type Ref struct{ Scope, Name string }

// EachDeclaration visits what the file declares at its top level, a method under the name of its type.
func (f *File) EachDeclaration(visit func(name string, node ast.Node)) {
	for _, d := range f.Syntax.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if d.Recv != nil {
				visit(ReceiverType(d), d)
			} else {
				visit(d.Name.Name, d)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					visit(spec.Name.Name, spec)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						visit(name.Name, spec)
					}
				}
			}
		}
	}
}

// noteDeclarations gives a key even to a type of which only methods were parsed.
func (f *File) noteDeclarations() {
	f.EachDeclaration(func(name string, node ast.Node) {
		key := Ref{f.Scope, name}
		nodes := f.Package.Declarations[key]
		if fn, isFunc := node.(*ast.FuncDecl); !isFunc || fn.Recv == nil {
			nodes = append(nodes, node)
		}
		f.Package.Declarations[key] = nodes
	})
}

// RefOf resolves a name or a qualified name to a top-level declaration. For anything else it returns the zero Ref.
func (f *File) RefOf(expr ast.Expr) Ref {
	switch expr := Bare(expr).(type) {
	case *ast.Ident:
		if IsLocal(f.Object(expr)) {
			return Ref{}
		}
		own := Ref{f.Scope, expr.Name}
		tested := Ref{f.Package.importPath, expr.Name}
		if f.From(tested.Scope, expr) != "" && !f.Package.declares(own) && f.Package.declares(tested) {
			return tested
		}
		return own
	case *ast.SelectorExpr:
		if importPath := f.ImportPath(expr.X); importPath != "" {
			return Ref{importPath, expr.Sel.Name}
		}
	}
	return Ref{}
}

func (p *Package) declares(r Ref) bool {
	_, declared := p.Declarations[r]
	return declared
}
