package inputs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A summary is what a package's declarations mention. It depends on no other package, so it can be kept.
type summary struct {
	// Decls is by name, and holds no methods. Under "init" stands all that runs as the package is initialised.
	Decls map[string]*decl
	Cgo   bool
	Fixed bool
}

// A symbol is a package-level name.
type symbol struct{ Package, Name string }

func (s symbol) String() string { return s.Package + "." + s.Name }

type decl struct {
	Mentions []symbol
	// Selects holds the names after its dots, any of which may be a method's.
	Selects []string
	Uses    []use
	// Methods are those of a type, and Value is that of a constant string.
	Methods map[string]*decl
	Value   text
	InTests bool
	// Forwards says that it reads the variable that its first parameter names. Asks holds its mentions of what may do so.
	Forwards bool
	Asks     []use
}

// A use is a mention of a function that reads, with its first argument if that is made of constants.
type use struct {
	Of  symbol
	Arg text
}

// A text is the pieces of a string. It is empty if the string is not known.
type text []piece

// A piece is a literal, or else the name of a constant.
type piece struct {
	Literal  string
	Constant symbol
}

func summarise(source Source) (*summary, error) {
	s := &summary{Decls: map[string]*decl{}, Fixed: source.Fixed}
	fset := token.NewFileSet()
	declared := map[string]bool{}
	files := make([]*ast.File, len(source.Files))
	for i, name := range source.Files {
		file, err := parser.ParseFile(fset, name, nil, 0)
		if err != nil {
			return nil, err
		}
		files[i] = file
		for name := range file.Scope.Objects { // Telling local names from others needs no types.
			declared[name] = true
		}
	}
	for i, file := range files {
		f := newFileScan(s, source.Path, file, declared)
		f.inTests = strings.HasSuffix(source.Files[i], "_test.go")
		for _, d := range file.Decls {
			f.declare(d)
		}
	}
	for _, d := range s.Decls {
		d.compact()
	}
	return s, nil
}

func (d *decl) compact() {
	seen := map[symbol]bool{}
	d.Mentions = slices.DeleteFunc(d.Mentions, func(s symbol) (again bool) {
		again = seen[s]
		seen[s] = true
		return again
	})
	slices.Sort(d.Selects)
	d.Selects = slices.Compact(d.Selects)
	for _, method := range d.Methods {
		method.compact()
	}
}

// A fileScan adds one file to a summary.
type fileScan struct {
	*summary
	path     string
	file     *ast.File
	declared map[string]bool
	inTests  bool
	// imports is by name. Under "" stand those whose name is not the end of their path.
	imports map[string][]string
}

func newFileScan(s *summary, importPath string, file *ast.File, declared map[string]bool) *fileScan {
	f := &fileScan{summary: s, path: importPath, file: file, declared: declared, imports: map[string][]string{}}
	free := map[string]bool{}
	for _, id := range file.Unresolved {
		free[id.Name] = !declared[id.Name]
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // The parser has accepted it.
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		} else if !free[name] {
			name = ""
		}
		f.imports[name] = append(f.imports[name], imported)
		s.Cgo = s.Cgo || imported == "C"
	}
	return f
}

func (f *fileScan) named(name string) *decl {
	if f.Decls[name] == nil {
		f.Decls[name] = &decl{}
	}
	f.Decls[name].InTests = f.Decls[name].InTests || f.inTests
	return f.Decls[name]
}

func (f *fileScan) declare(node ast.Decl) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		d := f.function(node)
		f.scan(d, node.Type, nil)
		if node.Body != nil && node.Recv == nil && node.Name.Name == "init" {
			f.declareInit(node.Body)
		} else if node.Body != nil {
			f.scan(d, node.Body, forwarded(node))
		}
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				f.scan(f.named(spec.Name.Name), spec, nil)
			case *ast.ValueSpec:
				f.declareValues(spec, node.Tok == token.CONST)
			}
		}
	}
}

func (f *fileScan) function(fn *ast.FuncDecl) *decl {
	if fn.Recv == nil {
		return f.named(fn.Name.Name)
	}
	receiver := "_"
	for _, field := range fn.Recv.List {
		for node := range ast.Preorder(field.Type) {
			if id, ok := node.(*ast.Ident); ok {
				receiver = id.Name
				break
			}
		}
	}
	owner := f.named(receiver)
	if owner.Methods == nil {
		owner.Methods = map[string]*decl{}
	}
	owner.Methods[fn.Name.Name] = &decl{}
	return owner.Methods[fn.Name.Name]
}

// declareValues gives init the calls of an initialiser. The functions that it merely holds run only where the variable is mentioned.
func (f *fileScan) declareValues(spec *ast.ValueSpec, constant bool) {
	for i, name := range spec.Names {
		d := f.named(name.Name)
		f.scan(d, spec, nil)
		if constant && i < len(spec.Values) {
			d.Value = f.text(spec.Values[i])
		}
	}
	f.initCalls(spec)
}

// declareInit takes what init stores in a variable of the package for part of that variable's initialiser.
func (f *fileScan) declareInit(body *ast.BlockStmt) {
	for _, statement := range body.List {
		if assign, ok := statement.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
			target := assign.Lhs[0]
			if element, ok := target.(*ast.IndexExpr); ok {
				target = element.X
			}
			if id, ok := target.(*ast.Ident); ok && !f.local(id) && f.declared[id.Name] {
				f.scan(f.named(id.Name), assign, nil)
				f.initCalls(assign)
				continue
			}
		}
		f.scan(f.named("init"), statement, nil)
	}
}

func (f *fileScan) initCalls(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && !slices.ContainsFunc(f.resolve(call.Fun), defersCall) && !isTypedNil(call) {
			f.scan(f.named("init"), call, nil)
			return false
		}
		_, isFunc := node.(*ast.FuncLit)
		return !isFunc
	})
}

// isTypedNil matches (*T)(nil).
func isTypedNil(call *ast.CallExpr) bool {
	_, pointer := ast.Unparen(call.Fun).(*ast.StarExpr)
	return pointer && len(call.Args) == 1 && types.ExprString(call.Args[0]) == "nil"
}

func defersCall(s symbol) bool { return s.Package == "sync" && strings.HasPrefix(s.Name, "Once") }
