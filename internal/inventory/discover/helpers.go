package discover

import (
	"bytes"
	"go/ast"
	"slices"
	"sync"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/tree"
)

// A helperFacts says what an exported function does with its parameters, which go by their indexes.
type helperFacts struct {
	// runsCases holds each T on which it starts a subtest for each case, and checks nothing else.
	runsCases []int
	// bubbles holds the functions that it runs inside synctest.Test.
	bubbles []int
}

// A helperIndex maps the project's import paths to the facts of their functions. A package is read when it is first asked for.
type helperIndex map[string]func() map[string]helperFacts

func indexHelpers(packages []*inventory.Package, source tree.Source) helperIndex {
	index := helperIndex{}
	for _, p := range packages {
		index[p.ImportPath] = sync.OnceValue(func() map[string]helperFacts { return readHelpers(p, source) })
	}
	return index
}

// importedHelper returns what is known of a function that the file takes from another package of the project.
func (f File) importedHelper(fn ast.Expr) helperFacts {
	callee := f.RefOf(fn)
	if read := f.helpers[callee.Scope]; read != nil && callee.Scope != f.Scope {
		return read()[callee.Name]
	}
	return helperFacts{}
}

func readHelpers(p *inventory.Package, source tree.Source) map[string]helperFacts {
	typed := syntax.NewPackage(p.ImportPath)
	var files []File
	for _, name := range p.GoFiles {
		if inventory.IsTestFile(name) {
			continue
		}
		// An error is reported when the package itself is read.
		if data, _ := source.Read(name); bytes.Contains(data, []byte(`"testing`)) {
			files = append(files, File{File: parseFile(typed, name, data).code, Path: name, Tree: source})
		}
	}
	if len(files) == 0 {
		return nil
	}
	typed.Resolve()

	facts := map[string]helperFacts{}
	for _, f := range files {
		for _, d := range f.Syntax.Decls {
			if fn, ok := d.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.IsExported() {
				facts[fn.Name.Name] = f.factsOf(fn)
			}
		}
	}
	return facts
}

func (f File) factsOf(fn *ast.FuncDecl) (facts helperFacts) {
	for i := range syntax.Fields(fn.Type.Params) {
		b := body{fn.Body, parameter(fn.Type, i)}
		if b.BlockStmt == nil || b.t == "" {
			continue
		}
		if at, _ := f.onlyCases(b, 1); at != nil {
			facts.runsCases = append(facts.runsCases, i)
		}
		if f.runsInBubble(b, 1) {
			facts.bubbles = append(facts.bubbles, i)
		}
	}
	return facts
}

// handsTToCaseRunner reports whether a call gives t to a function of another package that only runs cases.
func (f File) handsTToCaseRunner(call *ast.CallExpr, t string) bool {
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return syntax.NameOf(arg) == t })
	return i >= 0 && slices.Contains(f.importedHelper(call.Fun).runsCases, i)
}
