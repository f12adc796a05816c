package syntax

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// stubImporter stands an empty package in for every import, so nothing is loaded or compiled.
type stubImporter struct{}

// Import returns an error too, which makes go/types accept any name in it without a complaint.
func (stubImporter) Import(importPath string) (*types.Package, error) {
	return types.NewPackage(importPath, PackageName(importPath)), errors.ErrUnsupported
}

// A Package is the parsed files of one folder, with their names resolved.
type Package struct {
	Fset  *token.FileSet
	Info  *types.Info
	Files []*File
	// Declarations holds each top-level declaration but the methods, once for every platform that has it.
	Declarations map[Ref][]ast.Node
	importPath   string
	// definitions holds the expression that a constant, variable or type is declared with. It is nil for one that differs by platform.
	definitions map[types.Object]ast.Expr
	// named counts the identifiers by what they stand for, and unresolved the others by name.
	named      map[types.Object]int
	unresolved map[string]int
}

// A File is one file of a Package.
type File struct {
	Syntax  *ast.File
	Package *Package
	// Scope is the scope of its declarations, as in a Ref, and External says that it is an external test package's.
	Scope    string
	External bool
	// Imports holds the import paths.
	Imports    []string
	dotImports []string
}

// NewPackage returns a package with no files. Add them with Parse, and then call Resolve.
func NewPackage(importPath string) *Package {
	return &Package{
		Declarations: map[Ref][]ast.Node{}, importPath: importPath,
		Fset: token.NewFileSet(), definitions: map[types.Object]ast.Expr{}, named: map[types.Object]int{}, unresolved: map[string]int{},
		Info: &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}},
	}
}

// Parse adds a file. Along with a syntax error it returns as much of the file as could be read.
func (p *Package) Parse(name string, data []byte) (*File, error) {
	parsed, err := Parse(p.Fset, name, data)
	f := &File{Syntax: parsed, Package: p, Scope: p.importPath, External: strings.HasSuffix(parsed.Name.Name, "_test")}
	if f.External {
		f.Scope += "_test"
	}
	f.noteDeclarations()
	for _, imported := range Imports(parsed) {
		f.Imports = append(f.Imports, imported.Path)
		if imported.Name == "." {
			f.dotImports = append(f.dotImports, imported.Path)
		}
	}
	p.Files = append(p.Files, f)
	return f, err
}

// Resolve fills Info, for the package and for its external tests. The files of all platforms are checked
// together and errors are ignored: a tree that does not compile must still be read.
func (p *Package) Resolve() {
	byPackage := map[bool][]*ast.File{}
	for _, f := range p.Files {
		syntax := *f.Syntax
		syntax.Name = ast.NewIdent("p")
		syntax.GoVersion = "" // go/types passes over a file with another package clause.
		byPackage[f.External] = append(byPackage[f.External], &syntax)
	}
	config := types.Config{Importer: stubImporter{}, FakeImportC: true, DisableUnusedImportCheck: true, Error: func(error) {}}
	for _, files := range byPackage {
		restore := hideConstants(files)
		checked, _ := config.Check("p", p.Fset, files, p.Info)
		restore()
		for _, file := range files {
			ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
				if id, ok := n.(*ast.Ident); ok {
					p.count(id, stack)
				}
				p.noteDefinitions(n, checked.Scope(), len(stack) == 2) // Only the file and a group surround a top-level spec.
				return true
			})
		}
	}
}

// hideConstants keeps go/types from working out the values of constants: forty constants that each double a string fill any memory.
func hideConstants(files []*ast.File) (restore func()) {
	hidden := map[*ast.Expr]ast.Expr{}
	for _, file := range files {
		for n := range ast.Preorder(file) {
			if group, ok := n.(*ast.GenDecl); ok && group.Tok == token.CONST {
				for _, spec := range group.Specs {
					values := spec.(*ast.ValueSpec).Values
					for i, value := range values {
						hidden[&values[i]] = value
						values[i] = &ast.BadExpr{From: value.Pos(), To: value.End()}
					}
				}
			}
		}
	}
	return func() {
		for place, value := range hidden {
			*place = value
		}
	}
}

func (p *Package) count(id *ast.Ident, stack []ast.Node) {
	if p.Info.ObjectOf(id) == nil {
		p.resolveSkipped(id, stack)
	}
	if o := p.Info.ObjectOf(id); o != nil {
		p.named[o]++
	} else {
		p.unresolved[id.Name]++
	}
}

// resolveSkipped looks up a name that go/types passed over because a stub left it without a type, as the x of "for x = range os.Args".
func (p *Package) resolveSkipped(id *ast.Ident, stack []ast.Node) {
	for _, outer := range slices.Backward(stack) {
		switch node := outer.(type) {
		case *ast.SelectorExpr:
			if node.Sel == id {
				return
			}
		case *ast.FuncDecl:
			outer = node.Type
		case *ast.FuncLit:
			outer = node.Type
		}
		if scope := p.Info.Scopes[outer]; scope != nil {
			_, p.Info.Uses[id] = scope.LookupParent(id.Name, id.Pos())
			return
		}
	}
}

// Object returns what an identifier stands for. It is nil for any other expression, and for a name from a file that was not parsed.
func (f *File) Object(expr ast.Expr) types.Object {
	id, _ := expr.(*ast.Ident)
	if used := f.Package.Info.Uses[id]; used != nil {
		return used
	}
	return f.Package.Info.Defs[id]
}

// IsLocal reports whether an object is an import, or a name that a function declares.
func IsLocal(o types.Object) bool {
	if o == nil || o.Pkg() == nil {
		return false
	}
	return o.Parent() != nil && o.Parent() != o.Pkg().Scope()
}

// ImportPath returns the path of the package that an identifier names, or "".
func (f *File) ImportPath(expr ast.Expr) string {
	if name, ok := f.Object(expr).(*types.PkgName); ok {
		return name.Imported().Path()
	}
	return ""
}

// From returns the name that an expression takes from an imported package, or "".
func (f *File) From(importPath string, expr ast.Expr) string {
	if selector, ok := expr.(*ast.SelectorExpr); ok && f.ImportPath(selector.X) == importPath {
		return selector.Sel.Name
	}
	if slices.Contains(f.dotImports, importPath) && f.Object(expr) == nil {
		return NameOf(expr)
	}
	return ""
}

// ImportsNamed reports whether the file imports a package whose path ends in this element.
func (f *File) ImportsNamed(name string) bool {
	return slices.ContainsFunc(f.Imports, func(importPath string) bool { return strings.HasSuffix("/"+importPath, "/"+name) })
}

// Line returns the line of a position. It disregards //line directives: a finding must point into the real file.
func (f *File) Line(pos token.Pos) int { return f.Package.Fset.PositionFor(pos, false).Line }
