package discover

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A sourcePackage is a package while the tree is being read.
type sourcePackage struct {
	*inventory.Package
	// inTree holds the project's own import paths.
	inTree    map[string]bool
	citations citations
	helpers   helperIndex
	// corpus maps the names under testdata/fuzz to one file of each.
	corpus   map[string]string
	features *featureFiles

	// testFiles holds the files behind Files.
	testFiles []*sourceFile
	decls     graph
	// tests holds the top-level tests, which are where a suite can be run from.
	tests []*decl
	// calledByName holds the Test methods that some code names.
	calledByName map[string]bool
	// withNearMisses holds the types that have such methods, in the order of the source.
	withNearMisses []*decl
	pending        []pendingFinding
	later          []laterStep

	// typedSyntax is nil once the package's files are read: a large tree does not fit in memory.
	*typedSyntax
}

// typedSyntax is the parsed files of a package, with their names resolved.
type typedSyntax struct {
	source tree.Source
	files  []*sourceFile
	typed  *syntax.Package
	// linkers is shared by the package's files. See File.
	linkers map[string]linker
	// mentioned counts the identifiers that stand for each top-level declaration.
	mentioned map[ref]int
	// occurrences holds the identifiers of each variable, each after its two nearest ancestors.
	occurrences map[types.Object][][]ast.Node
}

// A sourceFile is one parsed file of a package.
type sourceFile struct {
	*inventory.File
	// defaults is what the file and its role say of its tests.
	defaults directives
	// unclaimed holds the lines of the directives that no test has taken yet.
	unclaimed []int
	pkg       *sourcePackage
	// scope is that of the file's declarations.
	scope string
	// code is nil once the package's files are read.
	code *syntax.File
}

func (r *sourcePackage) read(source tree.Source, m *manifest.Manifest) error {
	r.decls = graph{}
	r.calledByName = map[string]bool{}
	r.typedSyntax = &typedSyntax{source: source, typed: syntax.NewPackage(r.ImportPath), mentioned: map[ref]int{}}
	r.linkers = map[string]linker{}
	for _, name := range r.GoFiles {
		data, err := source.Read(name)
		if err != nil {
			return err
		}
		if inventory.IsTestFile(name) || mayHoldTests(data) {
			r.add(parseFile(r.typed, name, data), m)
		}
	}
	r.typed.Resolve()
	r.buildGraph()
	for _, fw := range frameworks {
		if fw.read != nil {
			r.later = append(r.later, fw.read(r))
		}
	}
	for _, f := range r.files {
		f.code = nil
	}
	r.typedSyntax = nil
	return nil
}

// mayHoldTests spares most files that are no test files from being parsed.
func mayHoldTests(data []byte) bool {
	return slices.ContainsFunc(frameworks, func(fw finder) bool {
		return slices.ContainsFunc(fw.signs, func(sign string) bool { return bytes.Contains(data, []byte(sign)) })
	})
}

func (r *sourcePackage) add(f *sourceFile, m *manifest.Manifest) {
	if f.code.Syntax.Name.Name == "" && strings.HasPrefix(path.Base(f.Path), ".") {
		return // No Go at all, such as the ._ file that macOS puts beside a real one.
	}
	f.pkg = r
	f.scope = f.code.Scope
	f.Hidden = r.hidden(f)
	r.files = append(r.files, f)
	if !inventory.IsTestFile(f.Path) {
		return
	}
	role := cmp.Or(m.RoleOf(f.Path), new(manifest.Role))
	f.Role = role.Name
	f.readFileDirectives(role.Class)
	if m.Exclude.Match(f.Path) {
		r.Excluded = append(r.Excluded, f.File)
	} else {
		r.Files = append(r.Files, f.File)
		r.testFiles = append(r.testFiles, f)
	}
}

func parseFile(p *syntax.Package, name string, data []byte) *sourceFile {
	parsed, err := p.Parse(name, data)
	f := &sourceFile{File: &inventory.File{Path: name}, code: parsed}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		at := p.Fset.PositionFor(f.code.Syntax.FileStart+token.Pos(list[0].Pos.Offset), false)
		f.Syntax = &inventory.SyntaxError{Line: at.Line, Column: at.Column, Message: list[0].Msg}
	}
	f.External = f.code.External
	f.Constraint = buildConstraint(f.code.Syntax)
	f.Empty = f.Syntax == nil && len(f.code.Syntax.Decls) == 0 && !hasDirective(f.code.Syntax)
	f.Gutted = f.Empty && testHeading.Match(data)
	return f
}

// testHeading matches the start of a test function, a suite's method or a spec.
var testHeading = regexp.MustCompile(`\bfunc\s*(\([^)]*\)\s*)?(Test|Benchmark|Fuzz|Example)[\pL\pN_]*\s*\(|\b(Describe\w*|It)\("`)

// buildConstraint reads //go:build, or failing that the older // +build lines.
func buildConstraint(file *ast.File) string {
	var legacy constraint.Expr
	for _, group := range file.Comments {
		if group.Pos() > file.Package {
			break
		}
		for _, comment := range group.List {
			expr, err := constraint.Parse(comment.Text)
			switch {
			case err != nil:
			case constraint.IsGoBuild(comment.Text):
				return expr.String()
			case group == file.Doc: // A +build line needs a blank line after it.
			case legacy == nil:
				legacy = expr
			default:
				legacy = &constraint.AndExpr{X: legacy, Y: expr}
			}
		}
	}
	if legacy == nil {
		return ""
	}
	return legacy.String()
}

// hasDirective looks for a directive such as //go:debug or //go:generate. A lone
// //go:build can keep a package alive, unless it heads tests that are commented out.
func hasDirective(file *ast.File) bool {
	constrained := false
	commentedOut := false
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:") && !constraint.IsGoBuild(comment.Text) {
				return true
			}
			constrained = constrained || constraint.IsGoBuild(comment.Text)
			commentedOut = commentedOut || strings.Contains(comment.Text, "func ")
		}
	}
	return constrained && !commentedOut
}

// hidden says why go never looks at a file, or is empty.
func (r *sourcePackage) hidden(f *sourceFile) string {
	if r.Module == nil {
		return "no go.mod covers its folder"
	}
	for element := range strings.SplitSeq(r.Module.Below(f.Path), "/") {
		if tree.IsHiddenName(element) {
			return fmt.Sprintf("go passes over %s, as over every name that starts with %q", element, element[:1])
		}
	}
	switch {
	case r.Module.Ignores(r.Dir):
		return "an ignore directive in go.mod hides its folder"
	case f.code.Syntax.Name.Name == "documentation":
		return "go passes over files of a package named documentation"
	}
	return ""
}
