package inventory

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/doc"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A parsed file lives only while its package is being read.
type parsed struct {
	*File
	syntax *ast.File
	fset   *token.FileSet
}

// line disregards //line directives: a finding must point into the real file.
func (f parsed) line(pos token.Pos) int { return f.fset.PositionFor(pos, false).Line }

func (p *Package) parse(source tree.Source, m *manifest.Manifest) error {
	for _, name := range p.goFiles {
		if !isTestFile(name) {
			continue
		}
		data, err := source.Read(name)
		if err != nil {
			return err
		}
		f := parseFile(name, data)
		if f.syntax.Name.Name == "" && strings.HasPrefix(path.Base(name), ".") {
			continue // No Go at all, such as the ._ file that macOS puts beside a real one.
		}
		f.Hidden = p.hidden(f)
		if role := m.RoleOf(name); role != nil {
			f.Role = role.Name
		}
		if p.declare(f); m.Exclude.Match(name) {
			p.excluded = append(p.excluded, f.File)
		} else {
			p.Files = append(p.Files, f.File)
		}
	}
	return nil
}

func parseFile(name string, data []byte) parsed {
	f := parsed{File: &File{Path: name}, fset: token.NewFileSet()}
	// AllErrors keeps the parser going, for syntax that is newer than it is.
	var err error
	f.syntax, err = parser.ParseFile(f.fset, name, data, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		at := f.fset.PositionFor(f.syntax.FileStart+token.Pos(list[0].Pos.Offset), false)
		f.Syntax = &SyntaxError{Line: at.Line, Column: at.Column, Message: list[0].Msg}
	}
	f.External = strings.HasSuffix(f.syntax.Name.Name, "_test")
	f.Constraint = buildConstraint(f.syntax)
	f.Empty = f.Syntax == nil && len(f.syntax.Decls) == 0 && !hasDirective(f.syntax)
	return f
}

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

// hasDirective looks for one that does something by itself, as //go:debug and //go:generate do.
func hasDirective(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:") && !constraint.IsGoBuild(comment.Text) {
				return true
			}
		}
	}
	return false
}

func (p *Package) hidden(f parsed) string {
	if p.Module == nil {
		return "no go.mod covers its folder"
	}
	for element := range strings.SplitSeq(p.Module.Below(f.Path), "/") {
		if tree.IsHiddenName(element) {
			return fmt.Sprintf("go passes over %s, as over every name that starts with %q", element, element[:1])
		}
	}
	switch {
	case p.Module.Ignores(p.Dir):
		return "an ignore directive in go.mod hides its folder"
	case f.syntax.Name.Name == "documentation":
		return "go passes over files of a package named documentation"
	}
	return ""
}

// declare follows go's own rules. A test with a wrong signature is none: go refuses to build it.
func (p *Package) declare(f parsed) {
	var examples map[string]string
	for _, decl := range f.syntax.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Recv != nil {
			continue
		}
		name, param := fn.Name.Name, testParameter(fn.Type)
		add := func(kind Kind, listed bool) {
			f.Tests = append(f.Tests, &Test{
				ID: p.ImportPath + "." + name, Package: p.ImportPath, Name: name, Kind: kind, Role: f.Role,
				File: f.Path, Line: f.line(fn.Pos()), Listed: listed,
				Constraint: f.Constraint, Fingerprint: fingerprint(fn, examples[name]),
			})
		}
		switch {
		case name == "TestMain" && param == "M":
			f.HasMain = true
			f.suspectMain(fn)
		case name == "init":
			f.suspectInit(fn)
		case hasPrefix(name, "Test") && param == "T":
			add(KindTest, true)
		case hasPrefix(name, "Fuzz") && param == "F":
			add(KindFuzz, true)
		case hasPrefix(name, "Benchmark") && param == "B":
			add(KindBenchmark, true)
		case hasPrefix(name, "Example"):
			if examples == nil {
				examples = exampleOutputs(f.syntax)
			}
			if output, valid := examples[name]; valid {
				add(KindExample, output != "")
			}
		}
	}
}

// hasPrefix is go's rule: the prefix stands alone, or no lower-case letter follows it.
func hasPrefix(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

// testParameter returns "T" for a signature like func(*testing.T). As for go,
// any type of that name will do.
func testParameter(fn *ast.FuncType) string {
	if fn.Results.NumFields() > 0 || fn.TypeParams.NumFields() > 0 || fn.Params.NumFields() != 1 {
		return ""
	}
	if pointer, ok := fn.Params.List[0].Type.(*ast.StarExpr); ok {
		switch x := pointer.X.(type) {
		case *ast.Ident:
			return x.Name
		case *ast.SelectorExpr:
			return x.Sel.Name
		}
	}
	return ""
}

// exampleOutputs maps each example to what its output comment demands, or to "" if it has none.
func exampleOutputs(file *ast.File) map[string]string {
	// go/doc assembles a playground program for each example of a _test package,
	// which is costly and of no use here.
	plain := &ast.File{Name: ast.NewIdent("p"), Decls: file.Decls, Comments: file.Comments}
	outputs := map[string]string{}
	for _, example := range doc.Examples(plain) {
		if outputs["Example"+example.Name] = ""; example.Output != "" || example.EmptyOutput {
			outputs["Example"+example.Name] = strconv.FormatBool(example.Unordered) + strings.TrimSpace(example.Output)
		}
	}
	return outputs
}
