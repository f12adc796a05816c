package gotool

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// placeAdded returns the added sources by the path at which go is to see them. Where the package's test files are embedded,
// a new one would be embedded too, so its source joins a test file that exists, if possible one that is not embedded.
func (p *Package) placeAdded(dir string, users overlay) (map[string]string, error) {
	embedded := map[string]bool{}
	for linked := range packages.Postorder(p.Variants) {
		for _, file := range linked.EmbedFiles {
			embedded[file] = true
		}
	}
	isEmbedded := func(file string) bool { return embedded[file] }

	placed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Added)) {
		source := p.Added[name]
		if !slices.ContainsFunc(p.TestFiles, func(file string) bool { return embedded[filepath.Join(dir, filepath.Base(file))] }) {
			placed[filepath.Join(dir, name)] = source
			continue
		}

		fset := token.NewFileSet()
		added, err := parser.ParseFile(fset, name, source, parser.ImportsOnly)
		if err != nil {
			return nil, err
		}
		hosts := p.testFilesOf(added.Name.Name)
		if len(hosts) == 0 {
			placed[filepath.Join(dir, name)] = source
			continue
		}
		host := cmp.Or(append(slices.DeleteFunc(slices.Clone(hosts), isEmbedded), hosts...)...)
		data, err := os.ReadFile(cmp.Or(users.Replace[host], host))
		if err != nil {
			return nil, err
		}
		text := cmp.Or(placed[host], string(data))
		clause, err := parser.ParseFile(fset, host, text, parser.PackageClauseOnly)
		if err != nil {
			return nil, err
		}

		// The imports share the line of the package clause, so that every line keeps its number.
		var imports strings.Builder
		for _, spec := range added.Imports {
			fmt.Fprintf(&imports, "; import %s", source[fset.Position(spec.Pos()).Offset:fset.Position(spec.End()).Offset])
		}
		at := fset.Position(clause.Name.End()).Offset
		body := source[fset.Position(added.Decls[len(added.Decls)-1].End()).Offset:]
		placed[host] = text[:at] + imports.String() + text[at:] + "\n" + body
	}
	return placed, nil
}

// testFilesOf returns the built test files whose package clause has this name.
func (p *Package) testFilesOf(clause string) []string {
	var files []string
	for _, variant := range p.Variants {
		for _, file := range variant.GoFiles {
			if variant.Name == clause && strings.HasSuffix(file, "_test.go") {
				files = append(files, file)
			}
		}
	}
	return files
}

// Links reports whether the package's test binary holds the package with this import path.
func (p *Package) Links(importPath string) bool {
	for linked := range packages.Postorder(p.Variants) {
		if linked.PkgPath == importPath {
			return true
		}
	}
	return false
}
