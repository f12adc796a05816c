package typed

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// IsSkip reports whether a method of a T skips the test.
func IsSkip(method string) bool { return strings.HasPrefix(method, "Skip") && method != "Skipped" }

// IsFailure reports whether a method of a T fails the test.
func IsFailure(method string) bool {
	return HasAnyPrefix(method, "Fatal", "Fail") && method != "Failed" || method == "Error" || method == "Errorf"
}

// MayFail reports, without following any call, whether some code could fail the test whose T or suite is named t.
func MayFail(code ast.Node, t string) bool {
	harmless := CallsOn(code, t, "Parallel", "Helper", "Log", "Skip", "TempDir", "Context", "Cleanup", "Name", "Attr")
	return Mentions(code, t) > harmless
}

// Ends reports whether a statement fails or skips the test whenever it is reached.
func Ends(stmt ast.Stmt, t string) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	x, name, call := MethodCall(expr.X)
	if call == nil || Mentions(call, t) == 0 {
		return false
	}
	// assert.Error(t, err) is no t.Error.
	return IsSkip(name) || IsFailure(name) && (Mentions(x, t) > 0 || strings.HasPrefix(name, "Fa") || name == "Errorf")
}

// IsErrorName reports whether a variable is named as errors are.
func IsErrorName(name string) bool {
	return strings.HasPrefix(name, "err") || strings.HasSuffix(name, "Err")
}

// WantsNoError reports whether a statement checks that an error is nil, and nothing else.
func WantsNoError(stmt ast.Stmt) bool {
	switch s := stmt.(type) {
	case *ast.IfStmt:
		cond, ok := s.Cond.(*ast.BinaryExpr)
		return ok && s.Else == nil && cond.Op == token.NEQ && NameOf(cond.Y) == "nil" && IsErrorName(NameOf(cond.X))
	case *ast.ExprStmt:
		call, ok := s.X.(*ast.CallExpr)
		if !ok {
			return false
		}
		return HasAnyPrefix(LastName(call.Fun), "NoErr", "NilError") || len(call.Args) == 2 &&
			IsErrorName(NameOf(call.Args[1])) && !HasAnyPrefix(LastName(call.Fun), "Err", "Not")
	}
	return false
}

// RunCall takes x.Run(name, function) apart. The call is nil for any other node.
func RunCall(n ast.Node) (x ast.Expr, call *ast.CallExpr) {
	if x, name, call := MethodCall(n); name == "Run" && len(call.Args) == 2 {
		return x, call
	}
	return nil, nil
}

var outputComment = regexp.MustCompile(`(?i)^\s*(unordered )?output:`)

// IsOutput reports whether a comment starts as an example's expected output does.
func IsOutput(group *ast.CommentGroup) bool { return outputComment.MatchString(group.Text()) }

// OutputComment returns the comment that go compares an example's output with, or nil.
func OutputComment(file *ast.File, body *ast.BlockStmt) *ast.CommentGroup {
	if comments := CommentsIn(file, body); len(comments) > 0 && IsOutput(comments[len(comments)-1]) {
		return comments[len(comments)-1]
	}
	return nil
}
