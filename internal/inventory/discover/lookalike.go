package discover

import (
	"fmt"
	"go/ast"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var MisplacedTest = finding.Rule{
	Code: "misplaced-test", Severity: finding.Error, Decided: finding.Statically,
	What:   "A function with a test's name and signature is not in a _test.go file, and nothing in the tree refers to it.",
	Why:    "go looks for tests only in files that end in _test.go, so x_test_windows.go and x_tests.go hold none.",
	Remedy: "Move it to a _test.go file. Waive one that is exported for other modules to call.",
}

var MisnamedTest = finding.Rule{
	Code: "misnamed-test", Severity: finding.Error, Decided: finding.Statically,
	What:   "A function, variable or suite's method in a test file looks like a test or a hook but lacks its name, and nothing refers to it.",
	Why:    "go runs neither Testfoo nor testFoo, testify does not call TeardownTest, and nothing is said of an unused function.",
	Remedy: "Rename it, call it, or delete it.",
}

// prefixOf maps a parameter's type to the prefix that go wants with it.
var prefixOf = map[string]string{"T": "Test", "B": "Benchmark", "F": "Fuzz", "M": "TestMain"}

func (f *sourceFile) lookAlike(code finding.Rule, at ast.Node, name, message string) finding.Finding {
	return code.New(message).At(f.Path, f.code.Line(at.Pos())).About(f.pkg.ImportPath + "." + name)
}

func (r *sourcePackage) report(f finding.Finding) { r.LookAlikes = append(r.LookAlikes, f) }

// unlessUsed reports a finding about a declaration, unless something else in the tree refers to it.
// The files that are not parsed are searched later, by confirmUnused.
func (f *sourceFile) unlessUsed(name string, declaration ast.Node, found finding.Finding) {
	r := f.pkg
	key := f.own(name)
	selfMentions := 0
	for _, node := range r.typed.Declarations[key] {
		for n := range ast.Preorder(node) {
			if id, ok := n.(*ast.Ident); ok && f.refOf(id) == key {
				selfMentions++
			}
		}
	}
	if name == "_" || r.mentioned[key] > selfMentions {
		return
	}

	pending := pendingFinding{
		name:    name,
		dir:     r.Dir,
		file:    f.Path,
		from:    int(declaration.Pos() - f.code.Syntax.FileStart),
		to:      int(declaration.End() - f.code.Syntax.FileStart),
		confirm: func() { r.report(found) },
	}
	if ast.IsExported(name) && !inventory.IsTestFile(f.Path) {
		pending.importPath = r.ImportPath
	}
	r.pending = append(r.pending, pending)
}

// checkMisnamed is for a function or variable of a test file that go does not take for a test.
func (f *sourceFile) checkMisnamed(name string, signature *ast.FuncType, body *ast.BlockStmt, declaration ast.Node) {
	prefix := prefixOf[f.testingParameter(signature)]
	namedLikeExample := strings.HasPrefix(strings.ToLower(strings.TrimLeft(name, "_")), "example")
	if namedLikeExample && syntax.OutputComment(f.code.Syntax, body) != nil {
		prefix = "Example"
	}
	helpsTestMain := prefix == "TestMain" && !strings.EqualFold(strings.Trim(name, "_"), prefix)
	if prefix == "" || body == nil || helpsTestMain {
		return
	}
	remedy := fmt.Sprintf("Rename it to %s, or call it, or delete it.", properName(name, prefix))
	if !syntax.Is[*ast.FuncDecl](declaration) {
		remedy = fmt.Sprintf("Declare it as func %s, or use it, or delete it.", properName(name, prefix))
	} else if properName(name, prefix) == name {
		remedy = "Take away its parameters and results."
	}
	message := name + " looks like a test, but go does not run it and nothing refers to it"
	found := f.lookAlike(MisnamedTest, declaration, name, message).Fix(remedy)

	switch {
	case strings.HasPrefix(name, prefix) && !hasPrefix(name, prefix) && prefix != "Example":
		found.Message = fmt.Sprintf("go does not run %s: a lower-case letter follows %s", name, prefix)
		f.pkg.report(found.Fix("Rename it to " + properName(name, prefix) + "."))
	case !isHelper(name, signature, body):
		f.unlessUsed(name, declaration, found)
	}
}

// isHelper recognises dead code that never was a test: it says that it is a
// helper, or all that it can do to a test is to skip it.
func isHelper(name string, signature *ast.FuncType, body *ast.BlockStmt) bool {
	t := syntax.ParameterName(signature)
	calls := func(prefixes ...string) int { return syntax.CallsOn(body, t, prefixes...) }
	lower := strings.ToLower(name)
	namedLikeTest := strings.Contains(lower, "test") && !syntax.HasAnyPrefix(lower, "skip", "setup", "must", "require", "need")
	onlyPrepares := calls("Skip", "Cleanup", "Setenv") > 0 && calls("Skip", "Cleanup", "Setenv", "Log") == syntax.Mentions(body, t)
	if t == "" || namedLikeTest {
		return false
	}
	return calls("Helper") > 0 || onlyPrepares
}

// nearPrefix matches a prefix that is misspelt or switched off, as in xTestA, disabled_testA and TsetA.
var nearPrefix = regexp.MustCompile(`(?i)^[_x]*(disabled?|skip)?_*(t[est]{2,3}|bench(mark)?|fuzz|example)`)

// properName is the name under which go would run a function.
func properName(name, prefix string) string {
	if prefix == "TestMain" {
		return prefix
	}
	rest := nearPrefix.ReplaceAllString(name, "")
	if prefix == "Example" && !hasPrefix(prefix+rest, prefix) {
		return prefix + "_" + rest
	}
	return prefix + upperFirst(rest)
}

func upperFirst(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(name[:size]) + name[size:]
}

// checkMisplaced is for a function of a file that is no test file.
func (f *sourceFile) checkMisplaced(fn *ast.FuncDecl) {
	name := fn.Name.Name
	prefix := prefixOf[f.testingParameter(fn.Type)]
	if fn.Type.Params.NumFields() == 0 && syntax.OutputComment(f.code.Syntax, fn.Body) != nil {
		prefix = "Example"
	}
	looksLikeTest := prefix != "" && hasPrefix(name, prefix)
	neverBuilt := f.Hidden != "" || f.Constraint == "ignore"
	if !looksLikeTest || neverBuilt {
		return
	}

	found := f.lookAlike(MisplacedTest, fn, name, name+" is not in a _test.go file, and nothing refers to it").
		Fix(fmt.Sprintf("Move it to a test file, such as %s.", testFileName(f.Path)))
	f.unlessUsed(name, fn, found)
}

var testWord = regexp.MustCompile(`(?i)(^|[_.-])tests?($|[_.-])`)

// testFileName suggests a name for a file that was meant to hold tests: x_windows_test.go for x_test_windows.go.
func testFileName(file string) string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if stripped := strings.Trim(testWord.ReplaceAllString(stem, "_"), "_"); stripped != "" {
		stem = stripped
	}
	return stem + "_test.go"
}
