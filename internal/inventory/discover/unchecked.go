package discover

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var EmptyTest = finding.Rule{
	Code: "empty-test", Severity: finding.Warn, Decided: finding.Statically,
	What:   "A test has no statement, or a fuzz target has no seed.",
	Why:    "It passes without running any of the code.",
	Remedy: "Write the test or add a seed, or delete it.",
}

var SilentReturn = finding.Rule{
	Code: "silent-return", Severity: finding.Warn, Decided: finding.Statically,
	What: "A test returns on an environment variable or testing.Short before it has checked anything, " +
		"returns from the loop over a table, or skips inside synctest.Test.",
	Why:    "go reports that as a pass, where a skip would be the truth. The body of a helper process is exempt.",
	Remedy: "Call t.Skip in place of return; in a table, continue.",
}

// Warnings finds the ways in which a test passes without having checked anything. Each message continues the test's name.
// t names its parameter, or its suite. unseeded says that it is a fuzz target with no corpus.
func (f File) Warnings(fn *ast.FuncDecl, t string, unseeded bool) []finding.Finding {
	switch {
	case fn.Body == nil:
		return nil
	case len(fn.Body.List) == 0:
		return []finding.Finding{f.finding(EmptyTest, fn, "has no statement", "Write the test, or delete it.")}
	case unseeded && lacksSeeds(fn.Body, t):
		return []finding.Finding{f.finding(EmptyTest, fn, "has no seed, so go test never calls its function",
			"Add a seed with f.Add, or a file under testdata/fuzz/"+fn.Name.Name+".")}
	}
	return slices.Concat(f.silentReturn(fn, t), f.lostSkips(fn), f.droppedRows(body{fn.Body, t}))
}

// lacksSeeds reports whether a fuzz target adds no seed. It is false if f is handed to any code that could add one.
func lacksSeeds(body *ast.BlockStmt, f string) bool {
	handedOn := syntax.Mentions(body, f) != syntax.CallsOn(body, f, "")
	return syntax.CallsOn(body, f, "Fuzz") > 0 && syntax.CallsOn(body, f, "Add") == 0 && !handedOn
}

// silentReturn looks for a guard that returns before the test has checked anything.
func (f File) silentReturn(fn *ast.FuncDecl, t string) []finding.Finding {
	// derived holds the variables that were set from testing.Short or from the environment, each with that call.
	derived := map[string]*ast.CallExpr{}
	source := func(root ast.Node) *ast.CallExpr {
		for n := range ast.Preorder(root) {
			if call, ok := n.(*ast.CallExpr); ok && (f.From("testing", call.Fun) == "Short" || f.readsVariable(call)) {
				return call
			} else if id, ok := n.(*ast.Ident); ok && derived[id.Name] != nil {
				return derived[id.Name]
			}
		}
		return nil
	}
	note := func(stmt ast.Stmt) {
		if assign, ok := stmt.(*ast.AssignStmt); ok && len(assign.Rhs) == 1 {
			call, _ := assign.Rhs[0].(*ast.CallExpr)
			for _, name := range assign.Lhs {
				delete(derived, syntax.NameOf(name))
				if call != nil && source(call) == call {
					derived[syntax.NameOf(name)] = call
				}
			}
		}
	}

	for _, stmt := range fn.Body.List[:len(fn.Body.List)-1] {
		note(stmt)
		if guard, ok := stmt.(*ast.IfStmt); ok && guard.Else == nil && onlyReturns(guard.Body) {
			note(guard.Init)
			if source(guard.Cond) != nil {
				return f.judgeGuard(fn, guard, source(guard.Cond))
			}
		}
		if mayFail(stmt, t) {
			break
		}
	}
	return nil
}

func (f File) readsVariable(call *ast.CallExpr) bool {
	name := f.From("os", call.Fun)
	return (name == "Getenv" || name == "LookupEnv") && len(call.Args) == 1
}

// onlyReturns reports whether a block returns, and at most logs before that.
func onlyReturns(block *ast.BlockStmt) bool {
	for i, stmt := range block.List {
		if syntax.Is[*ast.ReturnStmt](stmt) {
			return i == len(block.List)-1
		}
		expr, ok := stmt.(*ast.ExprStmt)
		if !ok {
			return false
		}
		if _, name, _ := syntax.MethodCall(expr.X); !syntax.HasAnyPrefix(name, "Log", "Print", "Fprint") {
			return false
		}
	}
	return false
}

var helperProcess = regexp.MustCompile(`(?i)helper|sub_?proc|child|crasher|re_?exec`)

func (f File) judgeGuard(fn *ast.FuncDecl, guard *ast.IfStmt, source *ast.CallExpr) []finding.Finding {
	cause := "under -short"
	if f.readsVariable(source) {
		variable, _ := f.Constant(source.Args[0])
		if helperProcess.MatchString(variable+fn.Name.Name) || startsItself(f.Package, fn.Name.Name, variable, syntax.NameOf(source.Args[0])) {
			return nil
		}
		cause = strings.TrimSuffix("on the environment variable "+variable, " ")
	}
	message := "returns early " + cause + ", which go reports as a pass"
	return []finding.Finding{f.finding(SilentReturn, guard, message, "Call t.Skip in place of return.")}
}

// startsItself reports whether the package's tests set the variable, or name the
// test for another process: then the test is the body of a helper process.
func startsItself(p *syntax.Package, test, variable, constant string) bool {
	return slices.ContainsFunc(p.Files, func(f *syntax.File) bool {
		return syntax.Contains(f.Syntax, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.BasicLit:
				text, _ := strconv.Unquote(n.Value)
				setsVariable := variable != "" && strings.HasPrefix(text, variable+"=")
				selectsTest := strings.Contains(text, "test.run") && strings.Contains(text, test)
				namesTest := strings.Trim(text, "^$") == test && f.ImportsNamed("exec")
				return setsVariable || selectsTest || namesTest
			case *ast.BinaryExpr:
				return constant != "" && syntax.NameOf(n.X) == constant && n.Op == token.ADD
			case *ast.CallExpr:
				if _, name, _ := syntax.MethodCall(n); name == "Setenv" && len(n.Args) == 2 && f.ImportsNamed("exec") {
					set, _ := f.Constant(n.Args[0])
					return set == variable
				}
			}
			return false
		})
	})
}
