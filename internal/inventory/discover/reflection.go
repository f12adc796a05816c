package discover

import (
	"go/ast"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

const (
	listsMethods     trait = "walks over methods"
	computesSubtests trait = "starts subtests under names that it works out"
)

// A project's own runner, like grpc-go's: it walks over the methods TestX(*testing.T) and starts a subtest for each.
var _ = register(finder{
	note: noteReflection,
	suites: &suiteStyle{
		isRunner: func(code []*decl) bool { return listsMethods.in(code) && computesSubtests.in(code) },
		isTest:   func(s *suiteUse, m method, _ bool) bool { return m.takesT && !s.embedsTestify() },
		starts:   func(method) bool { return true },
	},
})

func noteReflection(f *sourceFile, d *decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.SelectorExpr:
		asksForMethods := n.Sel.Name == "NumMethod" || n.Sel.Name == "Methods"
		d.mark(listsMethods, asksForMethods && f.code.ImportsNamed("reflect"))
	case *ast.FuncDecl:
		isTestMethod := n.Recv != nil && strings.HasPrefix(n.Name.Name, "Test")
		d.mark(computesSubtests, !isTestMethod && syntax.Contains(n, runsComputedName))
	case *ast.ValueSpec:
		d.mark(computesSubtests, !d.isType && syntax.Contains(n, runsComputedName))
	}
}

func runsComputedName(n ast.Node) bool {
	_, call := syntax.RunCall(n)
	return call != nil && !syntax.Is[*ast.BasicLit](call.Args[0])
}
