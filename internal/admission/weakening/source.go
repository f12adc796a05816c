package weakening

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Source is one side of a comparison. Paths have forward slashes and are relative to the root, which is ".".
type Source interface {
	// Below lists the paths of the files under a folder, at any depth.
	Below(dir string) []string
	Read(name string) ([]byte, error)
	// Folder returns the folder of an import path, or "" if the package is not the repository's own.
	Folder(importPath string) string
}

// A Ref names a test: "TestTotal", or "Suite.TestTotal" for a method of the type Suite. The zero Ref is no test.
type Ref struct {
	File, Name string
	// SpecLine is the line of a Ginkgo spec, and 0 for a function.
	SpecLine int
	// BuiltWhen is the test's build constraint, or "".
	BuiltWhen string
}

// A reader parses the folders of one side as they are needed.
type reader struct {
	source  Source
	fset    *token.FileSet
	folders map[string]*folder
}

// A folder holds the top-level declarations of a package and of its tests. A method stands under "Type.Name" and under ".Name".
type folder struct {
	files map[string]*file
	decls map[string][]decl
}

type file struct {
	path    string
	data    []byte
	syntax  *ast.File
	err     error
	folder  *folder
	imports map[string]string
	// forTests is true of a test file, and of a file that imports a testing library.
	forTests bool
}

// A decl is a function, a type, or the expression of a constant or variable.
type decl struct {
	file     *file
	node     ast.Node
	variable bool
}

func newReader(source Source) *reader {
	return &reader{source: source, fset: token.NewFileSet(), folders: map[string]*folder{}}
}

func (r *reader) folder(dir string) *folder {
	if r.folders[dir] == nil {
		r.folders[dir] = &folder{files: map[string]*file{}, decls: map[string][]decl{}}
		for _, name := range r.source.Below(dir) {
			if path.Dir(name) == dir && path.Ext(name) == ".go" && !tree.IsHiddenName(path.Base(name)) {
				r.folders[dir].files[name] = r.parse(name, r.folders[dir])
			}
		}
	}
	return r.folders[dir]
}

func (r *reader) parse(name string, in *folder) *file {
	f := &file{path: name, folder: in, imports: map[string]string{}, forTests: strings.HasSuffix(name, "_test.go")}
	if f.data, f.err = r.source.Read(name); f.err != nil {
		return f
	}
	f.syntax, f.err = syntax.Parse(r.fset, name, f.data)
	for _, imported := range syntax.Imports(f.syntax) {
		f.imports[imported.Name] = imported.Path
		f.forTests = f.forTests || imported.Path == "testing" || assertionLibrary.MatchString(imported.Path)
	}
	for _, d := range f.syntax.Decls {
		f.declare(d)
	}
	return f
}

func (f *file) declare(n ast.Node) {
	add := func(name string, d decl) { f.folder.decls[name] = append(f.folder.decls[name], d) }
	switch n := n.(type) {
	case *ast.FuncDecl:
		if n.Recv == nil {
			add(n.Name.Name, decl{file: f, node: n})
			return
		}
		add(syntax.ReceiverType(n)+"."+n.Name.Name, decl{file: f, node: n})
		add("."+n.Name.Name, decl{file: f, node: n})
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				add(spec.Name.Name, decl{file: f, node: spec})
			case *ast.ValueSpec:
				for i, name := range spec.Names {
					if value := syntax.ValueAt(spec.Values, i, len(spec.Names)); value != nil {
						add(name.Name, decl{file: f, node: value, variable: n.Tok == token.VAR})
					}
				}
			}
		}
	}
}

// find looks a name up. Of several declarations, it prefers the one in the file that asks, and then one in that file's package.
func (in *folder) find(name string, from *file) decl {
	all := in.decls[name]
	if len(all) == 0 {
		return decl{}
	}
	own := slices.IndexFunc(all, func(d decl) bool { return d.file == from })
	if own < 0 {
		own = slices.IndexFunc(all, func(d decl) bool { return d.file.syntax.Name.Name == from.syntax.Name.Name })
	}
	return all[max(own, 0)]
}

// returnsError reports whether the test's folder declares the name, and only as functions whose last result is an error.
func (t *test) returnsError(name string) bool {
	return t.mayReturnError(name) && len(t.at.file.folder.decls[name])+len(t.at.file.folder.decls["."+name]) > 0
}

// mayReturnError is also true of a function that is declared elsewhere.
func (t *test) mayReturnError(name string) bool {
	in := t.at.file.folder
	return !slices.ContainsFunc(slices.Concat(in.decls[name], in.decls["."+name]), func(d decl) bool {
		fn, ok := d.node.(*ast.FuncDecl)
		return !ok || fn.Type.Results.NumFields() == 0 || syntax.NameOf(fn.Type.Results.List[len(fn.Type.Results.List)-1].Type) != "error"
	})
}
