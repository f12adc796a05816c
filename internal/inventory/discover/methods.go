package discover

import (
	"fmt"
	"go/ast"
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
	if typeName == "" {
		return
	}
	if !strings.HasPrefix(fn.Name.Name, "Test") {
		f.noteNearMiss(fn, typeName)
		return
	}
	m := f.methodOf(fn)

	t := syntax.FirstName(fn.Type.Params)
	if m.bare {
		t = syntax.FirstName(fn.Recv) // The suite stands in for a T.
	}
	if m.takesT || m.bare {
		m.test = f.readBody(fn, t)
		m.warnings = f.bodies().Warnings(fn, syntax.NameOf(t), false)
	} else if m.takenBy != "" {
		m.test = f.readBody(fn, nil)
		m.warnings = f.bodies().Warnings(fn, syntax.NameOf(t), false)
	}

	d := f.pkg.decls[f.own(typeName)]
	d.methods = append(d.methods, m)
}

// methodOf returns what the name and signature of a method say.
func (f *sourceFile) methodOf(fn *ast.FuncDecl) method {
	return method{
		name:        fn.Name.Name,
		at:          f.position(fn.Pos()),
		takesT:      f.testingParameter(fn.Type) == "T",
		bare:        fn.Type.Params.NumFields()+fn.Type.Results.NumFields() == 0,
		takenBy:     f.frameworkTaking(fn.Type),
		conditional: f.conditional(),
	}
}

// frameworkTaking returns the name of the framework whose tests have this signature, or "".
func (f *sourceFile) frameworkTaking(signature *ast.FuncType) string {
	for _, fw := range frameworks {
		if fw.takes != nil && fw.takes(f, signature) {
			return fw.name
		}
	}
	return ""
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
	// ambiguous holds the methods that it does not inherit, since two embedded types have their name at one depth.
	ambiguous []method
}

// suiteOf collects the methods that go would promote: for each name the one at the
// shallowest depth of embedding, unless two types at that depth have it.
func (g graph) suiteOf(d *decl) suiteType {
	s := suiteType{decl: d}
	shadowed := map[string]bool{}
	seen := map[*decl]bool{d: true}
	differsByPlatform := false
	for level := []*decl{d}; len(level) > 0; {
		owners := methodOwners(level)
		if !differsByPlatform {
			s.ambiguous = append(s.ambiguous, clashingMethods(level, shadowed)...)
		}

		var next []*decl
		for _, t := range level {
			for _, m := range t.methods {
				if !shadowed[m.name] && len(owners[m.name]) == 1 {
					s.tests = append(s.tests, m)
				}
			}
			differsByPlatform = differsByPlatform || len(t.variants) > 1
			s.redirected = s.redirected || redirects.of(t)
			s.ancestors = append(s.ancestors, t.embeds...)
			for _, embedded := range t.embeds {
				if inner := g[embedded]; inner != nil && !seen[inner] {
					seen[inner] = true
					next = append(next, inner)
				}
			}
		}

		for name := range owners {
			shadowed[name] = true
		}
		level = next
	}
	return s
}

// clashingMethods returns the methods whose name several of the types have in every build, unless that name is shadowed.
func clashingMethods(types []*decl, shadowed map[string]bool) []method {
	var methods []method
	count := map[string]int{}
	for _, t := range types {
		for _, m := range t.methods {
			if !m.conditional && !shadowed[m.name] {
				methods = append(methods, m)
				count[m.name]++
			}
		}
	}
	return slices.DeleteFunc(methods, func(m method) bool { return count[m.name] < 2 })
}

// methodOwners maps the name of each method to those of the types that declare it.
func methodOwners(types []*decl) map[string][]*decl {
	owners := map[string][]*decl{}
	for _, t := range types {
		for _, m := range t.methods {
			if !slices.Contains(owners[m.name], t) {
				owners[m.name] = append(owners[m.name], t)
			}
		}
	}
	return owners
}

// mayLack reports whether the package's test binary may not hold a method: it is declared in another
// package's test file, which no importer sees, or in an ordinary file that some builds leave out.
func (r *sourcePackage) mayLack(m method) bool {
	if m.at.file == nil {
		return m.conditional
	}
	return !slices.Contains(r.testFiles, m.at.file)
}

// placesOf returns where the suite stands. One that several platforms declare stands at each declaration that has the method.
func (g graph) placesOf(s *suiteUse, m method, r *sourcePackage) (places []position) {
	if len(s.variants) < 2 || s.dir != r.Dir {
		return []position{s.at}
	}
	for _, v := range s.variants {
		onPlatform := g.suiteOf(&decl{embeds: v.embeds, methods: s.methods})
		if slices.ContainsFunc(onPlatform.tests, m.is) {
			places = append(places, v.at)
		}
	}
	return places
}

// declareMethod adds a method of the suite that stands at a position to the inventory. The test is placed at the method if
// that is in a test file of this package, and otherwise at the suite. An inherited method is also placed at the suite
// if some builds leave out the suite but none the method.
func (r *sourcePackage) declareMethod(s *suiteUse, m method, at position) *inventory.Test {
	inherited := !slices.ContainsFunc(s.methods, m.is)
	suiteIsBuiltLess := inherited && at.file.conditional() && !m.conditional
	if !suiteIsBuiltLess && slices.Contains(r.testFiles, m.at.file) {
		at = m.at
	}
	t := m.test.Test
	t.Name = s.Name + "." + m.name
	t.Kind = inventory.KindMethod
	t.Runners = slices.Sorted(slices.Values(s.runners))
	t.DropsPrefix = m.takesT

	subtestsStayBelow := m.takesT || s.embedsTestify() && !s.redirected
	t.Subtests = slices.Clone(t.Subtests)
	for i := range t.Subtests {
		sub := &t.Subtests[i]
		sub.Owed = sub.Owed && subtestsStayBelow
		if at != m.at {
			sub.Line = at.line
		}
	}

	if m.at.file != nil {
		m.at.file.claim(m.test.directiveLines)
	}
	if slices.ContainsFunc(at.file.Tests, func(other *inventory.Test) bool { return other.Name == t.Name }) {
		return &t // Two imported packages have a suite of this name.
	}
	r.place(&t, at.file, at.line)
	if at == m.at {
		r.reportOn(&t, m.warnings)
	}
	return &t
}

// unrun declares a method that nothing runs, and adds it to its suite's one finding.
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

// reportAmbiguous reports a method that a suite seems to inherit, and does not.
func (r *sourcePackage) reportAmbiguous(s *suiteUse, m method) {
	message := fmt.Sprintf("nothing runs this %s: two types that %s embeds have one, so go gives it neither", m.name, s.Name)
	f := UnrunSuite.New(message).At(m.at.file.Path, m.at.line).About(r.ImportPath + "." + s.Name)
	r.report(f.Fix("Rename one of the two methods."))
}
