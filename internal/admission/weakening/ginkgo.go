package weakening

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// ginkgo knows Ginkgo's functions by their names alone. Discovery has already made sure that a spec stands at the line.
func ginkgo() syntax.SpecDSL { return syntax.LastName }

func isSpecOrEntry(node syntax.SpecNode) bool {
	return node.Kind == syntax.Spec || node.Kind == syntax.Entry
}

// spec returns the Ginkgo spec at a line as one function: the variables and hooks of its containers, around its own body.
func (f *file) spec(lines *token.File, line int, name string) (found decl) {
	lineOf := func(pos token.Pos) int { return lines.PositionFor(pos, false).Line }
	ginkgo().Walk(f.syntax, func(node syntax.SpecNode, stack []ast.Node) bool {
		call := node.Call
		if !isSpecOrEntry(node) || len(call.Args) == 0 {
			return lineOf(call.Pos()) <= line && line <= lineOf(call.End())
		}
		if lineOf(call.Pos()) != line {
			return false
		}

		// Of several specs on one line, the text decides.
		text, _ := call.Args[0].(*ast.BasicLit)
		named := text != nil && strings.HasSuffix(name, strings.Trim(text.Value, "\"`"))
		if found.node == nil || named {
			found = decl{file: f, node: syntax.SpecFunc(call, specBody(node, stack))}
		}
		return false
	})
	return found
}

// specBody returns the statements that run for a spec, given the syntax that encloses it.
func specBody(spec syntax.SpecNode, stack []ast.Node) []ast.Stmt {
	var variables, before, after []ast.Stmt
	for _, n := range stack {
		block, ok := n.(*ast.BlockStmt)
		if !ok {
			continue
		}
		for _, stmt := range block.List {
			switch s := stmt.(type) {
			case *ast.DeclStmt, *ast.AssignStmt:
				variables = append(variables, s)
			case *ast.ExprStmt:
				switch hook := ginkgo().Node(s.X); hook.Kind {
				case syntax.Setup:
					before = append(before, callOfBody(hook.Call, nil)...)
				case syntax.Teardown:
					after = append(after, callOfBody(hook.Call, nil)...)
				}
			}
		}
	}

	own := callOfBody(spec.Call, nil)
	if table, ok := stack[len(stack)-1].(*ast.CallExpr); ok && spec.Kind == syntax.Entry {
		args := slices.DeleteFunc(slices.Clone(spec.Call.Args[1:]), ginkgo().IsDecorator)
		own = callOfBody(table, args)
	}
	return slices.Concat(variables, before, own, after)
}

// callOfBody returns a statement that calls the function which a node is given, or none if it is given no function.
func callOfBody(node *ast.CallExpr, args []ast.Expr) []ast.Stmt {
	fn := functionArgument(node)
	if fn == nil {
		return nil
	}
	return []ast.Stmt{&ast.ExprStmt{X: &ast.CallExpr{Fun: fn, Args: args, Rparen: fn.End() - 1}}}
}

// functionArgument returns a node's first function literal, or else the last argument that could name or return a function.
func functionArgument(node *ast.CallExpr) ast.Expr {
	if i := slices.IndexFunc(node.Args, syntax.Is[*ast.FuncLit]); i >= 0 {
		return node.Args[i]
	}
	for _, arg := range slices.Backward(node.Args) {
		if ginkgo().IsDecorator(arg) || isSpecOrEntry(ginkgo().Node(arg)) {
			continue
		}
		if syntax.Is[*ast.Ident](arg) || syntax.Is[*ast.CallExpr](arg) {
			return arg
		}
	}
	return nil
}
