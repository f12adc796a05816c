package discover

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var UnrunSuite = finding.Rule{
	Code: "unrun-suite", Severity: finding.Error, Decided: finding.Statically,
	What:   "A type has test methods, or a package has specs, and nothing runs them.",
	Why:    "go runs no method or spec. Without a test that hands them to a runner, the whole suite is dead code.",
	Remedy: "Add a test that runs the suite.",
}

// noteMethod keeps a method that could be a suite's test, or could hide an inherited one.
func (f *sourceFile) noteMethod(fn *ast.FuncDecl) {
	typeName := syntax.ReceiverType(fn)
	if !strings.HasPrefix(fn.Name.Name, "Test") || typeName == "" {
		return
	}
	m := method{
		name: fn.Name.Name, at: f.position(fn.Pos()), takesT: f.testingParameter(fn.Type) == "T",
		bare: fn.Type.Params.NumFields()+fn.Type.Results.NumFields() == 0, conditional: f.conditional(),
	}
	t := syntax.FirstName(fn.Type.Params)
	if m.bare {
		t = syntax.FirstName(fn.Recv)
	}
	if m.takesT || m.bare {
		m.test = f.readBody(fn, t)
		m.warnings = f.bodies().Warnings(fn, syntax.NameOf(t), false)
	} else if i := slices.IndexFunc(frameworks, func(fw finder) bool { return fw.takes != nil && fw.takes(f, fn.Type) }); i >= 0 {
		m.takenBy = frameworks[i].name
		m.test = f.readBody(fn, nil)
		m.warnings = f.bodies().Warnings(fn, syntax.NameOf(t), false)
	}
	d := f.pkg.decls[f.own(typeName)]
	d.methods = append(d.methods, m)
}

func (m method) is(other method) bool { return m.at == other.at && m.name == other.name }

const redirects trait = "has a Run that may not start a subtest of the method which calls it"

// A suiteType is a type with its tests, inherited ones included.
type suiteType struct {
	*decl
	// ancestors holds the types that it embeds, however indirectly.
	ancestors []ref
	// redirected says that the subtests of its methods can turn up elsewhere.
	redirected bool
	tests      []method
}

// suiteOf collects the methods that go would promote: for each name those of
// the shallowest depth, unless two types there have it.
func (g graph) suiteOf(d *decl) suiteType {
	s := suiteType{decl: d}
	taken := map[string]bool{}
	seen := map[*decl]bool{d: true}
	for level := []*decl{d}; len(level) > 0; {
		var next []*decl
		owners := map[string][]*decl{}
		for _, t := range level {
			for _, m := range t.methods {
				if !slices.Contains(owners[m.name], t) {
					owners[m.name] = append(owners[m.name], t)
				}
			}
			s.redirected = s.redirected || redirects.of(t)
			s.ancestors = append(s.ancestors, t.embeds...)
			for _, embedded := range t.embeds {
				if inner := g[embedded]; inner != nil && !seen[inner] {
					seen[inner] = true
					next = append(next, inner)
				}
			}
		}
		for _, t := range level {
			for _, m := range t.methods {
				if !taken[m.name] && len(owners[m.name]) == 1 {
					s.tests = append(s.tests, m)
				}
			}
		}
		for name := range owners {
			taken[name] = true
		}
		level = next
	}
	return s
}

func nestsRuns(code []*decl) bool { return mentions(code, ref{Scope: "testing", Name: "RunTests"}) }

func (g graph) markNestedRuns(r *sourcePackage) {
	if !nestsRuns(slices.Collect(maps.Values(r.decls))) {
		return
	}
	for _, f := range r.testFiles {
		for _, t := range f.Tests {
			if d := r.decls[f.own(t.Name)]; d != nil {
				t.NestsRuns = nestsRuns(g.closure(d))
			}
		}
	}
}

// A suiteUse is what one package does with a type.
type suiteUse struct {
	suiteType
	at position
	// runners holds the tests that can run it, and styles how.
	runners []string
	styles  []*suiteStyle
	// handed says that it is plainly given to a runner, and escapes that it goes somewhere unknown.
	handed, escapes, embedded bool
	// givenTo holds the functions that its runners give it to.
	givenTo []ref
}

// findSuites declares the methods of the package's suites. It returns those that
// look as if nothing runs them, which only a look at the whole tree can confirm.
func (g graph) findSuites(r *sourcePackage) []pendingFinding {
	g.markNestedRuns(r)
	suites := g.suitesOf(r)
	if len(suites) == 0 {
		return nil
	}
	g.findRunners(r, suites)
	var pending []pendingFinding
	for _, s := range inOrder(suites) {
		// Another package's suite may only be a helper here.
		run := len(s.runners) > 0 && (s.handed || !s.embedded && s.dir == r.Dir)
		for _, m := range s.tests {
			fits := slices.ContainsFunc(frameworks, func(fw finder) bool {
				return fw.suites != nil && fw.suites.isTest(s, m, slices.Contains(s.styles, fw.suites))
			})
			switch {
			case !fits || r.mayLack(m) || s.at.file == nil || r.calledByName[m.name] && !s.handed:
			case run && slices.ContainsFunc(s.styles, func(style *suiteStyle) bool { return style.starts(m) }):
				for _, at := range g.placesOf(s, m, r) {
					r.declareMethod(s, m, at)
				}
			case !s.embedded && !s.escapes && s.dir == r.Dir && s.decl.at.file != nil:
				pending = append(pending, pendingFinding{name: m.name, dir: r.Dir, anywhere: true, confirm: func() { r.unrun(s, m) }})
			}
		}
	}
	return pending
}

func inOrder(suites map[*decl]*suiteUse) []*suiteUse {
	return slices.SortedFunc(maps.Values(suites), func(a, b *suiteUse) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Scope, b.Scope))
	})
}

// mayLack reports whether the package's binary may not hold a method. No importer sees another package's test files,
// and its other files may not be built.
func (r *sourcePackage) mayLack(m method) bool {
	return !slices.Contains(r.testFiles, m.at.file) && (m.at.file != nil || m.conditional)
}

// suitesOf finds the types with Test methods that the package declares or makes.
func (g graph) suitesOf(r *sourcePackage) map[*decl]*suiteUse {
	suites := map[*decl]*suiteUse{}
	known := map[*decl]bool{}
	of := func(t *decl) *suiteUse {
		if t != nil && !known[t] {
			known[t] = true
			if s := g.suiteOf(t); len(s.tests) > 0 {
				suites[t] = &suiteUse{suiteType: s}
			}
		}
		return suites[t]
	}
	for _, d := range r.decls {
		if s := of(d); s != nil && d.at.file != nil {
			s.at = d.at
		}
		for _, embedded := range d.embeds {
			if s := of(g[embedded]); s != nil {
				s.embedded = true
			}
		}
	}
	for _, d := range r.decls {
		for _, m := range d.makes {
			s := of(g.typeOf(m))
			if s == nil {
				continue
			}
			// What a constructor returns is followed from where that is called.
			s.escapes = s.escapes || len(m.handedTo) > 0 && !onlyInDeadHelper(d, m) || m.stored && d.result != s.ref
			if own := s.dir == r.Dir && s.decl.at.file != nil; !own && m.at.file != nil && (s.at.file == nil || m.at.compare(s.at) < 0) {
				s.at = m.at
			}
		}
	}
	return suites
}

// onlyInDeadHelper reports whether a suite goes only to suite.Run, in a helper that nothing calls.
func onlyInDeadHelper(helper *decl, m construction) bool {
	return m.at.file != nil && slices.Equal(m.handedTo, []ref{testifyRun}) && !helper.isType && helper.isDead() && helper.Name != "_"
}

// findRunners looks for the tests that both make a suite and reach a runner.
func (g graph) findRunners(r *sourcePackage, suites map[*decl]*suiteUse) {
	for _, test := range r.tests {
		code := g.closure(test)
		styles := runnersIn(code)
		if len(styles) == 0 || nestsRuns(code) { // A suite in a nested run is a fixture.
			continue
		}
		for _, d := range code {
			for _, m := range d.makes {
				s := suites[g.typeOf(m)]
				// That a suite makes a value of itself says nothing of who runs it.
				if s == nil || d.dir != r.Dir || d == s.decl {
					continue
				}
				if !slices.Contains(s.runners, test.Name) {
					s.runners = append(s.runners, test.Name)
					s.styles = append(s.styles, styles...)
				}
				s.givenTo = append(s.givenTo, m.handedTo...)
				runsIt := func(callee ref) bool { return callee == testifyRun || g.canRun(callee, s.ref) }
				s.handed = s.handed || slices.ContainsFunc(m.handedTo, runsIt)
			}
		}
	}
}

// canRun reports whether a function can run a suite as it is, and not as a part of another.
func (g graph) canRun(function, suite ref) bool {
	if g[function] == nil {
		return false
	}
	code := g.closure(g[function])
	return len(runnersIn(code)) > 0 && !slices.ContainsFunc(code, func(d *decl) bool { return slices.Contains(d.embeds, suite) })
}

// placesOf returns where the suite stands. One that several platforms declare stands at each declaration that has the method.
func (g graph) placesOf(s *suiteUse, m method, r *sourcePackage) (places []position) {
	if len(s.variants) < 2 || s.dir != r.Dir {
		return []position{s.at}
	}
	for _, v := range s.variants {
		if slices.ContainsFunc(g.suiteOf(&decl{embeds: v.embeds, methods: s.methods}).tests, m.is) {
			places = append(places, v.at)
		}
	}
	return places
}

// declareMethod places a method where a test file of this package declares it.
// An inherited one stands at its suite otherwise, or if fewer builds have the suite.
func (r *sourcePackage) declareMethod(s *suiteUse, m method, at position) *inventory.Test {
	inherited := !slices.ContainsFunc(s.methods, m.is)
	if narrower := inherited && at.file.conditional() && !m.conditional; !narrower && slices.Contains(r.testFiles, m.at.file) {
		at = m.at
	}
	t := m.test.Test
	t.Name = s.Name + "." + m.name
	t.Kind = inventory.KindMethod
	t.Runners = slices.Sorted(slices.Values(s.runners))
	t.DropsPrefix = m.takesT
	t.Subtests = slices.Clone(t.Subtests)
	for i := range t.Subtests {
		sub := &t.Subtests[i]
		sub.Owed = sub.Owed && (m.takesT || s.embedsTestify() && !s.redirected)
		if at != m.at {
			sub.Line = at.line
		}
	}
	if m.at.file != nil {
		m.at.file.claim(m.test.directiveLines)
	}
	if slices.ContainsFunc(at.file.Tests, func(other *inventory.Test) bool { return other.Name == t.Name }) {
		return &t // Namesakes of two imported packages.
	}
	r.place(&t, at.file, at.line)
	if at == m.at {
		r.reportOn(&t, m.warnings)
	}
	return &t
}

// unrun reports a suite once, and keeps its methods in the inventory.
func (r *sourcePackage) unrun(s *suiteUse, m method) {
	s.runners = nil
	t := r.declareMethod(s, method{name: m.name, at: m.at, conditional: m.conditional, test: m.test}, s.at)
	id := r.ImportPath + "." + s.Name
	i := slices.IndexFunc(r.LookAlikes, func(f finding.Finding) bool { return f.Code == UnrunSuite.Code && f.Test == id })
	if i < 0 {
		remedy := fmt.Sprintf("Hand %s to the runner of your suites, or make its methods functions.", s.Name)
		if s.embedsTestify() {
			remedy = fmt.Sprintf("Add: func Test%s(t *testing.T) { suite.Run(t, new(%s)) }", upperFirst(s.Name), s.Name)
		}
		i = len(r.LookAlikes)
		r.LookAlikes = append(r.LookAlikes, UnrunSuite.New("").At(s.at.file.Path, s.at.line).About(id).Fix(remedy))
	}
	f := &r.LookAlikes[i]
	f.Subjects = append(f.Subjects, t.ID)
	names := make([]string, len(f.Subjects))
	for i, subject := range f.Subjects {
		names[i] = strings.TrimPrefix(subject, id+".")
	}
	f.Message = fmt.Sprintf("nothing runs these methods of %s: %s", s.Name, finding.Some(names))
}
