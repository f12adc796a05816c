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
	// signs holds texts to search for. A file that is no test file is parsed only if it contains one.
	signs []string
	// note is called for every node of every top-level declaration. It records in d what is needed after the syntax is dropped.
	note func(f *sourceFile, d *decl, n ast.Node)
	// read declares and checks what a package holds, while its syntax is at hand. It may leave a step for later.
	read func(r *sourcePackage) laterStep
	// suites is set if the framework runs methods as subtests.
	suites *suiteStyle
	// takes reports whether a method has the framework's own signature for a test, as with gocheck's *C.
	takes func(f *sourceFile, fn *ast.FuncType) bool
	// hooks holds the methods of a suite that the framework calls around its tests.
	hooks []string
	// name is recorded in the methods for which takes is true.
	name string
}

// A laterStep declares the tests that can be found only once every package is read. The syntax is gone by then.
type laterStep func(g graph) []pendingFinding

// A trait is something that a framework has noted of a declaration.
type trait string

// mark gives the declaration a trait, if has is true.
func (d *decl) mark(t trait, has bool) {
	if has && !t.of(d) {
		d.traits = append(d.traits, t)
	}
}

// of reports whether a declaration has the trait.
func (t trait) of(d *decl) bool { return slices.Contains(d.traits, t) }

// in reports whether any of the declarations has the trait.
func (t trait) in(code []*decl) bool { return slices.ContainsFunc(code, t.of) }

// A suiteStyle says how a framework runs the methods of a type.
type suiteStyle struct {
	// isRunner reports whether this code, taken together, runs suites.
	isRunner func(code []*decl) bool
	// isTest reports whether a method is written as one of the framework's tests.
	// reached says that some test both makes the suite and reaches the framework's runner.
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
