package weakening

import (
	"go/ast"
	"go/token"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// An env holds the variables of a block.
type env struct {
	outer *env
	vars  map[string]*value
	file  *file
	// changing holds the names of the variables that the function assigns to, and those of the fields as ".name".
	changing map[string]bool
}

func (e *env) inner() *env { return &env{outer: e, file: e.file, changing: e.changing} }

func (e *env) scopeOf(name string) *env {
	for e != nil && e.vars[name] == nil {
		e = e.outer
	}
	return e
}

func (e *env) define(name string, v *value) {
	if e.changing[name] && v.isConstant() {
		v = v.changeable()
	}
	if e.vars == nil {
		e.vars = map[string]*value{}
	}
	e.vars[name] = v
}

// importOf returns the import path that an expression names, or "".
func (e *env) importOf(x ast.Expr) string {
	if e.scopeOf(syntax.NameOf(x)) != nil {
		return ""
	}
	return e.file.imports[syntax.NameOf(x)]
}

// topEnv returns the outermost block of a declaration.
func topEnv(d decl) *env {
	e := &env{file: d.file, changing: map[string]bool{}}
	note := func(x ast.Expr) {
		if field, ok := x.(*ast.SelectorExpr); ok {
			e.changing["."+field.Sel.Name] = true
		}
		e.changing[syntax.NameOf(syntax.Bare(x))] = true
	}
	for n := range ast.Preorder(d.node) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, x := range n.Lhs {
				if n.Tok != token.DEFINE {
					note(x)
				}
			}
		case *ast.IncDecStmt:
			note(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				note(n.X)
			}
		}
	}
	return e
}

func (w *walker) lookUp(name string, e *env) *value {
	if holder := e.scopeOf(name); holder != nil {
		return holder.vars[name]
	}
	if name == "true" || name == "false" {
		return boolean(name == "true")
	}
	return w.global(name, e.file.folder.find(name, e.file))
}

// imported evaluates a name from another package. A constant of the code under test stays unknown.
func (w *walker) imported(importPath, name string, e *env) *value {
	dir := w.source.Folder(importPath)
	if dir == "" {
		return &value{text: name, outside: true, fromEnvironment: environmentNames.MatchString(importPath + "." + name)}
	}
	d := w.folder(dir).find(name, e.file)
	if syntax.Is[ast.Expr](d.node) && !d.file.forTests {
		return opaque(name)
	}
	return w.global(name, d)
}

// global evaluates a top-level declaration, once for each test. A variable of the code under test stays unknown.
func (w *walker) global(name string, d decl) *value {
	if d.node == nil {
		return opaque(name)
	}
	if w.globals[d.node] == nil {
		w.globals[d.node] = opaque(name) // This ends a cycle.
		switch n := d.node.(type) {
		case *ast.FuncDecl:
			w.globals[n].fn = &function{at: site{d.file, n}, typ: n.Type, body: n.Body}
		case ast.Expr:
			if !d.variable {
				w.globals[n] = w.eval(n, topEnv(d))
			} else if d.file.forTests {
				w.globals[n] = w.eval(n, topEnv(d)).changeable()
			}
		}
	}
	return w.globals[d.node]
}
