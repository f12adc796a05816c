package discover

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

type ref = syntax.Ref

// A decl is what is left of a function, variable or type once its syntax is dropped. A type's decl
// covers its methods too. Declarations of one name in files for different platforms share one decl.
type decl struct {
	ref
	dir string
	// uses holds the declarations that it mentions.
	uses   []ref
	traits []trait
	// features is nil in a package that does not import godog.
	features *featureHints
	// indirect holds those of its mentions that are no plain calls.
	indirect []indirectUse
	// makes holds the types of which it makes a value.
	makes []construction
	// result is the type of a function's first result.
	result ref
	// unused says that nothing in its package mentions it.
	unused bool
	isFunc bool
	isType bool

	// Of a type: where a test file declares it, what it embeds, and its Test methods.
	at      position
	embeds  []ref
	methods []method
	// nearMisses holds its methods whose names are nearly those of tests or hooks.
	nearMisses []method
	// variants holds each of its declarations in test files.
	variants []variant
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

// A method is one whose name starts with Test, or nearly does.
type method struct {
	name string
	at   position
	// takesT says that its signature is func(*testing.T), and bare that it is func().
	takesT, bare bool
	// takenBy names the framework whose own signature it has, if any.
	takenBy string
	// conditional says that some builds leave its file out.
	conditional bool
	// test holds what the body says, and warnings what is wrong with it if it is a test.
	test     draft
	warnings []finding.Finding
}

// A graph holds the declarations of the whole tree.
type graph map[ref]*decl

// closure returns some declarations and all that they mention, however indirectly.
func (g graph) closure(start ...*decl) []*decl {
	all := slices.Clone(start)
	seen := map[*decl]bool{}
	for _, d := range start {
		seen[d] = true
	}
	for i := 0; i < len(all); i++ {
		for _, used := range all[i].uses {
			if d := g[used]; d != nil && !seen[d] {
				seen[d] = true
				all = append(all, d)
			}
		}
	}
	return all
}

func mentions(code []*decl, name ref) bool {
	return slices.ContainsFunc(code, func(d *decl) bool { return d.mentions(name) })
}

// mains returns the TestMain of the package and that of its external tests, as far as they exist.
func (r *sourcePackage) mains() (found []*decl) {
	for _, scope := range []string{r.ImportPath, r.ImportPath + "_test"} {
		if d := r.decls[ref{Scope: scope, Name: "TestMain"}]; d != nil {
			found = append(found, d)
		}
	}
	return found
}

// isDead reports whether nothing can call a declaration.
func (d *decl) isDead() bool { return d.unused && !ast.IsExported(d.Name) && d.Name != "init" }

func (a position) compare(b position) int {
	return cmp.Or(cmp.Compare(a.file.Path, b.file.Path), a.line-b.line)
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

// refOf is RefOf, which also knows the names that a dot import takes from testify.
func (f *sourceFile) refOf(expr ast.Expr) ref {
	r := f.code.RefOf(expr)
	if r.Scope == f.scope && f.code.From(testifySuite, syntax.Bare(expr)) != "" {
		r.Scope = testifySuite
	}
	return r
}

// own names a declaration of the file's package.
func (f *sourceFile) own(name string) ref { return ref{Scope: f.scope, Name: name} }

// buildGraph notes who mentions whom. Everything is declared first, so that order does not matter.
func (r *sourcePackage) buildGraph() {
	for key := range r.typed.Declarations {
		r.decls[key] = &decl{ref: key, dir: r.Dir}
	}
	for _, f := range r.files {
		f.code.EachDeclaration(func(name string, node ast.Node) { f.describe(r.decls[f.own(name)], node) })
	}

	for key, d := range r.decls {
		d.unused = r.mentioned[key] == 1 // The declaration itself is one mention.
		slices.SortFunc(d.uses, func(a, b ref) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Scope, b.Scope)) })
		d.uses = slices.Clone(slices.Compact(d.uses))
	}
}

// describe records in d what one declaration mentions and makes, and lets each framework add its own notes.
func (f *sourceFile) describe(d *decl, node ast.Node) {
	f.pkg.occurrences = nil
	switch node := node.(type) {
	case *ast.TypeSpec:
		f.describeType(d, node)
	case *ast.FuncDecl:
		d.isFunc = d.isFunc || node.Recv == nil
		if node.Recv == nil && node.Type.Results.NumFields() > 0 {
			d.result = f.refOf(node.Type.Results.List[0].Type)
		}
	}

	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		f.noteMention(d, n)
		f.noteIndirectUse(d, n, stack)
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

// noteMention records that d mentions what a node names, if it names anything.
func (f *sourceFile) noteMention(d *decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.Ident:
		if key := f.refOf(n); f.pkg.decls[key] != nil {
			d.uses = append(d.uses, key)
			f.pkg.mentioned[key]++
		}
	case *ast.SelectorExpr:
		if imported := f.refOf(n); imported != (ref{}) {
			d.uses = append(d.uses, imported)
			if imported.Scope == f.pkg.ImportPath { // An external test names the package under test.
				f.pkg.mentioned[imported]++
			}
		} else if strings.HasPrefix(n.Sel.Name, "Test") {
			f.pkg.calledByName[n.Sel.Name] = true
		}
	}
}

func (f *sourceFile) describeType(d *decl, node *ast.TypeSpec) {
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
}
