package discover

import (
	"go/ast"
	"path"
	"slices"
	"strconv"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// computedRun stands for a Run with a computed name, by which a runner that uses reflection starts a method.
var computedRun = ref{Scope: "testing", Name: "Run"}

// An indirectUse is any mention but a plain call in a function's own body. What it names may run under another T.
type indirectUse struct {
	of ref
	// subtest is the one in which it runs, or empty if the source does not spell that out.
	subtest string
}

// noteIndirectUse records in d a mention that may lead to a suite's runner, unless it is a plain call.
func (f *sourceFile) noteIndirectUse(d *decl, n ast.Node, stack []ast.Node) {
	var of ref
	switch n := n.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		if of = f.refOf(n.(ast.Expr)); of != testifyRun && !f.mayDeclare(of) {
			return
		}
	case *ast.CallExpr:
		if !runsComputedName(n) {
			return
		}
		of = computedRun
	default:
		return
	}
	if len(stack) == 0 || syntax.Is[*ast.FuncDecl](stack[len(stack)-1]) { // That is the function's own name.
		return
	}

	subtest, known := subtestAround(n, stack)
	if fn, ok := stack[0].(*ast.FuncDecl); !ok || fn.Recv != nil || !known {
		subtest = ""
	} else if subtest == "" {
		return
	}
	if use := (indirectUse{of, subtest}); !slices.Contains(d.indirect, use) {
		d.indirect = append(d.indirect, use)
	}
}

// subtestAround returns the subtest in which a call, or the function that n names, runs. It is empty for the declaration's own body.
func subtestAround(n ast.Node, stack []ast.Node) (subtest string, known bool) {
	nodes := append(slices.Clip(stack), n)
	for i, parent := range stack {
		node := nodes[i+1]
		call, inCall := parent.(*ast.CallExpr)
		isCalled := syntax.Is[*ast.CallExpr](node) || inCall && call.Fun == node
		isFunctionValue := syntax.Is[*ast.FuncLit](node) || node == n && !isCalled
		if !isFunctionValue {
			continue
		}

		_, run := syntax.RunCall(parent)
		if run == nil || run.Args[1] != node {
			return "", false
		}
		literal, ok := run.Args[0].(*ast.BasicLit)
		if !ok {
			return "", false
		}
		name, err := strconv.Unquote(literal.Value)
		if err != nil || name == "" {
			return "", false
		}
		if subtest != "" {
			subtest += "/"
		}
		subtest += inventory.SubtestName(name)
	}
	return subtest, true
}

// markSuiteStarters records in each runner which of its subtests lead to its suites, where the source shows that.
func (g graph) markSuiteStarters(r *sourcePackage, suites map[*decl]*suiteUse) {
	followed := map[string]bool{}
	for _, s := range suites {
		goesElsewhere := slices.ContainsFunc(s.givenTo, func(callee ref) bool { return callee != testifyRun && g[callee] == nil })
		for _, runner := range s.runners {
			soFar, seen := followed[runner]
			followed[runner] = !goesElsewhere && (soFar || !seen)
		}
	}

	for _, f := range r.testFiles {
		for _, t := range f.Tests {
			if d := r.decls[f.own(t.Name)]; d != nil && followed[t.Name] {
				t.SuiteStarters = g.suiteStarters(t, d)
			}
		}
	}
}

// suiteStarters returns the test and those of its subtests that lead to a runner. It is nil if others may do so too.
func (g graph) suiteStarters(t *inventory.Test, test *decl) []string {
	code := g.closure(test)
	leadsToRunner := waysToRunner(code)
	starters := []string{t.Name}
	for _, d := range code {
		for _, use := range d.indirect {
			if !leadsToRunner[use.of] {
				continue
			}
			declared := slices.ContainsFunc(t.Subtests, func(sub inventory.Subtest) bool { return sub.Name == use.subtest })
			if d != test || !declared {
				return nil
			}
			for name := use.subtest; name != "." && name != "/"; name = path.Dir(name) {
				starters = append(starters, t.Name+"/"+name)
			}
		}
	}
	slices.Sort(starters)
	return slices.Compact(starters)
}

// waysToRunner returns the runners of suites in some code, and the declarations that mention one, however indirectly.
func waysToRunner(code []*decl) map[ref]bool {
	users := map[ref][]ref{}
	for _, d := range code {
		for _, used := range d.uses {
			users[used] = append(users[used], d.ref)
		}
		if computesSubtests.of(d) {
			users[computedRun] = append(users[computedRun], d.ref)
		}
	}

	queue := []ref{testifyRun}
	if listsMethods.in(code) {
		queue = append(queue, computedRun)
	}
	ways := map[ref]bool{}
	for i := 0; i < len(queue); i++ {
		if !ways[queue[i]] {
			ways[queue[i]] = true
			queue = append(queue, users[queue[i]]...)
		}
	}
	return ways
}
