// Package syntax parses Go source, resolves its names and imports, and knows the vocabulary of tests: which calls fail or
// skip one, how a table is laid out, and which calls make up a tree of Ginkgo specs.
package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"strconv"
)

// Parse parses a file with its comments. Along with a syntax error it returns as much of the file as could be read.
func Parse(fset *token.FileSet, name string, data []byte) (*ast.File, error) {
	// AllErrors keeps the parser going, for syntax that is newer than it is.
	return parser.ParseFile(fset, name, data, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
}

// ParseImports parses a file only as far as its imports. Along with a syntax error it returns those that could be read.
func ParseImports(data []byte) ([]Import, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", data, parser.ImportsOnly|parser.SkipObjectResolution)
	return Imports(file), err
}

// An Import is one import of a file.
type Import struct {
	// Name is what the file calls the package. It can be "." or "_".
	Name string
	Path string
}

// Imports returns a file's imports in the order of its source.
func Imports(file *ast.File) []Import {
	imports := make([]Import, len(file.Imports))
	for i, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		imports[i] = Import{Name: PackageName(importPath), Path: importPath}
		if spec.Name != nil {
			imports[i].Name = spec.Name.Name
		}
	}
	return imports
}

var versionSuffix = regexp.MustCompile(`[/.]v\d+$`)

// PackageName guesses a package's name from its import path, so that the package need not be loaded.
func PackageName(importPath string) string {
	return path.Base(versionSuffix.ReplaceAllString(importPath, ""))
}
