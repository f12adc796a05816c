package weakening

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var (
	assertionLibrary = regexp.MustCompile(`testify|gomega|ginkgo|check\.v1|quicktest|go-quicktest|gotest\.tools|matryer/is|shoenig/test|` +
		`/(assert|require|must)(/v\d+)?$`)
	// environmentNames matches what depends on where and how the tests are run.
	environmentNames = regexp.MustCompile(`^(os\.(Getenv|LookupEnv|Get\w*id|Hostname)|testing\.(Short|Verbose|CoverMode)|` +
		`runtime\.(GO\w+|NumCPU|Version)|flag\.\w+|os/exec\.LookPath)$`)
)

// roleOf says whether a type is that of a T or of an asserter.
func roleOf(typ site) syntax.Receiver {
	x, _ := typ.node.(ast.Expr)
	qualified := syntax.Is[*ast.SelectorExpr](syntax.Bare(x))
	switch name := syntax.LastName(syntax.Bare(x)); name {
	case "T", "B", "F", "M", "C", "TB":
		// A bare T is mostly a type parameter.
		if qualified || name == "C" && typ.file.imports["."] != "" {
			return syntax.Tester
		}
	case "TestingT", "CollectT":
		return syntax.Tester
	case "Suite", "Assertions":
		if qualified {
			return syntax.Asserter
		}
	}
	return syntax.AnyValue
}

// knownCall records what a call of package testing or of an assertion library does.
// It reports whether it has walked the functions among the arguments.
func (w *walker) knownCall(c call, v *value) bool {
	switch name := c.importPath + "." + c.name; {
	case w.conveyCall(c), c.receiver != nil && isTOrAsserter(c.receiver) && w.methodOfT(c, v):
		return true
	case c.receiver != nil && len(c.args) > 0 && slices.Contains([]string{"To", "Should", "NotTo", "ToNot", "ShouldNot"}, c.name):
		w.gomega(c)
	case c.receiver != nil && !slices.ContainsFunc(c.args, isTOrAsserter):
	case name == "os.Exit" && texts(c.args) == "0", name == "runtime.Goexit",
		c.name == "Skip" && (c.importPath == "" || strings.Contains(c.importPath, "ginkgo")):
		w.skip(c.at)
	case name == ".panic", name == ".Fail", syntax.HasAnyPrefix(name, "log.Fatal", "log.Panic"),
		name == "os.Exit" && len(c.args) == 1 && c.args[0].known != nil:
		w.fail(c.at, false)
	case strings.HasPrefix(name, "fmt.Print") && w.checksOutput:
		w.printInExample(c.at)
	case syntax.HasAnyPrefix(name, "fmt.Print", "log.Print"):
		w.fail(c.at, true)
	case c.name == "GinkgoT":
		v.role = syntax.Tester
	case name == "testing/synctest.Test" && len(c.args) == 2 && c.args[1].fn != nil:
		w.run(c.args[1].fn, call{at: c.at})
	case slices.ContainsFunc(c.args, isTOrAsserter):
		w.callWithT(c, v)
	}
	return false
}

// methodOfT is knownCall for a method of a T or of a suite.
func (w *walker) methodOfT(c call, v *value) bool {
	effect := c.receiver.role.Effect(c.name)
	switch name := c.name; {
	case name == "T":
		v.role = syntax.Tester
	case (name == "Require" || name == "Assert") && len(c.args) == 0:
		v.role = syntax.Asserter
	case name == "Run" && len(c.args) == 0:
		w.start = slices.Clone(w.guards)
	case name == "Run" && len(c.args) == 2:
		w.subtest(c, c.args[1])
	case name == "Fuzz" && len(c.args) == 1 && c.args[0].fn != nil:
		w.run(c.args[0].fn, call{at: c.at})
	case name == "Add":
		outer := w.row
		w.enterRow(seedRow, texts(c.args), texts(c.args), c.at)
		w.record(&check{kind: compares, holds: applied("seed", c.args...), at: c.at}, w.guards)
		w.row = outer
	case effect == syntax.Skips, name == "ExpectFailure", name == "SucceedNow":
		w.skip(c.at)
	case effect == syntax.Logs:
		w.fail(c.at, true)
	case effect == syntax.Fails:
		w.fail(c.at, false)
	case name == "Assert", name == "Check", c.receiver.role == syntax.Asserter && c.results <= 1 && isAssertion(name):
		w.assert(relation(name, c.args), c.at)
		return false
	default:
		return false
	}
	return true
}

// subtest walks the body of a call whose first argument names it.
func (w *walker) subtest(c call, body *value) {
	outer := w.row
	// In a table, the row stands for its subtest.
	if _, written := c.at.node.(*ast.CallExpr).Args[0].(*ast.BasicLit); written || outer == nil {
		label, _ := c.args[0].str()
		w.enterRow(subtestRow, label, c.args[0].text, c.at)
	} else {
		outer.isData = false
	}
	w.row.isSubtest = true
	w.row.name, _ = c.args[0].str()
	if fn := body.fn; fn != nil {
		w.run(fn, call{at: c.at})
	} else {
		w.record(&check{kind: delegates, holds: applied("Run", body), at: c.at}, w.guards)
	}
	w.row = outer
}

// callWithT is for a function that gets the T, and whose code is not at hand.
func (w *walker) callWithT(c call, v *value) {
	args := slices.DeleteFunc(slices.Clone(c.args), isTOrAsserter)
	if c.importPath == "" && c.receiver == nil && isAssertion(c.name) {
		c.importPath = c.at.file.imports["."]
	}
	switch isLibrary := assertionLibrary.MatchString(c.importPath); {
	case slices.ContainsFunc(c.args, isM):
		w.handsOver = append(w.handsOver, c.at)
	case isLibrary && strings.HasPrefix(c.name, "New"):
		v.role = syntax.Asserter
		if strings.Contains(c.importPath, "quicktest") {
			v.role = syntax.Tester
		}
	case strings.HasSuffix(c.importPath, "/skip") && len(args) > 0:
		w.branch(args[0], c.at, func() { w.skip(c.at) })
	case isLibrary && strings.HasPrefix(c.name, "Fail"):
		w.fail(c.at, false)
	case isLibrary && c.name != "Run":
		w.assert(relation(c.name, args), c.at)
	case c.results == 0:
		// Code that gets the T and no result of the test's work may only be set-up.
		getsResult := slices.ContainsFunc(append(args, c.receiver), func(arg *value) bool { return arg.origin() != nil })
		w.record(&check{kind: delegates, holds: applied(c.name, args...), at: c.at, doubtful: !getsResult}, w.guards)
	}
}

func isM(v *value) bool { return v.role == syntax.Tester && strings.HasSuffix(v.typ.quote(), ".M") }
