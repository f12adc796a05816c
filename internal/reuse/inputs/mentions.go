package inputs

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// resolve returns the package-level names that an identifier, qualified or not, may be.
func (f *fileScan) resolve(expr ast.Expr) (symbols []symbol) {
	var name string
	var packages []string
	switch expr := expr.(type) {
	case *ast.Ident:
		switch name = expr.Name; {
		case f.local(expr):
		case f.declared[name]:
			packages = []string{f.path}
		case expr.IsExported():
			packages = f.imports["."]
		}
	case *ast.SelectorExpr:
		if id, ok := expr.X.(*ast.Ident); ok && !f.local(id) && !f.declared[id.Name] {
			if name, packages = expr.Sel.Name, f.imports[id.Name]; packages == nil {
				packages = f.imports[""]
			}
		}
	}
	for _, p := range packages {
		symbols = append(symbols, symbol{p, name})
	}
	return symbols
}

func (f *fileScan) local(id *ast.Ident) bool {
	return id.Obj != nil && id.Obj != f.file.Scope.Lookup(id.Name)
}

// scan adds to a declaration what the code mentions. parameter is the one that it may forward, or nil.
func (f *fileScan) scan(d *decl, root ast.Node, parameter *ast.Ident) {
	m := &mentions{fileScan: f, decl: d, parameter: parameter, args: map[ast.Expr][]ast.Expr{}, forChild: childEnvironments(root)}
	ast.Inspect(root, m.visit)
}

type mentions struct {
	*fileScan
	*decl
	parameter *ast.Ident
	// args is by the expression that is called.
	args     map[ast.Expr][]ast.Expr
	forChild []ast.Expr
}

func (m *mentions) visit(node ast.Node) bool {
	if call, ok := node.(*ast.CallExpr); ok {
		m.args[call.Fun] = call.Args
	}
	expr, _ := node.(ast.Expr)
	symbols := m.resolve(expr)
	for _, s := range symbols {
		m.mention(s, expr)
	}
	selector, ok := node.(*ast.SelectorExpr)
	if ok && len(symbols) == 0 {
		m.Selects = append(m.Selects, selector.Sel.Name)
		m.ask(symbol{Name: selector.Sel.Name}, expr)
		ast.Inspect(selector.X, m.visit)
	}
	return !ok
}

func (m *mentions) mention(s symbol, expr ast.Expr) {
	args := m.args[expr]
	switch r := readOf(s); {
	case r.kind == none:
		m.Mentions = append(m.Mentions, s)
		m.ask(s, expr)
	case r.kind == everyVariable && slices.Contains(m.forChild, expr): // That matters only if the child starts.
	case r.kind == aFile && len(args) > 1 && strings.Contains(types.ExprString(args[1]), ".O_WRONLY"):
	case r == read{kind: aVariable} && len(args) == 1 && sameObject(args[0], m.parameter):
		m.Forwards = true
	default:
		m.Uses = append(m.Uses, use{s, m.firstArg(expr)})
	}
}

func (m *mentions) ask(s symbol, expr ast.Expr) {
	if mayForward(s.Name) {
		m.Asks = append(m.Asks, use{s, m.firstArg(expr)})
	}
}

func (m *mentions) firstArg(callee ast.Expr) text {
	if args := m.args[callee]; len(args) > 0 {
		return m.text(args[0])
	}
	return nil
}

// mayForward goes by the name, so that a summary need not hold the arguments of every call.
func mayForward(name string) bool {
	return strings.Contains(name, "env") || strings.Contains(name, "Env")
}

// forwarded returns the first parameter of a function such as boolFromEnv, unless the function may change it.
func forwarded(fn *ast.FuncDecl) *ast.Ident {
	if !mayForward(fn.Name.Name) || len(fn.Type.Params.List) == 0 || len(fn.Type.Params.List[0].Names) == 0 {
		return nil
	}
	parameter := fn.Type.Params.List[0].Names[0]
	for node := range ast.Preorder(fn.Body) {
		var changed []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			changed = node.Lhs
		case *ast.RangeStmt:
			changed = []ast.Expr{node.Key, node.Value}
		case *ast.UnaryExpr:
			changed = []ast.Expr{node.X}
		}
		if slices.ContainsFunc(changed, func(e ast.Expr) bool { return sameObject(e, parameter) }) {
			return nil
		}
	}
	return parameter
}

func sameObject(expr ast.Expr, other *ast.Ident) bool {
	id, ok := expr.(*ast.Ident)
	return ok && other != nil && id.Obj != nil && id.Obj == other.Obj
}

// childEnvironments returns each f of cmd.Env = f(), also where the value passes through append or a local variable.
func childEnvironments(root ast.Node) (callees []ast.Expr) {
	for node := range ast.Preorder(root) {
		assign, ok := node.(*ast.AssignStmt)
		if !ok {
			continue
		}
		field, ok := assign.Lhs[0].(*ast.SelectorExpr)
		if ok && field.Sel.Name == "Env" && strings.Contains(strings.ToLower(types.ExprString(field.X)), "cmd") {
			callees = append(callees, origin(assign.Rhs[0]))
		}
	}
	return callees
}

func origin(value ast.Expr) ast.Expr {
	switch value := value.(type) {
	case *ast.CallExpr:
		if types.ExprString(value.Fun) == "append" && len(value.Args) > 0 {
			return origin(value.Args[0])
		}
		return value.Fun
	case *ast.Ident:
		if value.Obj != nil {
			if defined, ok := value.Obj.Decl.(*ast.AssignStmt); ok && defined.End() <= value.Pos() {
				return origin(defined.Rhs[0])
			}
		}
	}
	return nil
}

// text takes apart a string that is made of literals and constants, by + and Join.
func (f *fileScan) text(expr ast.Expr) text {
	switch expr := expr.(type) {
	case *ast.BasicLit:
		if value, err := strconv.Unquote(expr.Value); err == nil && expr.Kind == token.STRING {
			return text{{Literal: value}}
		}
	case *ast.BinaryExpr:
		return f.joined("", expr.X, expr.Y)
	case *ast.CallExpr:
		if callee := f.resolve(expr.Fun); slices.Equal(callee, []symbol{{"path/filepath", "Join"}}) {
			return f.joined("/", expr.Args...)
		}
	default:
		if symbols := f.resolve(expr); len(symbols) == 1 {
			return text{{Constant: symbols[0]}}
		}
	}
	return nil
}

func (f *fileScan) joined(separator string, exprs ...ast.Expr) (all text) {
	for i, expr := range exprs {
		part := f.text(expr)
		if part == nil {
			return nil
		}
		if i > 0 {
			all = append(all, piece{Literal: separator})
		}
		all = append(all, part...)
	}
	return all
}
