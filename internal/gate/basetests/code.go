package basetests

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// A goFile is what one source says of other files.
type goFile struct {
	name    string
	imports []string
	// paths holds its strings, and embeds the patterns of its go:embed lines. They are read only if some data has changed.
	paths, embeds []string
}

func (f goFile) dir() string  { return path.Dir(f.name) }
func (f goFile) isTest() bool { return inventory.IsTestFile(f.name) }

// code is the Go files of the base, and those of the branch's changed ones that are no tests.
type code struct {
	files []goFile
	// folders maps an import path to its folder.
	folders map[string]string
	// exists holds the base's files, the changed ones, and the folders above them.
	exists map[string]bool
}

func readCode(base tree.Source, modules tree.Modules, branch tree.Source, changed []string) (*code, error) {
	c := &code{folders: map[string]string{}, exists: map[string]bool{}}
	for _, name := range slices.Concat(base.Paths(), changed) {
		for ; name != "." && !c.exists[name]; name = path.Dir(name) {
			c.exists[name] = true
		}
	}

	withPaths := slices.ContainsFunc(changed, isData)
	for _, name := range base.Paths() {
		if !tree.IsOwnGo(name) {
			continue
		}
		data, err := base.Read(name)
		if err != nil {
			return nil, err
		}
		c.files = append(c.files, readGoFile(name, data, withPaths))
		if m := modules.Of(path.Dir(name)); m != nil {
			c.folders[m.ImportPath(path.Dir(name))] = path.Dir(name)
		}
	}
	for _, name := range changed {
		if !tree.IsOwnGo(name) || inventory.IsTestFile(name) {
			continue
		}
		if data, err := branch.Read(name); err == nil { // Else it is gone, or out of scope.
			c.files = append(c.files, readGoFile(name, data, withPaths))
		}
	}
	return c, nil
}

// isData reports whether a file could be a fixture: go itself has no use for it, unless it is embedded.
func isData(name string) bool {
	return tree.IsFixture(name) || !tree.IsVendored(name) && !tree.IsSourceName(name)
}

func readGoFile(name string, data []byte, withPaths bool) goFile {
	mode := parser.ImportsOnly
	if withPaths {
		mode = parser.ParseComments
	}
	file, _ := parser.ParseFile(token.NewFileSet(), name, data, mode|parser.SkipObjectResolution) // What could be read still counts.
	f := goFile{name: name}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			f.imports = append(f.imports, stringOf(node.Path))
			return false
		case *ast.CallExpr:
			f.paths = append(f.paths, joined(node.Args))
		case *ast.BasicLit:
			f.paths = append(f.paths, stringOf(node))
		case *ast.Comment:
			if patterns, ok := strings.CutPrefix(node.Text, "//go:embed "); ok {
				for pattern := range strings.FieldsSeq(patterns) {
					f.embeds = append(f.embeds, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
				}
			}
		}
		return true
	})
	f.paths = slices.DeleteFunc(f.paths, func(text string) bool { return text == "" || strings.Contains(text, "\n") })
	return f
}

// stringOf is the value of a string literal, or "".
func stringOf(expr ast.Expr) string {
	literal, ok := expr.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value)
	return text
}

// joined reads a call's strings as filepath.Join would.
func joined(args []ast.Expr) string {
	var parts []string
	for _, arg := range args {
		parts = append(parts, stringOf(arg))
	}
	return path.Join(parts...)
}

// leadsTo reports whether a string in a folder's code can be a path to a file: its name, a pattern for it, a folder above it,
// or its extension. Code may climb toward the root before it uses the path, so the nearest folder in which it exists counts.
func (c *code) leadsTo(dir, text, name string) bool {
	if text == path.Ext(name) {
		return path.Dir(name) == dir
	}
	if i := strings.IndexAny(text, "*%"); i >= 0 {
		if matches, _ := path.Match(path.Join(dir, strings.ReplaceAll(text, "%s", "*")), name); matches && path.Ext(text) != "" {
			return true
		}
		text = path.Dir(text[:i] + "x")
	}
	for from := dir; ; from = path.Dir(from) {
		if end := path.Join(from, text); c.exists[end] {
			return tree.Under(name, end) && !tree.Under(dir, end)
		}
		if from == "." {
			return false
		}
	}
}

// embedded reports whether a file's go:embed lines take in another.
func (f goFile) embedded(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range f.embeds {
			if matches, _ := path.Match(path.Join(f.dir(), pattern), name); matches {
				return true
			}
		}
	}
	return false
}
