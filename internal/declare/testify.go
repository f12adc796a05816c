package declare

import (
	"go/ast"
	"slices"
	"strings"
)

const testifySuite = "github.com/stretchr/testify/suite"

var testifyRun = ref{testifySuite, "Run"}

// testify runs the methods TestX() of a value that is given to suite.Run.
var testify = framework{
	signs: []string{testifySuite, ") Test"},
	note:  noteTestify,
	suites: &suiteStyle{
		isRunner: func(code []*decl) bool {
			return slices.ContainsFunc(code, func(d *decl) bool { return d.mentions(testifyRun) })
		},
		isTest: func(s *suiteUse, m method, reached bool) bool {
			// What a type of another module embeds is not known, so its name has to tell.
			mayEmbed := slices.ContainsFunc(s.ancestors, func(r ref) bool { return strings.Contains(r.name, "Suite") })
			return m.bare && (s.embedsTestify() || slices.Contains(s.givenTo, testifyRun) || mayEmbed && s.handed && reached)
		},
		starts: func(m method) bool { return m.bare },
	},
}

func (s suiteType) embedsTestify() bool {
	return slices.Contains(s.ancestors, ref{testifySuite, "Suite"})
}

func noteTestify(f *sourceFile, d *decl, n ast.Node) {
	redirects := false
	switch n := n.(type) {
	case *ast.FuncDecl:
		redirects = n.Recv != nil && (n.Name.Name == "Run" || n.Name.Name == "T")
	case *ast.SelectorExpr:
		// testify keeps one T for a suite, which parallel tests take from each other.
		redirects = n.Sel.Name == "Parallel" || n.Sel.Name == "SetT"
	case *ast.CallExpr:
		if f.refOf(n.Fun) == testifyRun {
			d.uses = append(d.uses, testifyRun)
		}
	}
	d.redirects = d.redirects || redirects && d.scope != testifySuite
}
