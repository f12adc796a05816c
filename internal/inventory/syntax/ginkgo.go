package syntax

import (
	"go/ast"
	"strings"
)

// A SpecKind says which part a call plays in Ginkgo's tree of specs.
type SpecKind int

// The kinds of node.
const (
	NotGinkgo SpecKind = iota
	Container
	Spec
	// Table makes a spec of each entry, and SubtreeTable a container.
	Table
	SubtreeTable
	Entry
	// Setup and Teardown run around the specs of their container, and SuiteHook around the whole suite.
	Setup
	Teardown
	SuiteHook
	// Measurement is a benchmark of Ginkgo v1.
	Measurement
)

func specKindOf(name string) SpecKind {
	switch name {
	case "Describe", "Context", "When":
		return Container
	case "It", "Specify":
		return Spec
	case "DescribeTable":
		return Table
	case "DescribeTableSubtree":
		return SubtreeTable
	case "Entry":
		return Entry
	case "BeforeEach", "JustBeforeEach", "BeforeAll":
		return Setup
	case "AfterEach", "JustAfterEach", "AfterAll":
		return Teardown
	case "BeforeSuite", "AfterSuite", "SynchronizedBeforeSuite", "SynchronizedAfterSuite":
		return SuiteHook
	case "Measure":
		return Measurement
	}
	return NotGinkgo
}

// A SpecNode is a call that adds to Ginkgo's tree of specs. The zero SpecNode stands for any other code.
type SpecNode struct {
	Call *ast.CallExpr
	Kind SpecKind
	// Name is the function's, without the prefix: FIt is a focused It, and PIt and XIt are pending ones.
	Name             string
	Focused, Pending bool
}

// IsHook reports whether the node runs before or after specs. A hook has no text, and cannot be focused.
func (n SpecNode) IsHook() bool { return n.Kind == Setup || n.Kind == Teardown || n.Kind == SuiteHook }

// runsLater reports whether the functions that the node is given run only once the tree is complete.
func (n SpecNode) runsLater() bool { return n.Kind == Spec || n.Kind == Table || n.IsHook() }

// A SpecDSL returns the name that an expression takes from Ginkgo, or "".
// A caller that must be certain resolves the import; LastName serves one that may be in doubt.
type SpecDSL func(ast.Expr) string

// Node returns the node that a call adds to the tree.
func (dsl SpecDSL) Node(n ast.Node) SpecNode {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return SpecNode{}
	}

	node := SpecNode{Call: call, Name: dsl(call.Fun)}
	node.Focused = strings.HasPrefix(node.Name, "F")
	node.Pending = HasAnyPrefix(node.Name, "P", "X")
	if node.Focused || node.Pending {
		node.Name = node.Name[1:]
	}

	node.Kind = specKindOf(node.Name)
	if node.Kind == NotGinkgo {
		return SpecNode{}
	}
	return node
}

// Walk visits the nodes of a file in source order, each with the syntax that encloses it, and goes below one if visit returns true.
// It leaves out the bodies of specs and hooks: a call there cannot add to the tree.
func (dsl SpecDSL) Walk(file *ast.File, visit func(node SpecNode, stack []ast.Node) bool) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		if Is[*ast.FuncLit](n) {
			return !dsl.runsLater(stack)
		}
		node := dsl.Node(n)
		return node.Kind == NotGinkgo || visit(node, stack)
	})
}

// runsLater reports whether the function literal that a stack encloses runs only once the tree is complete.
func (dsl SpecDSL) runsLater(stack []ast.Node) bool {
	owner := dsl.Node(stack[len(stack)-1])
	if owner.Kind == Entry { // An entry hands its arguments to the function of its table.
		owner = dsl.Node(stack[len(stack)-2])
	}
	return owner.runsLater()
}

// RunsLater reports whether the code that a stack encloses lies in the body of a spec or a hook.
func (dsl SpecDSL) RunsLater(stack []ast.Node) bool {
	for i, n := range stack {
		if Is[*ast.FuncLit](n) && dsl.runsLater(stack[:i]) {
			return true
		}
	}
	return false
}

// Entries splits the arguments that follow a table's text into its entries and what they all share, such as the table's function.
func (dsl SpecDSL) Entries(table SpecNode) (entries []SpecNode, shared []ast.Expr) {
	for _, arg := range table.Call.Args[1:] {
		items := []ast.Expr{arg}
		if list, ok := arg.(*ast.CompositeLit); ok {
			items = list.Elts
		}
		for _, item := range items {
			if node := dsl.Node(item); node.Kind == Entry {
				entries = append(entries, node)
			} else {
				shared = append(shared, item)
			}
		}
	}
	return entries, shared
}

// IsDecorator reports whether an argument of a node is meant for Ginkgo itself, as Label("slow") is.
func (dsl SpecDSL) IsDecorator(arg ast.Expr) bool {
	if call, ok := arg.(*ast.CallExpr); ok {
		arg = call.Fun
	}
	switch dsl(arg) {
	case "Label", "Offset", "Serial", "Focus", "Pending", "FlakeAttempts", "MustPassRepeatedly", "NodeTimeout", "SpecTimeout", "GracePeriod":
		return true
	}
	return false
}

// SpecFunc returns a function without parameters that has the given body and stands where a spec's call does.
// Code that reads test functions can then read a spec.
func SpecFunc(spec *ast.CallExpr, body []ast.Stmt) *ast.FuncDecl {
	return &ast.FuncDecl{
		Name: ast.NewIdent("spec"),
		Type: &ast.FuncType{Func: spec.Pos(), Params: new(ast.FieldList)},
		Body: &ast.BlockStmt{Lbrace: spec.Pos(), List: body, Rbrace: spec.Rparen},
	}
}
