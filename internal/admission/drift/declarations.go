package drift

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/tree"
)

// A declaration is a function, method, type, variable or constant in code for tests.
type declaration struct {
	// name is "Type.Method" for a method.
	name        string
	file        *sourceFile
	node        ast.Node
	fingerprint string
	// uses holds the declarations that it may refer to. It is nil until they are looked up.
	uses []*declaration
}

type sourceFile struct {
	dir     string
	syntax  *ast.File
	imports map[string]string
}

// declarations indexes one side's code for tests, folder by folder as it is needed.
type declarations struct {
	source weakening.Source
	fset   *token.FileSet
	files  map[string]*sourceFile
	// folders holds a method under its own name, under "Type.Method" and under its type's name.
	folders map[string]map[string][]*declaration
}

func newDeclarations(source weakening.Source) *declarations {
	return &declarations{source, token.NewFileSet(), map[string]*sourceFile{}, map[string]map[string][]*declaration{}}
}

// in returns the declarations of a folder by name. Code for tests is the test files, and the files that speak of tests.
func (all *declarations) in(dir string) map[string][]*declaration {
	if all.folders[dir] != nil {
		return all.folders[dir]
	}
	all.folders[dir] = map[string][]*declaration{}
	for _, name := range all.source.Below(dir) {
		if path.Dir(name) != dir || !tree.IsOwnGo(name) {
			continue
		}
		data, err := all.source.Read(name)
		if err != nil || !inventory.IsTestFile(name) && !weakening.SpeaksOfTests(data) {
			continue // The comparison of checks reports a test file that cannot be read.
		}
		f := &sourceFile{dir: dir, imports: map[string]string{}}
		f.syntax, _ = syntax.Parse(all.fset, name, data) // What parses is indexed.
		for _, imported := range syntax.Imports(f.syntax) {
			f.imports[imported.Name] = imported.Path
		}
		all.files[name] = f
		for _, d := range f.syntax.Decls {
			all.add(f, d)
		}
	}
	return all.folders[dir]
}

func (all *declarations) add(f *sourceFile, node ast.Decl) {
	index := func(d *declaration, names ...string) {
		for _, name := range names {
			all.folders[f.dir][name] = append(all.folders[f.dir][name], d)
		}
	}
	switch node := node.(type) {
	case *ast.FuncDecl:
		d := &declaration{name: node.Name.Name, file: f, node: node, fingerprint: syntax.Fingerprint(node, "")}
		index(d, d.name)
		if node.Recv != nil {
			receiver := syntax.ReceiverType(node)
			d.name = receiver + "." + d.name
			index(d, d.name)
			if !strings.HasPrefix(node.Name.Name, "Test") { // Other code can call it through an interface, as a suite's hooks are.
				index(d, receiver)
			}
		}
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			var names []*ast.Ident
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = spec.Names
			}
			for _, name := range only(names, func(name *ast.Ident) bool { return name.Name != "_" }) {
				alone := &ast.DeclStmt{Decl: &ast.GenDecl{Tok: node.Tok, TokPos: spec.Pos(), Specs: []ast.Spec{spec}}}
				index(&declaration{name: name.Name, file: f, node: spec, fingerprint: fingerprintOf(spec, alone)}, name.Name)
			}
		}
	}
}

// fingerprintOf digests a statement that stands for the node.
func fingerprintOf(node ast.Node, stmt ast.Stmt) string {
	body := &ast.BlockStmt{Lbrace: node.Pos(), List: []ast.Stmt{stmt}, Rbrace: node.End()}
	return syntax.Fingerprint(&ast.FuncDecl{Type: &ast.FuncType{Func: node.Pos(), Params: new(ast.FieldList)}, Body: body}, "")
}

// of returns the code of a test: its function, or a spec and the hooks around it.
func (all *declarations) of(t *inventory.Test) (found []*declaration) {
	byName := all.in(t.Dir())
	f := all.files[t.File]
	if f == nil {
		return nil
	}
	if t.Kind != inventory.KindSpec {
		found = only(byName[t.Name], func(d *declaration) bool { return d.file == f && d.name == t.Name })
		if _, method, _ := strings.Cut(t.Name, "."); len(found) == 0 {
			return slices.Clone(byName[method]) // The suite inherits it.
		}
		return found
	}

	line := func(pos token.Pos) int { return all.fset.PositionFor(pos, false).Line }
	syntax.SpecDSL(syntax.LastName).Walk(f.syntax, func(node syntax.SpecNode, _ []ast.Node) bool {
		call := node.Call
		if node.IsHook() {
			found = append(found, &declaration{name: node.Name, file: f, node: call, fingerprint: fingerprintOf(call, &ast.ExprStmt{X: call})})
		} else if line(call.Pos()) == t.Line {
			found = append(found, &declaration{name: t.Name, file: f, node: call})
		}
		return line(call.Pos()) <= t.Line && t.Line <= line(call.End())
	})
	return found
}

// usedBy returns the declarations whose names stand in d. A local name or a field can add one that is not really used.
func (all *declarations) usedBy(d *declaration) []*declaration {
	if d.uses != nil {
		return d.uses
	}
	d.uses = []*declaration{}
	dirs := []string{d.file.dir}
	for name, importPath := range d.file.imports {
		if dir := all.source.Folder(importPath); dir != "" && (name == "." || syntax.Mentions(d.node, name) > 0) {
			dirs = append(dirs, dir)
		}
	}
	seen := map[string]bool{}
	for n := range ast.Preorder(d.node) {
		if id, ok := n.(*ast.Ident); ok && !seen[id.Name] {
			seen[id.Name] = true
			for _, dir := range dirs {
				d.uses = append(d.uses, all.in(dir)[id.Name]...)
			}
		}
	}
	return d.uses
}
