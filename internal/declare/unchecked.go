package declare

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/declare/typed"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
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

// warnOf reports the findings of passesUnchecked, once the test has its name.
func (r *sourcePackage) warnOf(t *inventory.Test, warnings []finding.Finding) {
	for _, w := range warnings {
		w.Message = t.Name + " " + w.Message
		r.report(w.About(t.ID))
	}
}

func (f *sourceFile) warning(rule finding.Rule, at ast.Node, message, remedy string) []finding.Finding {
	return []finding.Finding{rule.New(message).At(f.Path, f.code.Line(at.Pos())).Fix(remedy)}
}

// passesUnchecked finds the ways in which a test passes without having checked anything. t names its parameter, or its suite.
func (f *sourceFile) passesUnchecked(fn *ast.FuncDecl, t string) []finding.Finding {
	switch {
	case fn.Body == nil:
		return nil
	case len(fn.Body.List) == 0:
		return f.warning(EmptyTest, fn, "has no statement", "Write the test, or delete it.")
	case testParameter(fn.Type) == "F" && f.pkg.corpus[fn.Name.Name] == "" && lacksSeeds(fn.Body, t):
		return f.warning(EmptyTest, fn, "has no seed, so go test never calls its function",
			"Add a seed with f.Add, or a file under testdata/fuzz/"+fn.Name.Name+".")
	}
	return slices.Concat(f.silentReturn(fn, t), f.lostSkips(fn), f.droppedRows(body{fn.Body, t}))
}

// lacksSeeds is false as soon as f goes to any code that could add some.
func lacksSeeds(body *ast.BlockStmt, f string) bool {
	return typed.CallsOn(body, f, "Fuzz") > 0 && typed.CallsOn(body, f, "Add") == 0 && typed.CallsOn(body, f, "") == typed.Mentions(body, f)
}

// silentReturn looks for a guard that returns before the test has checked anything.
func (f *sourceFile) silentReturn(fn *ast.FuncDecl, t string) []finding.Finding {
	derived := map[string]*ast.CallExpr{}
	source := func(root ast.Node) *ast.CallExpr {
		for n := range ast.Preorder(root) {
			if call, ok := n.(*ast.CallExpr); ok && (f.code.From("testing", call.Fun) == "Short" || f.readsVariable(call)) {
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
				delete(derived, typed.NameOf(name))
				if call != nil && source(call) == call {
					derived[typed.NameOf(name)] = call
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
		if typed.MayFail(stmt, t) {
			break
		}
	}
	return nil
}

func (f *sourceFile) readsVariable(call *ast.CallExpr) bool {
	name := f.code.From("os", call.Fun)
	return (name == "Getenv" || name == "LookupEnv") && len(call.Args) == 1
}

// onlyReturns allows the block to say why.
func onlyReturns(block *ast.BlockStmt) bool {
	for i, stmt := range block.List {
		if _, returns := stmt.(*ast.ReturnStmt); returns {
			return i == len(block.List)-1
		}
		expr, ok := stmt.(*ast.ExprStmt)
		if !ok {
			return false
		}
		if _, name, _ := typed.MethodCall(expr.X); !typed.HasAnyPrefix(name, "Log", "Print", "Fprint") {
			return false
		}
	}
	return false
}

var helperProcess = regexp.MustCompile(`(?i)helper|sub_?proc|child|crasher|re_?exec`)

func (f *sourceFile) judgeGuard(fn *ast.FuncDecl, guard *ast.IfStmt, source *ast.CallExpr) []finding.Finding {
	cause := "under -short"
	if f.readsVariable(source) {
		variable, _ := f.code.Constant(source.Args[0])
		if helperProcess.MatchString(variable+fn.Name.Name) || f.pkg.startsItself(fn.Name.Name, variable, typed.NameOf(source.Args[0])) {
			return nil
		}
		cause = strings.TrimSuffix("on the environment variable "+variable, " ")
	}
	return f.warning(SilentReturn, guard, "returns early "+cause+", which go reports as a pass", "Call t.Skip in place of return.")
}

// startsItself reports whether the package's tests set the variable, or name the
// test for another process: then the test is the body of a helper process.
func (r *sourcePackage) startsItself(test, variable, constant string) bool {
	return slices.ContainsFunc(r.files, func(f *sourceFile) bool {
		return typed.Contains(f.code.Syntax, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.BasicLit:
				text, _ := strconv.Unquote(n.Value)
				return variable != "" && strings.HasPrefix(text, variable+"=") ||
					strings.Contains(text, "test.run") && strings.Contains(text, test) ||
					strings.Trim(text, "^$") == test && f.code.ImportsNamed("exec")
			case *ast.BinaryExpr:
				return constant != "" && typed.NameOf(n.X) == constant && n.Op == token.ADD
			case *ast.CallExpr:
				if _, name, _ := typed.MethodCall(n); name == "Setenv" && len(n.Args) == 2 && f.code.ImportsNamed("exec") {
					set, _ := f.code.Constant(n.Args[0])
					return set == variable
				}
			}
			return false
		})
	})
}
