package declare

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/cases"
	"github.com/canonrun/canonrun/internal/inventory"
)

var gocheckPaths = []string{"gopkg.in/check.v1", "launchpad.net/gocheck", "github.com/pingcap/check", "github.com/go-check/check"}

// gocheck runs the methods TestX(*check.C) of every value that was given to check.Suite, from any test that calls check.TestingT.
var gocheck = framework{signs: gocheckPaths, note: noteGocheck, readPackage: graph.findGocheckSuites}

// gocheckRef stands for one of its functions, under any of its paths.
func gocheckRef(name string) ref { return ref{gocheckPaths[0], name} }

// gocheckName returns what an expression names in gocheck, or "".
func (f *sourceFile) gocheckName(expr ast.Expr) string {
	for _, importPath := range f.code.Imports {
		if slices.Contains(gocheckPaths, importPath) {
			return f.code.From(importPath, expr)
		}
	}
	return ""
}

func (f *sourceFile) takesGocheck(fn *ast.FuncType) bool {
	if testParameter(fn) != "C" {
		return false
	}
	pointer, _ := fn.Params.List[0].Type.(*ast.StarExpr)
	return f.gocheckName(pointer.X) == "C"
}

func noteGocheck(f *sourceFile, d *decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.Ident: // A mention is enough: a helper may be given the function to call.
		if (n.Name == "TestingT" || n.Name == "RunAll") && slices.ContainsFunc(f.code.Syntax.Imports, importsGocheck) {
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

func importsGocheck(spec *ast.ImportSpec) bool {
	return slices.Contains(gocheckPaths, strings.Trim(spec.Path.Value, "\"`"))
}

// findGocheckSuites declares the methods of the suites that are plainly registered and started. Where either is out of sight
// it declares and reports nothing, and the methods get rows as they run.
func (g graph) findGocheckSuites(r *sourcePackage) (pending []pendingFinding) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(r.decls)), (*decl).touchesGocheck) {
		return nil
	}
	runners := g.markGocheckRunners(r)
	suites := g.suitesOf(r)
	maps.DeleteFunc(suites, func(_ *decl, s *suiteUse) bool {
		return s.at.file == nil || !slices.ContainsFunc(s.tests, func(m method) bool { return m.takesC })
	})
	if len(suites) == 0 {
		return nil
	}
	registered, hidden := g.gocheckRegistrations(r), len(runners) == 0 && g.mayStartUnseen(r)
	byName := func(a, b *suiteUse) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.scope, b.scope)) }
	for _, s := range slices.SortedFunc(maps.Values(suites), byName) {
		sites, given := registered[s.decl]
		for _, m := range s.tests {
			m.test.Framework = cases.Gocheck.Name
			switch {
			case !m.takesC || !slices.Contains(r.testFiles, m.at.file) && (m.at.file != nil || m.conditional):
			case len(sites) > 0 && len(runners) > 0:
				s.runners = runners
				g.declareRegistered(r, s, m, sites)
			case len(sites) > 0 && !hidden:
				r.unrunGocheck(s, m, "Add: func Test(t *testing.T) { check.TestingT(t) }")
			case len(sites) == 0 && !s.embedded && (given || !s.escapes) && s.dir == r.Dir && !r.calledByName[m.name]:
				pending = append(pending, pendingFinding{name: m.name, dir: r.Dir, anywhere: true, confirm: func() {
					r.unrunGocheck(s, m, fmt.Sprintf("Add: var _ = check.Suite(&%s{})", s.name))
				}})
			}
		}
	}
	return pending
}

func (d *decl) touchesGocheck() bool {
	return d.mentions(gocheckRef("TestingT")) || d.mentions(gocheckRef("Suite")) ||
		slices.ContainsFunc(d.methods, func(m method) bool { return m.takesC })
}

// markGocheckRunners returns the tests that reach check.TestingT.
func (g graph) markGocheckRunners(r *sourcePackage) (names []string) {
	starts := func(d *decl) bool { return d.mentions(gocheckRef("TestingT")) }
	for _, f := range r.testFiles {
		for _, t := range f.Tests {
			if d := r.decls[ref{f.scope, t.Name}]; t.Kind == inventory.KindTest && slices.ContainsFunc(g.closure(d), starts) {
				t.Framework, names = cases.Gocheck.Name, append(names, t.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// gocheckRegistrations returns where the test files give each type to check.Suite. A function that nothing calls adds only the key.
func (g graph) gocheckRegistrations(r *sourcePackage) map[*decl][]position {
	sites := map[*decl][]position{}
	for _, d := range r.decls {
		for _, m := range d.makes {
			if !d.mentions(gocheckRef("Suite")) || m.at.file == nil || !slices.ContainsFunc(m.handedTo, func(callee ref) bool {
				return callee.name == "Suite" && (g[callee] == nil || slices.Contains(gocheckPaths, callee.scope))
			}) {
				continue
			}
			t := g.typeOf(m)
			if variable := g[m.of]; t == nil && variable != nil && !variable.isFunc && len(variable.makes) > 0 {
				t = g.typeOf(variable.makes[0])
			}
			if dead := d.isFunc && d.unused && d.name != "init" && !ast.IsExported(d.name); t != nil && dead {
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
	roots := slices.Clone(r.tests)
	for _, d := range r.decls {
		if d.name == "TestMain" {
			roots = append(roots, d)
		}
	}
	for _, root := range roots {
		for _, d := range g.closure(root) {
			for _, used := range d.uses {
				host, _, _ := strings.Cut(used.scope, "/")
				foreign := strings.Contains(host, ".") && !r.inTree[strings.TrimSuffix(used.scope, "_test")]
				if used == gocheckRef("RunAll") || used == gocheckRef("TestingT") ||
					foreign && d.name != "_" && !slices.Contains(gocheckPaths, used.scope) && starterName.MatchString(used.name) {
					return true
				}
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
		places, m.at = slices.Clone(sites), position{}
		slices.SortFunc(places, func(a, b position) int { return cmp.Or(cmp.Compare(a.file.Path, b.file.Path), a.line-b.line) })
	}
	for _, at := range places {
		r.declareMethod(s, m, at)
	}
}

func (r *sourcePackage) unrunGocheck(s *suiteUse, m method, remedy string) {
	r.unrun(s, m)
	for i, f := range r.LookAlikes {
		if f.Code == UnrunSuite.Code && f.Test == r.ImportPath+"."+s.name {
			r.LookAlikes[i] = f.Fix(remedy).NewIn(2)
		}
	}
}
