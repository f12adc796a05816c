package discover

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// gocheckName is also the name of the reader in runner/framework that gives these tests their outcomes.
const gocheckName = "gocheck"

var gocheckPaths = []string{"gopkg.in/check.v1", "launchpad.net/gocheck", "github.com/pingcap/check", "github.com/go-check/check"}

// gocheck runs the methods TestX(*check.C) of every value that was given to check.Suite, from any test that calls check.TestingT.
var _ = register(finder{
	name: gocheckName, signs: gocheckPaths, note: noteGocheck,
	takes: func(f *sourceFile, fn *ast.FuncType) bool { return f.gocheckName(testParameter(fn)) == "C" },
	read:  func(r *sourcePackage) laterStep { return r.findGocheckSuites },
})

func (m method) takesC() bool { return m.takenBy == gocheckName }

func isGocheck(importPath string) bool { return slices.Contains(gocheckPaths, importPath) }

// gocheckRef stands for one of its functions, under any of its paths.
func gocheckRef(name string) ref { return ref{Scope: gocheckPaths[0], Name: name} }

// gocheckName returns what an expression names in gocheck, or "".
func (f *sourceFile) gocheckName(expr ast.Expr) string {
	for _, importPath := range f.code.Imports {
		if isGocheck(importPath) {
			return f.code.From(importPath, expr)
		}
	}
	return ""
}

func noteGocheck(f *sourceFile, d *decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.Ident: // A mention is enough: a helper may be given the function to call.
		if (n.Name == "TestingT" || n.Name == "RunAll") && slices.ContainsFunc(f.code.Imports, isGocheck) {
			d.uses = append(d.uses, gocheckRef(n.Name))
		}
	case *ast.CallExpr:
		if len(n.Args) != 1 || f.gocheckName(n.Fun) != "Suite" {
			return
		}
		d.uses = append(d.uses, gocheckRef("Suite"))
		arg := n.Args[0]
		if address, ok := arg.(*ast.UnaryExpr); ok {
			arg = address.X
		}
		// A variable of the package stands for the value that it is declared with.
		if variable := f.refOf(arg); f.pkg.decls[variable] != nil {
			d.makes = append(d.makes, construction{of: variable, at: f.position(n.Pos()), handedTo: []ref{gocheckRef("Suite")}})
		}
	}
}

// findGocheckSuites declares the methods of the suites that are plainly registered and started. Where either is out of sight
// it declares and reports nothing, and the methods get rows as they run.
func (r *sourcePackage) findGocheckSuites(g graph) (pending []pendingFinding) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(r.decls)), (*decl).touchesGocheck) {
		return nil
	}
	runners := g.markGocheckRunners(r)
	suites := g.suitesOf(r)
	maps.DeleteFunc(suites, func(_ *decl, s *suiteUse) bool {
		return s.at.file == nil || !slices.ContainsFunc(s.tests, method.takesC)
	})
	if len(suites) == 0 {
		return nil
	}
	registered := g.gocheckRegistrations(r)
	hidden := len(runners) == 0 && g.mayStartUnseen(r)
	for _, s := range inOrder(suites) {
		sites, given := registered[s.decl]
		for _, m := range s.tests {
			m.test.Framework = gocheckName
			switch {
			case !m.takesC() || r.mayLack(m):
			case len(sites) > 0 && len(runners) > 0:
				s.runners = runners
				g.declareRegistered(r, s, m, sites)
			case len(sites) > 0 && !hidden:
				r.unrunGocheck(s, m, "Add: func Test(t *testing.T) { check.TestingT(t) }")
			case len(sites) == 0 && !s.embedded && (given || !s.escapes) && s.dir == r.Dir && !r.calledByName[m.name]:
				pending = append(pending, pendingFinding{name: m.name, dir: r.Dir, anywhere: true, confirm: func() {
					r.unrunGocheck(s, m, fmt.Sprintf("Add: var _ = check.Suite(&%s{})", s.Name))
				}})
			}
		}
	}
	return pending
}

func (d *decl) touchesGocheck() bool {
	return d.mentions(gocheckRef("TestingT")) || d.mentions(gocheckRef("Suite")) ||
		slices.ContainsFunc(d.methods, method.takesC)
}

// markGocheckRunners returns the tests that reach check.TestingT.
func (g graph) markGocheckRunners(r *sourcePackage) (names []string) {
	for _, f := range r.testFiles {
		for _, t := range f.Tests {
			if t.Kind == inventory.KindTest && mentions(g.closure(r.decls[f.own(t.Name)]), gocheckRef("TestingT")) {
				t.Framework = cmp.Or(t.Framework, gocheckName)
				names = append(names, t.Name)
			}
		}
	}
	return syntax.SortedSet(names)
}

// gocheckRegistrations returns where the test files give each type to check.Suite. A function that nothing calls adds only the key.
func (g graph) gocheckRegistrations(r *sourcePackage) map[*decl][]position {
	sites := map[*decl][]position{}
	for _, d := range r.decls {
		for _, m := range d.makes {
			if !d.mentions(gocheckRef("Suite")) || m.at.file == nil || !slices.ContainsFunc(m.handedTo, func(callee ref) bool {
				return callee.Name == "Suite" && (g[callee] == nil || isGocheck(callee.Scope))
			}) {
				continue
			}
			t := g.typeOf(m)
			if variable := g[m.of]; t == nil && variable != nil && !variable.isFunc && len(variable.makes) > 0 {
				t = g.typeOf(variable.makes[0])
			}
			if t != nil && d.isFunc && d.isDead() {
				sites[t] = append([]position{}, sites[t]...)
			} else if t != nil {
				sites[t] = append(sites[t], m.at)
			}
		}
	}
	return sites
}

var starterName = regexp.MustCompile(`Test|Run|Main|Check|Suite|Start`)

// mayStartUnseen reports whether the suites may be started with a configuration of their own, or by a helper of another module.
func (g graph) mayStartUnseen(r *sourcePackage) bool {
	for _, d := range g.closure(slices.Concat(r.tests, r.mains())...) {
		for _, used := range d.uses {
			host, _, _ := strings.Cut(used.Scope, "/")
			foreign := strings.Contains(host, ".") && !r.inTree[strings.TrimSuffix(used.Scope, "_test")]
			if used == gocheckRef("RunAll") || used == gocheckRef("TestingT") ||
				foreign && d.Name != "_" && !isGocheck(used.Scope) && starterName.MatchString(used.Name) {
				return true
			}
		}
	}
	return false
}

// declareRegistered places a method at its suite's registrations if only some of the builds that have the method have those.
func (g graph) declareRegistered(r *sourcePackage, s *suiteUse, m method, sites []position) {
	places := g.placesOf(s, m, r)
	narrower := func(site position) bool {
		return site.file.conditional() && site.file != cmp.Or(m.at.file, s.at.file)
	}
	if !m.conditional && !slices.ContainsFunc(sites, func(site position) bool { return !narrower(site) }) {
		if m.at.file != nil {
			m.at.file.claim(m.test.directiveLines)
		}
		places = slices.Clone(sites)
		m.at = position{}
		slices.SortFunc(places, position.compare)
	}
	for _, at := range places {
		r.declareMethod(s, m, at)
	}
}

func (r *sourcePackage) unrunGocheck(s *suiteUse, m method, remedy string) {
	r.unrun(s, m)
	for i, f := range r.LookAlikes {
		if f.Code == UnrunSuite.Code && f.Test == r.ImportPath+"."+s.Name {
			r.LookAlikes[i] = f.Fix(remedy).NewIn(2)
		}
	}
}
