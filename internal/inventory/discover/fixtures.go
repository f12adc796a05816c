package discover

import (
	"bytes"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// buriedTests returns the tests of the packages under testdata that the project imports, however indirectly.
// Such a package is no fixture, yet ./... passes over it.
func buriedTests(packages []*inventory.Package, source tree.Source, modules tree.Modules, m *manifest.Manifest) ([]*inventory.Test, error) {
	buried := map[string][]string{} // The Go files of each import path.
	hasTests := false
	for _, name := range source.Paths() {
		if !strings.HasSuffix(name, ".go") || !tree.IsFixture(name) || tree.IsVendored(name) {
			continue
		}
		if module := modules.Of(path.Dir(name)); module != nil && tree.IsFixture(module.Below(name)) {
			importPath := module.ImportPath(path.Dir(name))
			buried[importPath] = append(buried[importPath], name)
			hasTests = hasTests || inventory.IsTestFile(name)
		}
	}
	if !hasTests {
		return nil, nil
	}

	var importers []string
	for _, p := range packages {
		importers = append(importers, p.GoFiles...)
	}
	imported, err := importedAmong(buried, importers, source)
	if err != nil {
		return nil, err
	}

	var tests []*inventory.Test
	for _, importPath := range imported {
		for _, name := range buried[importPath] {
			if !inventory.IsTestFile(name) || m.Exclude.Match(name) {
				continue
			}
			data, err := source.Read(name)
			if err != nil {
				return nil, err
			}
			tests = append(tests, testFunctions(importPath, name, data)...)
		}
	}
	return tests, nil
}

// importedAmong returns, sorted, those of the buried packages that some files import, or that such a package imports.
func importedAmong(buried map[string][]string, files []string, source tree.Source) ([]string, error) {
	imported := map[string]bool{}
	for i := 0; i < len(files); i++ {
		data, err := source.Read(files[i])
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(data[:importsEnd(data)], []byte("/testdata")) {
			continue
		}
		imports, _ := syntax.ParseImports(data) // A syntax error is reported elsewhere.
		for _, imp := range imports {
			if buried[imp.Path] != nil && !imported[imp.Path] {
				imported[imp.Path] = true
				files = append(files, buried[imp.Path]...)
			}
		}
	}
	return slices.Sorted(maps.Keys(imported)), nil
}

// testFunctions returns the tests and fuzz targets of one file, with no more than their names and places.
func testFunctions(importPath, name string, data []byte) (tests []*inventory.Test) {
	f := parseFile(syntax.NewPackage(importPath), name, data)
	for _, d := range f.code.Syntax.Decls {
		fn, ok := d.(*ast.FuncDecl)
		if !ok || fn.Recv != nil {
			continue
		}
		param := syntax.LastName(testParameter(fn.Type))
		if (param == "T" || param == "F") && hasPrefix(fn.Name.Name, prefixOf[param]) {
			tests = append(tests, &inventory.Test{ID: importPath + "." + fn.Name.Name, Name: fn.Name.Name, File: name, Line: f.code.Line(fn.Pos())})
		}
	}
	return tests
}
