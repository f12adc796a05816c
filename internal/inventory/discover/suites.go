package discover

import (
	"cmp"
	"maps"
	"slices"
)

// A suiteUse is what one package does with a type.
type suiteUse struct {
	suiteType
	// at is where the package's test files declare it, or else where they first make one.
	at position
	// runners holds the tests that can run it, and styles how.
	runners []string
	styles  []*suiteStyle
	// givenTo holds the functions that its runners give it to.
	givenTo []ref
	// handed says that it is plainly given to a runner.
	handed bool
	// escapes says that a value of it goes where it is not followed, so that unseen code may run it.
	escapes bool
	// embedded says that another type of the package embeds it.
	embedded bool
}

// declaredInTestsOf reports whether a test file of the package declares the type.
func (s *suiteUse) declaredInTestsOf(r *sourcePackage) bool {
	return s.dir == r.Dir && s.decl.at.file != nil
}

// isRunIn reports whether a test of the package runs the suite.
func (s *suiteUse) isRunIn(r *sourcePackage) bool {
	// An embedded suite, or another package's, may only be a helper here.
	mayBeHelper := s.embedded || s.dir != r.Dir
	return len(s.runners) > 0 && (s.handed || !mayBeHelper)
}

// hasTest reports whether some framework takes the method for a test.
func (s *suiteUse) hasTest(m method) bool {
	for _, fw := range frameworks {
		if fw.suites != nil && fw.suites.isTest(s, m, slices.Contains(s.styles, fw.suites)) {
			return true
		}
	}
	return false
}

// starts reports whether one of the suite's runners starts the method.
func (s *suiteUse) starts(m method) bool {
	return slices.ContainsFunc(s.styles, func(style *suiteStyle) bool { return style.starts(m) })
}

// findSuites declares the methods of the package's suites. It returns those that
// look as if nothing runs them, which only a look at the whole tree can confirm.
func (g graph) findSuites(r *sourcePackage) []pendingFinding {
	g.markNestedRuns(r)
	suites := g.suitesOf(r)
	if len(suites) == 0 {
		return g.misnamedMethods(r, nil)
	}
	g.findRunners(r, suites)
	g.markSuiteStarters(r, suites)

	pending := g.misnamedMethods(r, suites)
	for _, s := range inOrder(suites) {
		if s.at.file == nil {
			continue
		}
		pending = append(pending, r.lostMethods(s, suites)...)

		for _, m := range s.tests {
			calledDirectly := r.calledByName[m.name] && !s.handed
			if !s.hasTest(m) || r.mayLack(m) || calledDirectly {
				continue
			}
			switch {
			case s.isRunIn(r) && s.starts(m):
				for _, at := range g.placesOf(s, m, r) {
					r.declareMethod(s, m, at)
				}
			case s.declaredInTestsOf(r) && !s.embedded && !s.escapes:
				pending = append(pending, pendingFinding{name: m.name, dir: r.Dir, anywhere: true, confirm: func() { r.unrun(s, m) }})
			}
		}
	}
	return pending
}

// lostMethods returns the package's methods that a running suite does not inherit because their name is ambiguous,
// and that no other suite may run.
func (r *sourcePackage) lostMethods(s *suiteUse, suites map[*decl]*suiteUse) (pending []pendingFinding) {
	for _, m := range s.ambiguous {
		meantToRun := s.isRunIn(r) && s.hasTest(m) && s.starts(m) && slices.Contains(r.testFiles, m.at.file)
		mayRun := func(other *suiteUse) bool {
			return (other.isRunIn(r) || other.escapes) && slices.ContainsFunc(other.tests, m.is)
		}
		if meantToRun && !slices.ContainsFunc(slices.Collect(maps.Values(suites)), mayRun) {
			pending = append(pending, pendingFinding{name: m.name, dir: r.Dir, confirm: func() { r.reportAmbiguous(s, m) }})
		}
	}
	return pending
}

func inOrder(suites map[*decl]*suiteUse) []*suiteUse {
	return slices.SortedFunc(maps.Values(suites), func(a, b *suiteUse) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Scope, b.Scope))
	})
}

// suitesOf finds the types with Test methods that the package declares or makes.
func (g graph) suitesOf(r *sourcePackage) map[*decl]*suiteUse {
	suites := map[*decl]*suiteUse{}
	examined := map[*decl]bool{}
	useOf := func(t *decl) *suiteUse { // It is nil for a type without Test methods.
		if t != nil && !examined[t] {
			examined[t] = true
			if s := g.suiteOf(t); len(s.tests)+len(s.ambiguous) > 0 {
				suites[t] = &suiteUse{suiteType: s}
			}
		}
		return suites[t]
	}

	for _, d := range r.decls {
		if s := useOf(d); s != nil && d.at.file != nil {
			s.at = d.at
		}
		for _, embedded := range d.embeds {
			if s := useOf(g[embedded]); s != nil {
				s.embedded = true
			}
		}
	}

	for _, d := range r.decls {
		for _, made := range d.makes {
			if s := useOf(g.typeOf(made)); s != nil {
				s.noteConstruction(r, d, made)
			}
		}
	}
	return suites
}

// noteConstruction records that a declaration of the package makes a value of the suite.
func (s *suiteUse) noteConstruction(r *sourcePackage, maker *decl, made construction) {
	passedOn := len(made.handedTo) > 0 && !onlyInDeadHelper(maker, made)
	isConstructor := maker.result == s.ref // What it returns is followed from where it is called.
	if passedOn || made.stored && !isConstructor {
		s.escapes = true
	}

	if s.declaredInTestsOf(r) || made.at.file == nil {
		return
	}
	if s.at.file == nil || made.at.compare(s.at) < 0 {
		s.at = made.at
	}
}

// onlyInDeadHelper reports whether a suite goes only to suite.Run, in a helper that nothing calls.
func onlyInDeadHelper(helper *decl, made construction) bool {
	onlyRun := made.at.file != nil && slices.Equal(made.handedTo, []ref{testifyRun})
	neverCalled := !helper.isType && helper.isDead() && helper.Name != "_" // var _ = ... runs without a call.
	return onlyRun && neverCalled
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
			for _, made := range d.makes {
				s := suites[g.typeOf(made)]
				// That a suite makes a value of itself says nothing of who runs it.
				if s == nil || d.dir != r.Dir || d == s.decl {
					continue
				}
				if !slices.Contains(s.runners, test.Name) {
					s.runners = append(s.runners, test.Name)
					s.styles = append(s.styles, styles...)
				}
				s.givenTo = append(s.givenTo, made.handedTo...)
				runsIt := func(callee ref) bool { return callee == testifyRun || g.canRun(callee, s.ref) }
				s.handed = s.handed || slices.ContainsFunc(made.handedTo, runsIt)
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
	embedsSuite := func(d *decl) bool { return slices.Contains(d.embeds, suite) }
	return len(runnersIn(code)) > 0 && !slices.ContainsFunc(code, embedsSuite)
}

// nestsRuns reports whether the code starts a test run of its own inside a test, as the tests of a framework do.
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
