package discover

import (
	"cmp"
	"go/ast"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/gherkin"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// godogName is also the name of the reader in runner/framework that gives these tests their outcomes.
const godogName = "godog"

const godogPath = "github.com/cucumber/godog"

// godog runs the scenarios of the feature files that a suite's options name, from a test or from TestMain.
var _ = register(finder{signs: []string{godogPath}, read: readGodog})

const (
	usesGodog          trait = "names something of godog's"
	makesSuite         trait = "names godog.TestSuite"
	registersFormatter trait = "calls godog.Format"
	computesPaths      trait = "gives godog features that the source does not plainly name"
	expectsFailure     trait = "holds a suite's status to be that of a failure"
)

// featureHints is what a declaration says of the feature files that a suite reads.
type featureHints struct {
	// paths holds the constants in Options.Paths, and roots the folders whose files Options.FS holds.
	paths, roots []string
	// texts holds all its strings, any of which may be a computed path. embedded holds its go:embed patterns, from the root.
	texts, embedded []string
	dialect         string
}

func (h *featureHints) add(other featureHints) {
	h.paths = append(h.paths, other.paths...)
	h.roots = append(h.roots, other.roots...)
	h.texts = append(h.texts, other.texts...)
	h.embedded = append(h.embedded, other.embedded...)
	h.dialect = cmp.Or(h.dialect, other.dialect)
}

func (f *sourceFile) importsGodog() bool { return slices.Contains(f.code.Imports, godogPath) }

func readGodog(r *sourcePackage) laterStep {
	if slices.ContainsFunc(r.files, (*sourceFile).importsGodog) {
		r.features.used.Store(true)
		for _, f := range r.files {
			f.noteFeatureHints()
		}
	}
	return func(g graph) []pendingFinding {
		if r.features.used.Load() {
			g.declareScenarios(r)
		}
		return nil
	}
}

func (f *sourceFile) noteFeatureHints() {
	f.code.EachDeclaration(func(name string, node ast.Node) {
		d := f.pkg.decls[f.own(name)]
		d.features = cmp.Or(d.features, new(featureHints))
		ast.Inspect(node, func(n ast.Node) bool { return f.noteGodog(d, n) })
	})

	for _, declared := range f.code.Syntax.Decls {
		group, ok := declared.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			if variable, ok := spec.(*ast.ValueSpec); ok {
				f.noteEmbedded(variable.Names[0].Name, cmp.Or(variable.Doc, group.Doc, new(ast.CommentGroup)))
			}
		}
	}
}

func (f *sourceFile) noteEmbedded(variable string, doc *ast.CommentGroup) {
	d := f.pkg.decls[f.own(variable)]
	for _, comment := range doc.List {
		patterns, embeds := strings.CutPrefix(comment.Text, "//go:embed ")
		if !embeds || d == nil {
			continue
		}
		for pattern := range strings.FieldsSeq(patterns) {
			pattern = strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:")
			d.features.embedded = append(d.features.embedded, path.Join(f.pkg.Dir, pattern))
		}
	}
}

// noteGodog reports whether to look inside the node.
func (f *sourceFile) noteGodog(d *decl, n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		name := f.code.From(godogPath, n.(ast.Expr))
		d.mark(usesGodog, name != "")
		d.mark(makesSuite, name == "TestSuite")
		d.mark(registersFormatter, name == "Format")
	case *ast.CompositeLit:
		for _, element := range n.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok && f.code.From(godogPath, n.Type) == "Options" {
				f.noteOption(d, syntax.NameOf(field.Key), field.Value)
			}
		}
	case *ast.AssignStmt:
		if field, ok := n.Lhs[0].(*ast.SelectorExpr); ok && f.importsGodog() {
			f.noteOption(d, field.Sel.Name, n.Rhs[0])
		}
	case *ast.IfStmt:
		d.mark(expectsFailure, f.failsUnlessSuiteDid(n))
	case *ast.CallExpr:
		d.mark(expectsFailure, f.assertsFailure(n))
	}

	switch n.(type) {
	case *ast.BasicLit, *ast.CallExpr:
		if text, known := f.constantPath(n.(ast.Expr)); known {
			d.features.texts = append(d.features.texts, text)
			return false
		}
	}
	return true
}

func (f *sourceFile) noteOption(d *decl, name string, value ast.Expr) {
	switch name {
	case "Paths":
		list, isLiteral := value.(*ast.CompositeLit)
		d.mark(computesPaths, !isLiteral)
		for _, element := range cmp.Or(list, new(ast.CompositeLit)).Elts {
			text, known := f.constantPath(element)
			d.mark(computesPaths, !known)
			if known {
				d.features.paths = append(d.features.paths, text)
			}
		}
	case "FS":
		d.mark(computesPaths, syntax.Is[*ast.CallExpr](value))
		d.features.roots = append(d.features.roots, f.pkg.folderOf(f.refOf(value).Scope))
	case "FeatureContents":
		d.mark(computesPaths, true)
	case "Dialect":
		d.features.dialect, _ = f.code.Constant(value)
	}
}

// folderOf returns the folder of another package of the module, or else the package's own.
func (r *sourcePackage) folderOf(importPath string) string {
	if r.Module == nil || !r.inTree[importPath] {
		return r.Dir
	}
	return path.Join(r.Module.Dir, strings.TrimPrefix(importPath, r.Module.Path))
}

// constantPath works out a constant string, or a Join of such.
func (f *sourceFile) constantPath(expr ast.Expr) (string, bool) {
	call, isCall := expr.(*ast.CallExpr)
	if !isCall || cmp.Or(f.code.From("path", call.Fun), f.code.From("path/filepath", call.Fun)) != "Join" {
		return f.code.Constant(expr)
	}
	joined := ""
	for _, arg := range call.Args {
		part, known := f.constantPath(arg)
		if !known {
			return "", false
		}
		joined = path.Join(joined, part)
	}
	return joined, true
}

// statusAgainst returns the number that stands beside a suite's status among some operands, or "".
func (f *sourceFile) statusAgainst(operands ...ast.Expr) string {
	number := ""
	hasStatus := false
	for _, operand := range operands {
		if literal, ok := operand.(*ast.BasicLit); ok {
			number = cmp.Or(number, literal.Value)
		}
		_, method, call := syntax.MethodCall(cmp.Or(f.code.Definition(operand), operand))
		hasStatus = hasStatus || method == "Run" && len(call.Args) == 0
	}
	if !hasStatus {
		return ""
	}
	return number
}

// failsUnlessSuiteDid finds `if status != 1 { t.Fatal() }`, and the same with `status == 0`.
func (f *sourceFile) failsUnlessSuiteDid(n *ast.IfStmt) bool {
	comparison, ok := n.Cond.(*ast.BinaryExpr)
	if !ok {
		return false
	}
	condition := comparison.Op.String() + f.statusAgainst(comparison.X, comparison.Y)
	fails := func(n ast.Node) bool {
		_, method, call := syntax.MethodCall(n)
		exitsBadly := method == "Exit" && len(call.Args) == 1 && isNumber(call.Args[0], "1")
		return exitsBadly || syntax.HasAnyPrefix(method, "Fatal", "Error", "Fail")
	}
	return (condition == "!=1" || condition == "==0") && syntax.Contains(n.Body, fails)
}

func isNumber(expr ast.Expr, number string) bool {
	literal, ok := expr.(*ast.BasicLit)
	return ok && literal.Value == number
}

// assertsFailure finds assert.Equal(t, 1, status), and the same with NotEqual and 0.
func (f *sourceFile) assertsFailure(call *ast.CallExpr) bool {
	assertion := strings.TrimSuffix(syntax.LastName(call.Fun), "f") + f.statusAgainst(call.Args...)
	return assertion == "Equal1" || assertion == "NotEqual0"
}

// A godogRunner is a test that makes a suite, or a TestMain that does.
type godogRunner struct {
	name string
	file *sourceFile
	code []*decl
}

// markGodogRunners sets the framework of all that uses godog, since a helper of another module may start a suite for it.
// It returns those that plainly make one.
func (g graph) markGodogRunners(r *sourcePackage) (runners []godogRunner) {
	uses := func(f *sourceFile, name string) bool {
		code := g.closure(r.decls[f.own(name)])
		if makesSuite.in(code) {
			runners = append(runners, godogRunner{name, f, code})
		}
		return usesGodog.in(code)
	}
	for _, f := range r.testFiles {
		for _, t := range f.Tests {
			if t.Kind == inventory.KindTest && uses(f, t.Name) {
				t.Framework = cmp.Or(t.Framework, godogName)
				t.ExpectsFailure = expectsFailure.in(g.closure(r.decls[f.own(t.Name)]))
			}
		}
		if f.Main != "" && uses(f, inventory.MainName) {
			f.MainFramework = godogName
		}
	}
	return runners
}

// declareScenarios adds each scenario once, with all the runners whose suites name its file.
func (g graph) declareScenarios(r *sourcePackage) {
	runnersOf := map[string][]godogRunner{}
	dialects := map[string]string{}
	for _, runner := range g.markGodogRunners(r) {
		if runner.name == inventory.MainName { // To list the binary would run the scenarios, and so would each shard.
			runner.file.TearsDown = true
			if !runner.file.Main.MayJudge() {
				runner.file.Main = inventory.MainJudges
			}
		}
		names, dialect := r.featuresOf(runner)
		for _, name := range names {
			runnersOf[name] = append(runnersOf[name], runner)
			dialects[name] = cmp.Or(dialects[name], dialect)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(runnersOf)) {
		// A file that cannot be read or parsed declares nothing. godog refuses it too, and a lock misses its scenarios.
		data, _ := r.features.all()[name].Read(name)
		scenarios, _ := gherkin.Parse(data, dialects[name])
		for _, s := range scenarios {
			r.declareScenario(name, s, runnersOf[name])
		}
	}
}

// declareScenario files a scenario with one of its runners, whose role and directives it takes: if possible one that is always built.
func (r *sourcePackage) declareScenario(file string, s gherkin.Scenario, runners []godogRunner) {
	t := &inventory.Test{Name: s.Name, Kind: inventory.KindScenario, Framework: godogName, Fingerprint: s.Fingerprint}
	t.Tags = s.Tags
	t.Checks = s.Checks
	home := runners[0].file
	for _, runner := range runners {
		t.Runners = append(t.Runners, runner.name)
		t.ExpectsFailure = t.ExpectsFailure || expectsFailure.in(runner.code)
		t.LateFormatter = t.LateFormatter || registersFormatter.in(runner.code)
		if home.conditional() && !runner.file.conditional() {
			home = runner.file
		}
	}
	t.Runners = syntax.SortedSet(t.Runners)
	r.place(t, home, s.Line)
	t.File = file
	t.PackageDir = r.Dir
}

// lineSuffix is how a path asks for one scenario of a file.
var lineSuffix = regexp.MustCompile(`:\d+$`)

// featuresOf returns the feature files that a runner's suites name. Where a path is computed, any string within reach may be it.
func (r *sourcePackage) featuresOf(runner godogRunner) (names []string, dialect string) {
	code := slices.Clone(runner.code)
	for _, name := range []string{"init", inventory.MainName} { // They may set options that the package shares.
		if d := r.decls[runner.file.own(name)]; d != nil && d.features != nil && len(d.features.paths) > 0 {
			code = append(code, d)
		}
	}
	var hints featureHints
	for _, d := range code {
		if d.features != nil {
			hints.add(*d.features)
		}
	}
	if len(hints.roots) == 0 {
		hints.roots = []string{r.Dir}
	}
	under := func(roots, paths []string) (patterns []string) {
		for _, root := range roots {
			for _, p := range paths {
				patterns = append(patterns, path.Join(root, lineSuffix.ReplaceAllString(p, "")))
			}
		}
		return patterns
	}

	patterns := under(hints.roots, hints.paths)
	if computesPaths.in(code) {
		namesNothing := func(text string) bool { return strings.Trim(text, "./*") == "" || path.IsAbs(text) }
		patterns = slices.Concat(patterns, hints.embedded, under([]string{r.Dir}, slices.DeleteFunc(hints.texts, namesNothing)))
	}
	names = r.featuresAt(patterns)
	if len(names) == 0 && len(hints.paths) == 0 {
		names = r.featuresAt(under(hints.roots, []string{"features"})) // godog's default.
	}
	return names, hints.dialect
}

// featuresAt returns the feature files that some patterns name, or whose folders they name.
func (r *sourcePackage) featuresAt(patterns []string) (names []string) {
	globs := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return !strings.Contains(pattern, "*") })
	plain := map[string]bool{}
	for _, pattern := range patterns {
		plain[pattern] = true
	}
	for name := range r.features.all() {
		named := plain["."]
		for at := name; at != "." && !named; at = path.Dir(at) {
			named = plain[at] || slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, at) })
		}
		if named {
			names = append(names, name)
		}
	}
	return names
}
