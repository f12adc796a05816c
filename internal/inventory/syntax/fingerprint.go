package syntax

import (
	"encoding/hex"
	"go/ast"
	"go/token"
	"reflect"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// Fingerprint digests a function's signature and body, and an example's
// expected output. It leaves out the name, so that a rename can be recognised,
// and everything that formatting or comments can change. Locks hold it: a
// change to what it covers is a change of their format.
func Fingerprint(fn *ast.FuncDecl, output string) string {
	shape := append(make([]byte, 0, 2*(fn.End()-fn.Pos())), output...)
	// Brackets around each node's children make the tree's own parentheses needless.
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case nil:
			shape = append(shape, ')')
			return false
		case *ast.CommentGroup, *ast.EmptyStmt:
			return false
		case *ast.FieldList:
			if len(n.List) == 0 {
				return false
			}
		case *ast.ParenExpr:
			ast.Inspect(n.X, visit)
			return false
		}
		shape = append(append(append(append(shape, 0), reflect.TypeOf(n).Elem().Name()...), '('), detail(n)...)
		return true
	}
	ast.Inspect(fn.Type, visit)
	if fn.Body != nil {
		ast.Inspect(fn.Body, visit)
	}
	sum := xxh3.Hash128(shape).Bytes()
	return hex.EncodeToString(sum[:])
}

// detail is what a node says besides its children, or which of them it has.
func detail(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Ident:
		return n.Name
	case *ast.BasicLit:
		if n.Kind != token.STRING && n.Kind != token.CHAR {
			return strings.ToLower(n.Value) // gofmt changes the case of 0X and 1E3.
		}
		return n.Value
	case *ast.BinaryExpr:
		return n.Op.String()
	case *ast.UnaryExpr:
		return n.Op.String()
	case *ast.AssignStmt:
		return n.Tok.String() + strconv.Itoa(len(n.Lhs))
	case *ast.IncDecStmt:
		return n.Tok.String()
	case *ast.BranchStmt:
		return n.Tok.String()
	case *ast.GenDecl:
		return n.Tok.String()
	case *ast.RangeStmt:
		return n.Tok.String()
	case *ast.ChanType:
		return strconv.Itoa(int(n.Dir))
	case *ast.CallExpr:
		return present(n.Ellipsis.IsValid())
	case *ast.TypeSpec:
		return present(n.Assign.IsValid())
	case *ast.ValueSpec:
		return strconv.Itoa(len(n.Names)) + present(n.Type != nil)
	case *ast.CompositeLit:
		return present(n.Type != nil)
	case *ast.FuncType:
		return present(n.Params.NumFields() > 0)
	case *ast.SliceExpr:
		return present(n.Low != nil) + present(n.High != nil)
	case *ast.ForStmt:
		return present(n.Init != nil) + present(n.Post != nil)
	case *ast.CommClause:
		return present(n.Comm != nil)
	}
	return ""
}

func present(is bool) string {
	if is {
		return "+"
	}
	return "-"
}
