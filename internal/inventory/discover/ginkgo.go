package discover

import (
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// ginkgoName is also the name of the reader in runner/framework that gives these tests their outcomes.
const ginkgoName = "ginkgo"

var FocusedSpec = finding.Rule{
	Code: "focused-spec", Severity: finding.Error, Decided: finding.Statically,
	What:   "A Ginkgo spec or container, or a GoConvey block, is focused.",
	Why:    "A focus silences every other spec of its suite, or the other blocks below it.",
	Remedy: "Run `ginkgo unfocus`, or change FocusConvey to Convey.",
}

const ginkgoPath = "github.com/onsi/ginkgo"

// The specs of Ginkgo v2 are inventoried. In a suite of v1, only a focus is looked for.
var _ = register(finder{signs: []string{ginkgoPath}, note: noteSpecRunner, read: readGinkgo})

const (
	startsSpecs   trait = "names RunSpecs"
	mayStartSpecs trait = "hands a t to unknown code"
	divertsReport trait = "decides where Ginkgo's JSON report goes"
)

// A specTree holds a package's specs until it is known which tests start them.
type specTree struct {
	pkg    *sourcePackage
	drafts []specDraft
	// imported says that a file of the package imports Ginkgo.
	imported bool
	// first is the first node of the tree, whether or not its text is a constant.
	first position
	// comments holds each file's comments by the line that follows them. It is nil once the files are read.
	comments map[*sourceFile]map[int]comment
}

func readGinkgo(r *sourcePackage) laterStep {
	specs := &specTree{pkg: r, imported: slices.ContainsFunc(r.files, (*sourceFile).importsGinkgo)}
	specs.comments = map[*sourceFile]map[int]comment{}
	for _, f := range r.files {
		f.checkFocus()
		if specs.imported && slices.Contains(r.testFiles, f) {
			specs.read(f)
			f.checkSpecLoops()
		}
	}
	specs.comments = nil
	return func(g graph) []pendingFinding { specs.declare(g); return nil }
}

// ginkgoDSL holds the packages that export the functions which build and run a tree of specs.
var ginkgoDSL = []string{ginkgoPath + "/v2", ginkgoPath + "/v2/dsl/core", ginkgoPath + "/v2/dsl/table"}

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

// specDSL knows the nodes of Ginkgo v2 through the file's imports.
func (f *sourceFile) specDSL() syntax.SpecDSL { return f.ginkgoName }

// startsNoSpecs matches the standard library, and the modules that take a t only to check with it.
var startsNoSpecs = regexp.MustCompile(`^[^./]*(/|$)|/(onsi|stretchr|google/go-cmp)/|^gotest\.tools|^go\.uber\.org/`)

// noteSpecRunner finds RunSpecs, and the calls that hand a t to code which cannot be read and so may hold one.
func noteSpecRunner(f *sourceFile, d *decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.Ident:
		d.mark(startsSpecs, strings.HasPrefix(n.Name, "RunSpecs") && f.ginkgoName(n) != "")
	case *ast.SelectorExpr:
		d.mark(startsSpecs, strings.HasPrefix(n.Sel.Name, "RunSpecs") && f.ginkgoName(n) != "")
	case *ast.AssignStmt:
		field, ok := n.Lhs[0].(*ast.SelectorExpr)
		d.mark(divertsReport, ok && field.Sel.Name == "JSONReport")
	case *ast.CompositeLit:
		d.mark(divertsReport, f.code.From(ginkgoPath+"/v2/types", n.Type) == "ReporterConfig")
	case *ast.CallExpr:
		d.mark(divertsReport, f.code.From(ginkgoPath+"/v2/types", n.Fun) == "NewDefaultReporterConfig")
		if slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { return syntax.NameOf(arg) == "t" }) {
			callee := f.refOf(n.Fun)
			dotted := callee.Scope == f.scope && !syntax.HasAnyPrefix(callee.Name, "NewWithT", "NewGomegaWithT", "RegisterTestingT")
			foreign := callee.Scope != f.scope && !startsNoSpecs.MatchString(callee.Scope)
			d.mark(mayStartSpecs, !f.mayDeclare(callee) && (dotted || foreign))
		}
	}
}

// A specDraft is a spec that waits to learn which tests start it.
type specDraft struct {
	test    *inventory.Test
	at      position
	pending bool
}

// declare finds the tests that start the specs, and adds the specs to the inventory.
func (specs *specTree) declare(g graph) {
	r := specs.pkg
	if !specs.imported && !startsSpecs.in(g.closure(r.tests...)) {
		return
	}
	runners := g.testsReaching(r, startsSpecs)
	if len(runners) == 0 && specs.first.file == nil {
		return
	}
	for _, f := range r.testFiles {
		for _, t := range f.Tests {
			if slices.Contains(runners, t.Name) {
				t.Framework = ginkgoName
			}
		}
	}
	diverts := g.testsReaching(r, divertsReport)
	if slices.ContainsFunc(runners, func(name string) bool { return slices.Contains(diverts, name) }) {
		// Locks of rules 2 lack the specs of such a suite. They get their rows when they run, unless a link needs one now.
		specs.drafts = specs.linked()
	}
	if len(runners) == 0 {
		if startsSpecs.in(g.closure(r.mains()...)) {
			specs.reportLostLinks()
			specs.reportPending()
			return // The specs run under no test, and the binary's status stands for them.
		}
		runners = g.testsReaching(r, mayStartSpecs)
	}
	specs.place(runners)
	if at := specs.first; len(runners) == 0 {
		r.report(UnrunSuite.New("no test of this package starts its Ginkgo specs").At(at.file.Path, at.line).
			Fix(`Add: func TestSuite(t *testing.T) { RunSpecs(t, "Suite") }`))
	}
}

// linked returns the specs that cover a requirement.
func (specs *specTree) linked() []specDraft {
	return slices.DeleteFunc(slices.Clone(specs.drafts), func(s specDraft) bool { return len(s.test.Covers) == 0 })
}

// reportLostLinks is for a suite that TestMain starts. Its specs get no outcomes, so a requirement would be verified without them.
func (specs *specTree) reportLostLinks() {
	for _, s := range specs.linked() {
		message := "this spec covers " + finding.Some(s.test.Covers) + ", but gets no outcome, since TestMain starts its suite"
		specs.pkg.report(BadDirective.New(message).At(s.at.file.Path, s.at.line).
			Fix(`Start the suite from a test: func TestSuite(t *testing.T) { RunSpecs(t, "Suite") }`))
	}
}

// reportPending is for a suite that TestMain starts. Only the source shows that a spec of it is pending.
func (specs *specTree) reportPending() {
	for _, s := range specs.drafts {
		if s.pending && s.at.file.Hidden == "" {
			f := inventory.SkippedTest.New(s.test.Name+" is pending").At(s.at.file.Path, s.at.line)
			specs.pkg.report(f.About(specs.pkg.ImportPath + "." + s.test.Name).Fix("Finish the spec, or delete it."))
		}
	}
}

// place adds the specs to the inventory. Those that have the same text and file become one test.
func (specs *specTree) place(runners []string) {
	placed := map[[2]string]*inventory.Test{}
	for _, s := range specs.drafts {
		key := [2]string{s.test.Name, s.at.file.Path}
		if !s.pending {
			s.test.Specs = []inventory.Spec{{Line: s.at.line, Fingerprint: s.test.Fingerprint}}
		}
		if first := placed[key]; first != nil {
			first.Specs = append(first.Specs, s.test.Specs...)
			first.Covers = syntax.SortedSet(slices.Concat(first.Covers, s.test.Covers))
			first.Fingerprint = fmt.Sprintf("%x", xxh3.HashString128(first.Fingerprint+s.test.Fingerprint).Bytes())
			continue
		}
		placed[key] = s.test
		s.test.Runners = runners
		s.test.Framework = ginkgoName
		specs.pkg.place(s.test, s.at.file, s.at.line)
	}
}

func (g graph) testsReaching(r *sourcePackage, t trait) (names []string) {
	for _, test := range r.tests {
		if t.in(g.closure(test)) {
			names = append(names, test.Name)
		}
	}
	return syntax.SortedSet(names)
}

// checkFocus finds a focus of any version of Ginkgo, which silences every other spec of the suite.
func (f *sourceFile) checkFocus() {
	for _, importPath := range f.code.Imports {
		if !strings.HasPrefix(importPath, ginkgoPath) || f.Hidden != "" {
			continue
		}
		dsl := syntax.SpecDSL(func(expr ast.Expr) string { return f.code.From(importPath, expr) })
		dsl.Walk(f.code.Syntax, func(node syntax.SpecNode, _ []ast.Node) bool {
			f.reportFocus(node)
			return true
		})
	}
}

func (f *sourceFile) reportFocus(node syntax.SpecNode) {
	name := node.Name
	var remedy string
	switch {
	case node.IsHook() || node.Pending:
		return
	case node.Focused:
		name = "F" + name
		remedy = "Change " + name + " to " + node.Name + ", or run `ginkgo unfocus`."
	case slices.ContainsFunc(node.Call.Args, f.isFocusDecorator):
		remedy = "Remove the Focus decorator, or run `ginkgo unfocus`."
	default:
		return
	}
	message := "this " + name + " is focused, so Ginkgo runs no other spec of the suite"
	f.pkg.report(FocusedSpec.New(message).At(f.Path, f.code.Line(node.Call.Pos())).Fix(remedy))
}

func (f *sourceFile) isFocusDecorator(arg ast.Expr) bool {
	return f.code.From(ginkgoPath+"/v2", arg) == "Focus" || f.code.From(ginkgoPath+"/v2/dsl/decorators", arg) == "Focus"
}

func (f *sourceFile) isPendingDecorator(arg ast.Expr) bool {
	return f.code.From(ginkgoPath+"/v2", arg) == "Pending" || f.code.From(ginkgoPath+"/v2/dsl/decorators", arg) == "Pending"
}
