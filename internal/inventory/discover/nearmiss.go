package discover

import (
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// nearTest matches the name of a method whose prefix is misspelt or switched off, as in testRefund, XTestRefund and TsetRefund.
var nearTest = regexp.MustCompile(`^(?i:[_x]*(disabled?|skip)?_*t(est|set|ets))[\p{Lu}\d_]`)

// noteNearMiss keeps a method of a test file whose name is nearly that of a suite's test or hook.
func (f *sourceFile) noteNearMiss(fn *ast.FuncDecl, typeName string) {
	name := fn.Name.Name
	if !inventory.IsTestFile(f.Path) || f.Hidden != "" || fn.Body == nil {
		return
	}
	isHook := slices.ContainsFunc(frameworks, func(fw finder) bool { return hookLike(fw.hooks, name) != "" })
	isTest := nearTest.MatchString(name) && !syntax.Contains(fn.Body, callsHelper)
	if isHook || isTest {
		d := f.pkg.decls[f.own(typeName)]
		if len(d.nearMisses) == 0 {
			f.pkg.withNearMisses = append(f.pkg.withNearMisses, d)
		}
		d.nearMisses = append(d.nearMisses, f.methodOf(fn))
	}
}

func callsHelper(n ast.Node) bool {
	_, name, _ := syntax.MethodCall(n)
	return name == "Helper"
}

// hookLike returns the hook from which a name differs in the case of its letters at most, or "".
func hookLike(hooks []string, name string) string {
	if i := slices.IndexFunc(hooks, func(hook string) bool { return strings.EqualFold(hook, name) }); i >= 0 {
		return hooks[i]
	}
	return ""
}

// misnamedMethods returns the methods that a suite's runner would call under another name.
func (g graph) misnamedMethods(r *sourcePackage, suites map[*decl]*suiteUse) (pending []pendingFinding) {
	for _, d := range r.withNearMisses {
		s := suites[d]
		if s == nil {
			s = &suiteUse{suiteType: g.suiteOf(d)}
		}
		for _, m := range d.nearMisses {
			proper := s.properName(m)
			if proper == "" {
				continue
			}
			message := fmt.Sprintf("%s.%s looks like %s, but the suite does not run it and nothing refers to it", s.Name, m.name, proper)
			f := MisnamedTest.New(message).At(m.at.file.Path, m.at.line).About(r.ImportPath + "." + s.Name + "." + m.name)
			f = f.Fix(fmt.Sprintf("Rename it to %s, or call it, or delete it.", proper))
			f.Since = 3
			pending = append(pending, pendingFinding{name: m.name, dir: r.Dir, confirm: func() { r.report(f) }})
		}
	}
	return pending
}

// properName returns the name under which the suite would run a method. It is empty if there is none, or if the method has it.
func (s *suiteUse) properName(m method) (proper string) {
	if nearTest.MatchString(m.name) {
		if s.hasTest(m) || m.takenBy != "" && len(s.tests) > 0 {
			return properName(m.name, "Test")
		}
		return ""
	}
	for _, fw := range frameworks {
		hook := hookLike(fw.hooks, m.name)
		if hook == "" || !s.belongsTo(fw) {
			continue
		}
		if hook == m.name {
			return ""
		}
		proper = hook
	}
	return proper
}

// belongsTo reports whether the type is a suite of a framework.
func (s *suiteUse) belongsTo(fw finder) bool {
	if fw.suites != nil {
		return fw.suites.isTest(s, method{bare: true}, slices.Contains(s.styles, fw.suites))
	}
	return slices.ContainsFunc(s.tests, func(m method) bool { return m.takenBy == fw.name })
}
