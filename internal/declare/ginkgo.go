package declare

import (
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/cases"
	"github.com/canonrun/canonrun/internal/declare/typed"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

var FocusedSpec = finding.Rule{
	Code: "focused-spec", Severity: finding.Error, Decided: finding.Statically,
	What:   "A Ginkgo spec or container is focused.",
	Why:    "A focus silences every other spec of its suite.",
	Remedy: "Run `ginkgo unfocus`.",
}

const ginkgoPath = "github.com/onsi/ginkgo"

// ginkgo declares the specs of Ginkgo v2. Of v1 it finds only a focus.
var ginkgo = framework{
	signs:       []string{ginkgoPath},
	readFile:    func(f *sourceFile) { f.checkFocus(); f.readSpecs() },
	note:        noteSpecRunner,
	readPackage: func(g graph, r *sourcePackage) []pendingFinding { g.declareSpecs(r); return nil },
}

// ginkgoDSL holds the packages that export the functions which build and run a tree of specs.
var ginkgoDSL = []string{ginkgoPath + "/v2", ginkgoPath + "/v2/dsl/core", ginkgoPath + "/v2/dsl/table"}

var ginkgoNodes = []string{"Describe", "Context", "When", "It", "Specify", "DescribeTable", "DescribeTableSubtree", "Entry"}

func (f *sourceFile) importsGinkgo() bool {
	return slices.ContainsFunc(f.code.Imports, func(importPath string) bool { return slices.Contains(ginkgoDSL, importPath) })
}

// ginkgoName returns the name that an expression takes from Ginkgo v2, or "".
func (f *sourceFile) ginkgoName(expr ast.Expr) string {
	for _, importPath := range ginkgoDSL {
		if name := f.code.From(importPath, expr); name != "" {
			return name
		}
	}
	return ""
}

// ginkgoNode returns which of ginkgoNodes a call makes, whether focused, pending or plain, or "".
func (f *sourceFile) ginkgoNode(call *ast.CallExpr) string {
	if name := strings.TrimLeft(f.ginkgoName(call.Fun), "FPX"); slices.Contains(ginkgoNodes, name) {
		return name
	}
	return ""
}

// startsNoSpecs matches the standard library, and the modules that take a t only to check with it.
var startsNoSpecs = regexp.MustCompile(`^[^./]*(/|$)|/(onsi|stretchr|google/go-cmp)/|^gotest\.tools|^go\.uber\.org/`)

// noteSpecRunner finds RunSpecs, and the calls that hand a t to code which cannot be read and so may hold one.
func noteSpecRunner(f *sourceFile, d *decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.Ident:
		d.startsSpecs = d.startsSpecs || strings.HasPrefix(n.Name, "RunSpecs") && f.ginkgoName(n) != ""
	case *ast.SelectorExpr:
		d.startsSpecs = d.startsSpecs || strings.HasPrefix(n.Sel.Name, "RunSpecs") && f.ginkgoName(n) != ""
	case *ast.AssignStmt:
		field, ok := n.Lhs[0].(*ast.SelectorExpr)
		d.divertsReport = d.divertsReport || ok && field.Sel.Name == "JSONReport"
	case *ast.CompositeLit:
		d.divertsReport = d.divertsReport || f.code.From(ginkgoPath+"/v2/types", n.Type) == "ReporterConfig"
	case *ast.CallExpr:
		d.divertsReport = d.divertsReport || f.code.From(ginkgoPath+"/v2/types", n.Fun) == "NewDefaultReporterConfig"
		if slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { return typed.NameOf(arg) == "t" }) {
			callee := f.refOf(n.Fun)
			dotted := callee.scope == f.scope && !typed.HasAnyPrefix(callee.name, "NewWithT", "NewGomegaWithT", "RegisterTestingT")
			foreign := callee.scope != f.scope && !startsNoSpecs.MatchString(callee.scope)
			d.mayStartSpecs = d.mayStartSpecs || !f.mayDeclare(callee) && (dotted || foreign)
		}
	}
}

// A specDraft is a spec that waits to learn which tests start it.
type specDraft struct {
	test *inventory.Test
	at   position
}

// declareSpecs places the package's specs. Those of one text in one file are one test.
func (g graph) declareSpecs(r *sourcePackage) {
	starts := func(d *decl) bool { return d.startsSpecs }
	everyTest := new(decl)
	for _, test := range r.tests {
		everyTest.uses = append(everyTest.uses, test.ref)
	}
	if !r.usesGinkgo && !slices.ContainsFunc(g.closure(everyTest), starts) {
		return
	}
	runners := g.testsReaching(r, starts)
	if len(runners) == 0 && r.firstSpec.file == nil {
		return
	}
	diverts := g.testsReaching(r, func(d *decl) bool { return d.divertsReport })
	if slices.ContainsFunc(runners, func(name string) bool { return slices.Contains(diverts, name) }) {
		return // No flag can ask for a report, so the test stands for its specs.
	}
	for _, f := range r.testFiles {
		for _, t := range f.Tests {
			if slices.Contains(runners, t.Name) {
				t.Framework = cases.Ginkgo.Name
			}
		}
	}
	if len(runners) == 0 {
		for _, scope := range []string{r.ImportPath, r.ImportPath + "_test"} {
			if main := r.decls[ref{scope, "TestMain"}]; main != nil && slices.ContainsFunc(g.closure(main), starts) {
				return // The specs run under no test, and the binary's status stands for them.
			}
		}
		runners = g.testsReaching(r, func(d *decl) bool { return d.mayStartSpecs })
	}
	placed := map[[2]string]*inventory.Test{}
	for _, s := range r.specs {
		key := [2]string{s.test.Name, s.at.file.Path}
		if first := placed[key]; first != nil {
			first.Covers = typed.SortedSet(slices.Concat(first.Covers, s.test.Covers))
			first.Fingerprint = fmt.Sprintf("%x", xxh3.HashString128(first.Fingerprint+s.test.Fingerprint).Bytes())
			continue
		}
		placed[key], s.test.Runners, s.test.Framework = s.test, runners, cases.Ginkgo.Name
		r.place(s.test, s.at.file, s.at.line)
	}
	if at := r.firstSpec; len(runners) == 0 && at.file != nil {
		r.report(UnrunSuite.New("no test of this package starts its Ginkgo specs").At(at.file.Path, at.line).NewIn(2).
			Fix(`Add: func TestSuite(t *testing.T) { RunSpecs(t, "Suite") }`))
	}
}

func (g graph) testsReaching(r *sourcePackage, is func(*decl) bool) (names []string) {
	for _, test := range r.tests {
		if slices.ContainsFunc(g.closure(test), is) {
			names = append(names, test.name)
		}
	}
	return typed.SortedSet(names)
}

var focused = []string{"FIt", "FSpecify", "FDescribe", "FContext", "FWhen", "FMeasure", "FEntry", "FDescribeTable", "FDescribeTableSubtree"}

// checkFocus finds a Ginkgo focus, which silences every other spec of the suite.
func (f *sourceFile) checkFocus() {
	for _, importPath := range f.code.Imports {
		if !strings.HasPrefix(importPath, ginkgoPath) || f.Hidden != "" {
			continue
		}
		for _, call := range f.treeCalls(importPath) {
			name := f.code.From(importPath, call.Fun)
			remedy := "Change " + name + " to " + strings.TrimPrefix(name, "F") + ", or run `ginkgo unfocus`."
			decorated := slices.Contains(focused, "F"+name) && slices.ContainsFunc(call.Args, f.isFocusDecorator)
			if decorated {
				remedy = "Remove the Focus decorator, or run `ginkgo unfocus`."
			}
			if decorated || slices.Contains(focused, name) {
				f.pkg.report(FocusedSpec.New("this "+name+" is focused, so Ginkgo runs no other spec of the suite").
					At(f.Path, f.code.Line(call.Pos())).Fix(remedy))
			}
		}
	}
}

// runLater holds the nodes whose functions run once the tree of specs is complete.
var runLater = []string{
	"It", "Specify", "DescribeTable", "BeforeEach", "JustBeforeEach", "AfterEach", "JustAfterEach", "BeforeAll", "AfterAll",
	"BeforeSuite", "AfterSuite", "SynchronizedBeforeSuite", "SynchronizedAfterSuite",
}

// treeCalls returns the calls that can add to the suite's tree of specs. In a running spec, or in what a table hands to one,
// a marker is only data.
func (f *sourceFile) treeCalls(importPath string) (calls []*ast.CallExpr) {
	node := func(call *ast.CallExpr) string { return strings.TrimLeft(f.code.From(importPath, call.Fun), "FPX") }
	later := map[ast.Node]bool{}
	putOff := func(call *ast.CallExpr) {
		for _, arg := range call.Args {
			if _, ok := arg.(*ast.FuncLit); ok {
				later[arg] = true
			}
		}
	}
	ast.Inspect(f.code.Syntax, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return !later[n]
		}
		calls = append(calls, call)
		if slices.Contains(runLater, node(call)) {
			putOff(call)
			for _, arg := range call.Args {
				if entry, ok := arg.(*ast.CallExpr); ok && node(entry) == "Entry" {
					putOff(entry)
				}
			}
		}
		return true
	})
	return calls
}

func (f *sourceFile) isFocusDecorator(arg ast.Expr) bool {
	return f.code.From(ginkgoPath+"/v2", arg) == "Focus" || f.code.From(ginkgoPath+"/v2/dsl/decorators", arg) == "Focus"
}
