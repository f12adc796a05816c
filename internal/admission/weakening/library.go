package weakening

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var (
	assertionLibrary = regexp.MustCompile(`testify|gomega|ginkgo|check\.v1|quicktest|go-quicktest|gotest\.tools|matryer/is|shoenig/test|` +
		`/(assert|require|must)(/v\d+)?$`)
	ambientNames = regexp.MustCompile(`^(os\.(Getenv|LookupEnv|Get\w*id|Hostname)|testing\.(Short|Verbose|CoverMode)|` +
		`runtime\.(GO\w+|NumCPU|Version)|flag\.\w+|os/exec\.LookPath)$`)
	checkingName = regexp.MustCompile(`^(?i:assert|check|verify|require|expect|ensure|validate|compare|equal)|^(Test|Run)`)
)

// NamesCheck reports whether a function is named as one that checks.
func NamesCheck(function string) bool { return checkingName.MatchString(function) }

func roleOf(typ Site) syntax.Receiver {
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

// knownCall knows package testing and the assertion libraries. It reports whether it has dealt with the call's arguments.
func (w *walker) knownCall(c call, v *Value) bool {
	switch name := c.importPath + "." + c.name; {
	case c.receiver != nil && hasRole(c.receiver) && w.methodOfT(c, v):
		return true
	case c.receiver != nil && len(c.args) > 0 && slices.Contains([]string{"To", "Should", "NotTo", "ToNot", "ShouldNot"}, c.name):
		w.gomega(c)
	case c.receiver != nil && !slices.ContainsFunc(c.args, hasRole):
	case name == "os.Exit" && texts(c.args) == "0", name == "runtime.Goexit",
		c.name == "Skip" && (c.importPath == "" || strings.Contains(c.importPath, "ginkgo")):
		w.skip(c.at)
	case name == ".panic", name == ".Fail", syntax.HasAnyPrefix(name, "log.Fatal", "log.Panic"),
		name == "os.Exit" && len(c.args) == 1 && c.args[0].known != nil:
		w.fail(c.at, false)
	case syntax.HasAnyPrefix(name, "fmt.Print", "log.Print"):
		w.fail(c.at, true)
	case c.name == "GinkgoT":
		v.role = syntax.Tester
	case name == "testing/synctest.Test" && len(c.args) == 2 && c.args[1].fn != nil:
		w.run(c.args[1].fn, call{at: c.at})
	case slices.ContainsFunc(c.args, hasRole):
		w.callWithT(c, v)
	}
	return false
}

// methodOfT reports whether it knows a method of a T or of a suite.
func (w *walker) methodOfT(c call, v *Value) bool {
	effect := c.receiver.role.Effect(c.name)
	switch name := c.name; {
	case name == "T":
		v.role = syntax.Tester
	case (name == "Require" || name == "Assert") && len(c.args) == 0:
		v.role = syntax.Asserter
	case name == "Run" && len(c.args) == 0:
		w.start = slices.Clone(w.guards)
	case name == "Run" && len(c.args) == 2:
		w.subtest(c)
	case name == "Fuzz" && len(c.args) == 1 && c.args[0].fn != nil:
		w.run(c.args[0].fn, call{at: c.at})
	case name == "Add":
		outer := w.row
		w.enterRow(Seed, texts(c.args), texts(c.args), c.at)
		w.note(&Check{Kind: Compares, Holds: applied("seed", c.args...), At: c.at}, w.guards)
		w.row = outer
	case effect == syntax.Skips, name == "ExpectFailure", name == "SucceedNow":
		w.skip(c.at)
	case name == "Failed":
		v.Text = "failed"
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

func (w *walker) subtest(c call) {
	outer := w.row
	// In a table, the row stands for its subtest.
	if _, written := c.at.node.(*ast.CallExpr).Args[0].(*ast.BasicLit); written || outer == nil {
		label, _ := c.args[0].str()
		w.enterRow(Subtest, label, c.args[0].Text, c.at)
	} else {
		outer.IsData = false
	}
	w.row.IsSubtest = true
	if fn := c.args[1].fn; fn != nil {
		w.run(fn, call{at: c.at})
	} else {
		w.note(&Check{Kind: Delegates, Holds: applied("Run", c.args[1]), At: c.at}, w.guards)
	}
	w.row = outer
}

// callWithT is for a function that gets the T, and whose code is not at hand.
func (w *walker) callWithT(c call, v *Value) {
	args := slices.DeleteFunc(slices.Clone(c.args), hasRole)
	switch ours := assertionLibrary.MatchString(c.importPath); {
	case ours && strings.HasPrefix(c.name, "New"):
		if v.role = syntax.Asserter; strings.Contains(c.importPath, "quicktest") {
			v.role = syntax.Tester
		}
	case strings.HasSuffix(c.importPath, "/skip") && len(args) > 0:
		w.branch(args[0], c.at, func() { w.skip(c.at) })
	case strings.HasPrefix(c.name, "Skip"):
		w.branch(v, c.at, func() { w.skip(c.at) })
	case ours && strings.HasPrefix(c.name, "Fail"):
		w.fail(c.at, false)
	case ours && c.name != "Run", c.importPath == "" && c.receiver == nil && isAssertion(c.name):
		w.assert(relation(c.name, args), c.at)
	case NamesCheck(c.name) || c.results == 0 && isAssertion(c.name):
		w.note(&Check{Kind: Delegates, Holds: applied(c.name, args...), At: c.at}, w.guards)
	case c.results == 0:
		w.note(&Check{Kind: Delegates, Holds: applied(c.name, args...), At: c.at, Doubtful: true}, w.guards)
	}
}

var assertionName = regexp.MustCompile(`^(Not?|Is)?(Equal|Exactly|Same|Nil|Err|True|False|Empty|Zero|Len|Contains|Subset|Elements|` +
	`Greater|Less|Positive|Negative|In[DE]|Within|JSON|YAML|Regexp|Panics|Eventually|Never|Type|Implements|File|Dir|Condition|HTTP)`)

func isAssertion(name string) bool { return assertionName.MatchString(name) }

func (w *walker) gomega(c call) {
	for actual := c.receiver; actual != nil; actual = actual.Whole {
		if !syntax.HasAnyPrefix(actual.Name, "Expect", "Ω", "Eventually", "Consistently") || len(actual.Args) == 0 {
			continue
		}
		subject := actual.Args[0]
		if strings.HasSuffix(actual.Name, "WithOffset") {
			subject = actual.Args[len(actual.Args)-1]
		}
		holds := matches(subject, c.args[0], nil)
		if strings.Contains(c.name, "Not") {
			holds = not(holds)
		}
		w.assert(holds, c.at)
		return
	}
}

// matches applies a matcher of gomega, or a checker of gocheck or quicktest.
func matches(subject, matcher *Value, wanted []*Value) *Value {
	switch {
	case matcher.Name == "Not" && len(matcher.Args) == 1:
		return not(matches(subject, matcher.Args[0], wanted))
	case matcher.Op == token.LPAREN:
		return relation(matcher.Name, slices.Concat([]*Value{subject}, matcher.Args, wanted))
	}
	return relation(matcher.Text, append([]*Value{subject}, wanted...))
}

// relation returns what an assertion of this name says of its arguments, as the condition that plain Go would have.
func relation(name string, args []*Value) *Value {
	if len(args) == 0 {
		return opaque(name)
	}
	x := args[0]
	y := args[min(1, len(args)-1)]
	none := opaque("nil")
	switch name = strings.TrimSuffix(name, "f"); name {
	case "Assert", "Check":
		if len(args) > 1 && y.known == nil && !strings.HasPrefix(y.Name, "Comment") {
			return matches(x, y, args[2:])
		} else if x.Foreign && isAssertion(strings.TrimPrefix(x.Name, "Deep")) {
			return relation(x.Name, x.Args)
		}
		return x
	case "True", "IsTrue", "BeTrue":
		return x
	case "False", "IsFalse", "BeFalse":
		return not(x)
	case "NoError", "NilError", "NoErr", "Succeed", "ErrorIsNil":
		x.isError = true
		return equal(x, none)
	case "Nil", "IsNil", "BeNil":
		return equal(x, none)
	case "HaveOccurred":
		x.isError = true
		return not(equal(x, none))
	case "Error", "NotNil", "IsNotNil":
		return not(equal(x, none))
	case "Empty", "BeEmpty", "Zero", "BeZero":
		return equal(x, quoted(""))
	case "NotEmpty", "NotZero", "Positive":
		return not(equal(x, quoted("")))
	case "Panics", "NotPanics", "Negative":
		return applied(name, x)
	}
	if len(args) == 1 {
		return applied(name, x)
	}
	return comparison(name, x, y, args)
}

var orderings = map[string]token.Token{"Greater": token.GTR, "Less": token.LSS, "GreaterOrEqual": token.GEQ, "LessOrEqual": token.LEQ}

func comparison(name string, x, y *Value, args []*Value) *Value {
	switch name {
	case "Equal", "Equals", "Eq", "EqualValues", "Exactly", "DeepEqual", "DeepEquals", "BeEquivalentTo", "Same":
		return equal(x, y)
	case "NotEqual", "NotEqualValues":
		return not(equal(x, y))
	case "Len", "HasLen", "HaveLen":
		return equal(call{name: "len", args: args[:1]}.value(), y)
	case "Greater", "Less", "GreaterOrEqual", "LessOrEqual":
		return binary(x, orderings[name], y)
	case "Contains", "ContainSubstring", "ErrorContains":
		if x == y || y.Text == `""` && name != "ErrorContains" {
			return boolean(true)
		} else if y.Text == `""` {
			return not(equal(x, opaque("nil")))
		}
		return applied("Contains", x, y)
	case "ErrorIs":
		return applied("Is", x, y)
	case "ElementsMatch", "JSONEq", "YAMLEq":
		if x == y {
			return boolean(true)
		}
	case "InDelta", "InEpsilon", "WithinDuration", "BeNumerically":
		return applied(name, args[:min(3, len(args))]...)
	}
	return applied(name, x, y)
}
