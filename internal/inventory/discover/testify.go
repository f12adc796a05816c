package discover

import (
	"go/ast"
	"slices"
	"strings"
)

const testifySuite = "github.com/stretchr/testify/suite"

var testifyRun = ref{Scope: testifySuite, Name: "Run"}

// testify runs the methods TestX() of a value that is given to suite.Run.
var _ = register(finder{
	signs: []string{testifySuite, ") Test"},
	note:  noteTestify,
	hooks: []string{
		"SetupSuite", "SetupTest", "SetupSubTest", "BeforeTest", "AfterTest", "TearDownSubTest", "TearDownTest", "TearDownSuite",
	},
	suites: &suiteStyle{
		isRunner: func(code []*decl) bool { return mentions(code, testifyRun) },
		isTest:   isTestifyTest,
		starts:   func(m method) bool { return m.bare },
	},
})

func isTestifyTest(s *suiteUse, m method, reached bool) bool {
	if !m.bare {
		return false
	}
	if s.embedsTestify() || slices.Contains(s.givenTo, testifyRun) {
		return true
	}
	// What a type of another module embeds is not known, so its name has to tell.
	mayEmbed := slices.ContainsFunc(s.ancestors, func(r ref) bool { return strings.Contains(r.Name, "Suite") })
	return mayEmbed && s.handed && reached
}

func (s suiteType) embedsTestify() bool {
	return slices.Contains(s.ancestors, ref{Scope: testifySuite, Name: "Suite"})
}

func noteTestify(f *sourceFile, d *decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		overrides := n.Recv != nil && (n.Name.Name == "Run" || n.Name.Name == "T")
		d.mark(redirects, overrides && d.Scope != testifySuite)
	case *ast.SelectorExpr:
		// testify keeps one T for a suite, which parallel tests take from each other.
		swapsT := n.Sel.Name == "Parallel" || n.Sel.Name == "SetT"
		d.mark(redirects, swapsT && d.Scope != testifySuite)
	case *ast.CallExpr:
		if f.refOf(n.Fun) == testifyRun {
			d.uses = append(d.uses, testifyRun)
		}
	}
}
