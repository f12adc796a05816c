package weakening

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var (
	specNode   = regexp.MustCompile(`^[FPX]?(It|Specify|Entry)$`)
	setupNode  = regexp.MustCompile(`^(Just)?Before(Each|All)$`)
	finishNode = regexp.MustCompile(`^(Just)?After(Each|All)$`)
)

// spec returns the Ginkgo spec at a line as one function: the variables and hooks of its containers, around its own body.
func (f *file) spec(lines *token.File, line int, name string) (found decl) {
	start := lines.LineStart(min(line, lines.LineCount()))
	ast.PreorderStack(f.syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if n.End() < start {
			return false
		} else if !ok || !specNode.MatchString(syntax.LastName(call.Fun)) || len(call.Args) == 0 {
			return true
		}
		// Of several on one line, the text decides.
		text, _ := call.Args[0].(*ast.BasicLit)
		named := text != nil && strings.HasSuffix(name, strings.Trim(text.Value, "\"`"))
		if (found.node == nil || named) && lines.PositionFor(call.Pos(), false).Line == line {
			found = decl{file: f, node: &ast.FuncDecl{
				Name: ast.NewIdent("spec"), Type: &ast.FuncType{Func: call.Pos(), Params: &ast.FieldList{}},
				Body: &ast.BlockStmt{Lbrace: call.Lparen, List: specBody(call, stack), Rbrace: call.Rparen},
			}}
		}
		return false
	})
	return found
}

func specBody(spec *ast.CallExpr, stack []ast.Node) []ast.Stmt {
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
				if hook, ok := s.X.(*ast.CallExpr); ok && setupNode.MatchString(syntax.LastName(hook.Fun)) {
					before = append(before, callOfBody(hook, nil)...)
				} else if ok && finishNode.MatchString(syntax.LastName(hook.Fun)) {
					after = append(after, callOfBody(hook, nil)...)
				}
			}
		}
	}
	own := callOfBody(spec, nil)
	if table, ok := stack[len(stack)-1].(*ast.CallExpr); ok && strings.HasSuffix(syntax.LastName(spec.Fun), "Entry") {
		own = callOfBody(table, slices.DeleteFunc(slices.Clone(spec.Args[1:]), isDecorator))
	}
	return slices.Concat(variables, before, own, after)
}

var decorator = regexp.MustCompile(`^(Label|Offset|Serial|Focus|Pending|FlakeAttempts|MustPassRepeatedly|(Node|Spec)Timeout|GracePeriod)$`)

func isDecorator(arg ast.Expr) bool {
	if call, ok := arg.(*ast.CallExpr); ok {
		arg = call.Fun
	}
	return decorator.MatchString(syntax.LastName(arg))
}

// callOfBody returns a call of the function that a node is given.
func callOfBody(node *ast.CallExpr, args []ast.Expr) []ast.Stmt {
	i := slices.IndexFunc(node.Args, syntax.Is[*ast.FuncLit])
	for j, arg := range slices.Backward(node.Args) {
		call, _ := arg.(*ast.CallExpr)
		if i < 0 && !isDecorator(arg) && (syntax.NameOf(arg) != "" || call != nil && !specNode.MatchString(syntax.LastName(call.Fun))) {
			i = j
		}
	}
	if i < 0 {
		return nil
	}
	return []ast.Stmt{&ast.ExprStmt{X: &ast.CallExpr{Fun: node.Args[i], Args: args, Rparen: node.Args[i].End() - 1}}}
}
