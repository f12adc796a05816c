package gotool

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"

	"golang.org/x/tools/go/packages"
)

// TestTable returns the sorted names of the tests, benchmarks, fuzz targets and examples that go compiles into the package's
// binary, which are what -test.list prints. It reads the main package that go generated during Load, so it serves a kept binary too.
func (p *Package) TestTable() ([]string, error) {
	i := slices.IndexFunc(p.Variants, func(v *packages.Package) bool { return v.PkgPath == p.ImportPath+".test" })
	if i < 0 || len(p.Variants[i].GoFiles) == 0 {
		return nil, fmt.Errorf("go generated no main package for the tests of %s; did its test files change just now?", p.ImportPath)
	}
	main, err := parser.ParseFile(token.NewFileSet(), p.Variants[i].GoFiles[0], nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("reading the table of the tests of %s; was go's build cache emptied just now? %w", p.ImportPath, err)
	}

	var names []string
	for n := range ast.Preorder(main) {
		// A row is {"TestA", _test.TestA}, and an example's has its output after that.
		row, ok := n.(*ast.CompositeLit)
		if !ok || row.Type != nil || len(row.Elts) < 2 {
			continue
		}
		if function, ok := row.Elts[1].(*ast.SelectorExpr); ok {
			names = append(names, function.Sel.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}
