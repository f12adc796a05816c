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
	name:  gocheckName,
	signs: gocheckPaths,
	note:  noteGocheck,
	hooks: []string{"SetUpSuite", "SetUpTest", "TearDownTest", "TearDownSuite"},
	takes: func(f *sourceFile, fn *ast.FuncType) bool { return f.gocheckName(testParameter(fn)) == "C" },
	read:  func(r *sourcePackage) laterStep { return r.findGocheckSuites },
})

func (m method) takesC() bool { return m.takenBy == gocheckName }

func isGocheck(importPath string) bool { return slices.Contains(gocheckPaths, importPath) }

// gocheckRef names a function of gocheck, whichever of its paths it was imported by.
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
	startedUnseen := len(runners) == 0 && g.mayStartUnseen(r)
	for _, s := range inOrder(suites) {
		sites, passedToSuite := registered[s.decl]
		goesElsewhere := s.escapes && !passedToSuite
		mayBeRegisteredUnseen := goesElsewhere || s.embedded || s.dir != r.Dir
		for _, m := range s.tests {
			m.test.Framework = gocheckName
			switch {
			case !m.takesC() || r.mayLack(m):
			case len(sites) > 0 && len(runners) > 0:
				s.runners = runners
				g.declareRegistered(r, s, m, sites)
			case len(sites) > 0 && !startedUnseen:
				r.unrunGocheck(s, m, "Add: func Test(t *testing.T) { check.TestingT(t) }")
			case len(sites) == 0 && !mayBeRegisteredUnseen && !r.calledByName[m.name]:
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

// markGocheckRunners sets the framework of the tests that reach check.TestingT, and returns their names.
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

// gocheckRegistrations returns where the test files give each type to check.Suite. A type that is given
// to it only in functions that nothing calls is in the map, with no position.
func (g graph) gocheckRegistrations(r *sourcePackage) map[*decl][]position {
	isSuiteFunction := func(callee ref) bool {
		return callee.Name == "Suite" && (g[callee] == nil || isGocheck(callee.Scope))
	}
	sites := map[*decl][]position{}
	for _, d := range r.decls {
		if !d.mentions(gocheckRef("Suite")) {
			continue
		}
		for _, made := range d.makes {
			if made.at.file == nil || !slices.ContainsFunc(made.handedTo, isSuiteFunction) {
				continue
			}
			suite := g.registeredType(made)
			if suite == nil {
				continue
			}
			if _, listed := sites[suite]; !listed {
				sites[suite] = nil
			}
			if neverCalled := d.isFunc && d.isDead(); !neverCalled {
				sites[suite] = append(sites[suite], made.at)
			}
		}
	}
	return sites
}

// registeredType is typeOf, which also looks through a variable of the package to the value that it is declared with.
func (g graph) registeredType(made construction) *decl {
	if t := g.typeOf(made); t != nil {
		return t
	}
	variable := g[made.of]
	if variable == nil || variable.isFunc || len(variable.makes) == 0 {
		return nil
	}
	return g.typeOf(variable.makes[0])
}

var starterName = regexp.MustCompile(`Test|Run|Main|Check|Suite|Start`)

// mayStartUnseen reports whether the suites may be started with a configuration of their own, or by a helper of another module.
func (g graph) mayStartUnseen(r *sourcePackage) bool {
	for _, d := range g.closure(slices.Concat(r.tests, r.mains())...) {
		for _, used := range d.uses {
			if used == gocheckRef("RunAll") || used == gocheckRef("TestingT") {
				return true
			}
			host, _, _ := strings.Cut(used.Scope, "/")
			inOtherModule := strings.Contains(host, ".") && !r.inTree[strings.TrimSuffix(used.Scope, "_test")]
			isHelper := inOtherModule && !isGocheck(used.Scope)
			if isHelper && d.Name != "_" && starterName.MatchString(used.Name) {
				return true
			}
		}
	}
	return false
}

// declareRegistered declares a method of a registered suite. If the method is always built, and each call of check.Suite
// stands in another file that some builds leave out, the test is placed at those calls: it runs only where they are built.
func (g graph) declareRegistered(r *sourcePackage, s *suiteUse, m method, sites []position) {
	places := g.placesOf(s, m, r)
	builtWithMethod := func(site position) bool {
		return !site.file.conditional() || site.file == cmp.Or(m.at.file, s.at.file)
	}
	if !m.conditional && !slices.ContainsFunc(sites, builtWithMethod) {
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
			r.LookAlikes[i] = f.Fix(remedy)
		}
	}
}
