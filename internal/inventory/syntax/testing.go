package syntax

import (
	"go/ast"
	"regexp"
	"strings"
)

// IsErrorName reports whether a variable is named as errors are.
func IsErrorName(name string) bool {
	return strings.HasPrefix(name, "err") || strings.HasSuffix(name, "Err")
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

// ConveyPath is the import path of GoConvey.
const ConveyPath = "github.com/smartystreets/goconvey/convey"
