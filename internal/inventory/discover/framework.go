package discover

import (
	"go/ast"
	"slices"
)

// frameworks holds the ways to write tests. Each registers itself in a file of its own, and none may count on their order.
var frameworks []finder

func register(fw finder) finder { //nolint:unparam // The result lets a declaration make the call.
	frameworks = append(frameworks, fw)
	return fw
}

// A finder is one way to write tests. It sets only the fields that it needs.
type finder struct {
	// signs holds texts of which one makes a file worth parsing although it is no test file.
	signs []string
	// note sees every node of every top-level declaration, and marks in d what must outlive the syntax.
	note func(f *sourceFile, d *decl, n ast.Node)
	// read declares and checks what a package holds, while its syntax is at hand. It may leave a step for later.
	read func(r *sourcePackage) laterStep
	// suites is set if the framework runs methods as subtests.
	suites *suiteStyle
	// takes reports whether a method takes the framework's own stand-in for a T, and name is then the method's takenBy.
	takes func(f *sourceFile, fn *ast.FuncType) bool
	name  string
}

// A laterStep declares what takes the whole tree to see. The syntax is gone by then.
type laterStep func(g graph) []pendingFinding

// A trait is something that a framework has noted of a declaration.
type trait string

func (d *decl) mark(t trait, has bool) {
	if has && !t.of(d) {
		d.traits = append(d.traits, t)
	}
}

func (t trait) of(d *decl) bool      { return slices.Contains(d.traits, t) }
func (t trait) in(code []*decl) bool { return slices.ContainsFunc(code, t.of) }

// A suiteStyle says how a framework runs the methods of a type.
type suiteStyle struct {
	// isRunner reports whether this code, taken together, runs suites.
	isRunner func(code []*decl) bool
	// isTest reports whether a method is written as one of its tests. reached says that its runner gets near the suite.
	isTest func(s *suiteUse, m method, reached bool) bool
	// starts reports whether its runner starts a method that is a test.
	starts func(m method) bool
}

// runnersIn returns the styles of the runners that some code holds.
func runnersIn(code []*decl) (styles []*suiteStyle) {
	for _, fw := range frameworks {
		if fw.suites != nil && fw.suites.isRunner(code) {
			styles = append(styles, fw.suites)
		}
	}
	return styles
}
