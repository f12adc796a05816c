package declare

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/declare/typed"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// A ref names a top-level declaration. The scope is an import path, with _test
// added for an external test package.
type ref struct{ scope, name string }

// A decl is what is left of a function, variable or type once its syntax is
// dropped. A type stands for its methods too, and namesakes on several
// platforms are one decl.
type decl struct {
	ref
	dir string
	// uses holds the declarations that it mentions.
	uses []ref
	// unused says that nothing in its package mentions it.
	unused bool
	// listsMethods says that it walks over methods, and computesSubtests that it starts subtests under names that it works out.
	listsMethods, computesSubtests bool
	// startsSpecs says that it names Ginkgo's RunSpecs, and mayStartSpecs that it hands a t to unknown code.
	startsSpecs, mayStartSpecs bool
	// divertsReport says that it decides where Ginkgo's JSON report goes.
	divertsReport bool
	// makes holds the types of which it makes a value.
	makes []construction
	// result is the type of a function's first result.
	result ref
	isFunc bool

	// Of a type: where a test file declares it, what it embeds, and its Test methods.
	at      position
	isType  bool
	embeds  []ref
	methods []method
	// variants holds each of its declarations in test files.
	variants []variant
	// redirects says that its Run may not start a subtest of the method that calls it.
	redirects bool
}

func (d *decl) mentions(other ref) bool { return slices.Contains(d.uses, other) }

// A variant is one platform's declaration of a type.
type variant struct {
	at     position
	embeds []ref
}

// A position is a line of a test file. Its file is nil for any other place.
type position struct {
	file *sourceFile
	line int
}

// A construction is one place at which a value of a type is made, or a constructor is called.
type construction struct {
	of ref
	at position
	// handedTo holds the functions that get the value as an argument; one that is not known is the zero ref.
	handedTo []ref
	// stored says that the value goes where it cannot be followed.
	stored bool
}

// A method is one whose name starts with Test.
type method struct {
	name string
	at   position
	// takesT, takesC and bare are the signatures of a suite's tests.
	takesT, takesC, bare bool
	// conditional says that some builds leave its file out.
	conditional bool
	// test holds what the body says, and warnings what is wrong with it if it is a test.
	test     draft
	warnings []finding.Finding
}

func (f *sourceFile) position(pos token.Pos) position {
	if !inventory.IsTestFile(f.Path) {
		return position{}
	}
	return position{f, f.code.Line(pos)}
}

// conditional reports whether some builds leave the file out.
func (f *sourceFile) conditional() bool {
	return f.Constraint != "" || f.Hidden != "" || inventory.PlatformSuffix(f.Path) != ""
}

// refOf resolves a name or a qualified name to a top-level declaration.
func (f *sourceFile) refOf(expr ast.Expr) ref {
	switch expr := typed.Bare(expr).(type) {
	case *ast.Ident:
		own, tested := ref{f.scope, expr.Name}, ref{f.pkg.ImportPath, expr.Name}
		switch {
		case typed.IsLocal(f.code.Object(expr)):
			return ref{}
		case f.pkg.decls[own] == nil && f.pkg.decls[tested] != nil && f.code.From(tested.scope, expr) != "":
			return tested
		case f.code.From(testifySuite, expr) != "":
			return ref{testifySuite, expr.Name}
		}
		return own
	case *ast.SelectorExpr:
		if importPath := f.code.ImportPath(expr.X); importPath != "" {
			return ref{importPath, expr.Sel.Name}
		}
	}
	return ref{}
}

// eachDeclaration visits what the file declares at its top level, a method under the name of its type.
func (f *sourceFile) eachDeclaration(visit func(name string, node ast.Node)) {
	for _, d := range f.code.Syntax.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if d.Recv != nil {
				visit(typed.ReceiverType(d), d)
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

// buildGraph notes who mentions whom. Everything is declared first, so that order does not matter.
func (r *sourcePackage) buildGraph() {
	for _, f := range r.files {
		f.eachDeclaration(func(name string, node ast.Node) {
			key := ref{f.scope, name}
			if r.decls[key] == nil {
				r.decls[key] = &decl{ref: key, dir: r.Dir}
			}
			if fn, isFunc := node.(*ast.FuncDecl); !isFunc || fn.Recv == nil {
				r.syntax[key] = append(r.syntax[key], node)
			}
		})
	}
	for _, f := range r.files {
		f.eachDeclaration(func(name string, node ast.Node) { f.describe(r.decls[ref{f.scope, name}], node) })
	}
	for key, d := range r.decls {
		d.unused = r.mentioned[key] == 1
		slices.SortFunc(d.uses, func(a, b ref) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.scope, b.scope)) })
		d.uses = slices.Clone(slices.Compact(d.uses))
	}
}

func (f *sourceFile) describe(d *decl, node ast.Node) {
	f.pkg.occurrences = nil
	switch node := node.(type) {
	case *ast.TypeSpec:
		d.isType = true
		if d.at.file == nil {
			d.at = f.position(node.Pos())
		}
		v := variant{at: f.position(node.Pos())}
		if fields, ok := node.Type.(*ast.StructType); ok {
			for _, field := range fields.Fields.List {
				if len(field.Names) == 0 {
					v.embeds = append(v.embeds, f.refOf(field.Type))
				}
			}
		} else if other := f.refOf(node.Type); other != (ref{}) {
			d.makes = append(d.makes, construction{of: other, stored: true}) // Its values can go by this name.
		}
		d.embeds = append(d.embeds, v.embeds...)
		if v.at.file != nil {
			d.variants = append(d.variants, v)
		}
	case *ast.FuncDecl:
		d.isFunc = d.isFunc || node.Recv == nil
		if node.Recv == nil && node.Type.Results.NumFields() > 0 {
			d.result = f.refOf(node.Type.Results.List[0].Type)
		}
	}
	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if key := f.refOf(n); f.pkg.decls[key] != nil {
				d.uses = append(d.uses, key)
				f.pkg.mentioned[key]++
			}
		case *ast.SelectorExpr:
			if other := f.refOf(n); other != (ref{}) {
				d.uses = append(d.uses, other)
				if other.scope == f.pkg.ImportPath {
					f.pkg.mentioned[other]++
				}
			} else if strings.HasPrefix(n.Sel.Name, "Test") {
				f.pkg.calledByName[n.Sel.Name] = true
			}
		}
		for _, fw := range frameworks {
			if fw.note != nil {
				fw.note(f, d, n)
			}
		}
		d.makes = append(d.makes, f.impliedBy(n, stack)...)
		if of := f.madeBy(n); of != (ref{}) {
			d.makes = append(d.makes, f.follow(of, n, stack))
		}
		return true
	})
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
		if typed.NameOf(n.Fun) == "new" && len(n.Args) == 1 {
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
	return f.pkg.decls[r] != nil || r.scope != f.scope && f.pkg.inTree[r.scope]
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
	if variable == nil || typed.NameOf(variable) == "_" {
		return m
	}
	object := f.code.Object(variable)
	m.stored = !typed.IsLocal(object) || len(stack) == 0
	if m.stored {
		return m
	}
	for _, place := range f.occurrencesIn(stack[0])[object] {
		other := f.use(&m, place[len(place)-1], place[:len(place)-1])
		m.stored = m.stored || other != nil && typed.NameOf(other) != "_" && f.code.Object(other) != object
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
			_, name, call := typed.MethodCall(stack[max(0, i-1)])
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
			if id, ok := n.(*ast.Ident); ok && typed.IsLocal(f.code.Object(id)) {
				found[f.code.Object(id)] = append(found[f.code.Object(id)], append(slices.Clone(stack[max(0, len(stack)-2):]), n))
			}
			return true
		})
		f.pkg.occurrences = found
	}
	return f.pkg.occurrences
}
