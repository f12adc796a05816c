package runner

import (
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// An effect is what a call can do to a test. None means that it is not known.
type effect int

const (
	logs effect = 1 << iota
	fails
)

// A callReader knows the functions of one package by name.
type callReader struct {
	bodies  map[string][]ast.Node
	effects map[string]effect
	// imported maps the names that the files give their imports to the import paths.
	imported map[string]string
}

// ReadCalls finds the lines of a package that fail a test, and those that only log.
// It only helps to explain a failure, so it passes over what it cannot read.
func ReadCalls(folder string) events.Calls {
	r := callReader{bodies: map[string][]ast.Node{}, effects: map[string]effect{}, imported: map[string]string{}}
	set := token.NewFileSet()
	files := map[string]*ast.File{}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); entry.Type().IsRegular() && strings.HasSuffix(name, ".go") {
			data, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				continue
			}
			file, err := syntax.Parse(set, filepath.Join(folder, name), data)
			if err == nil && r.add(name, file) {
				files[name] = file
			}
		}
	}
	calls := events.Calls{}
	for _, entry := range entries {
		if file := files[entry.Name()]; file != nil {
			calls[entry.Name()] = r.lines(set, file)
		}
	}
	return calls
}

// add takes a file if it can talk to a test.
func (r *callReader) add(name string, file *ast.File) bool {
	imports := syntax.Imports(file)
	usesTesting := slices.ContainsFunc(imports, func(imported syntax.Import) bool { return imported.Path == "testing" })
	if !usesTesting && !strings.HasSuffix(name, "_test.go") {
		return false
	}
	for _, imported := range imports {
		r.imported[imported.Name] = imported.Path
	}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			r.bodies[f.Name.Name] = append(r.bodies[f.Name.Name], f.Body)
		}
	}
	return true
}

func (r *callReader) lines(set *token.FileSet, file *ast.File) events.CallLines {
	byEffect := map[effect][]int{}
	for node := range ast.Preorder(file) {
		if call, ok := node.(*ast.CallExpr); ok {
			e := r.effectOf(call)
			byEffect[e] = append(byEffect[e], set.Position(call.Lparen).Line)
		}
	}
	sorted := func(e effect) []int { return slices.Compact(slices.Sorted(slices.Values(byEffect[e]))) }
	return events.CallLines{Checks: sorted(fails), Logs: sorted(logs)}
}

func (r *callReader) effectOf(call *ast.CallExpr) effect {
	if name, ok := call.Fun.(*ast.Ident); ok {
		return r.effectOfHelper(name.Name)
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return 0
	}
	if importPath, ok := r.imported[syntax.NameOf(selector.X)]; ok {
		if slices.Contains([]string{"assert", "require", "qt", "must"}, syntax.PackageName(importPath)) {
			return fails
		}
		return 0
	}
	switch syntax.EffectOf(call) {
	case syntax.Fails:
		return fails
	case syntax.Logs:
		return logs
	case syntax.Skips:
		if selector.Sel.Name != "SkipNow" { // The other skips print a line.
			return logs
		}
	}
	if selector.Sel.Name == "Error" { // That is an error's text, whichever type has the method.
		return 0
	}
	return r.effectOfHelper(selector.Sel.Name)
}

// effectOfHelper is what all functions of that name do. Under t.Helper, go gives their output the caller's line.
func (r *callReader) effectOfHelper(name string) effect {
	all, known := r.effects[name]
	if known {
		return all
	}
	r.effects[name] = 0 // This ends a recursion.
	for _, body := range r.bodies[name] {
		for node := range ast.Preorder(body) {
			if call, ok := node.(*ast.CallExpr); ok {
				all |= r.effectOf(call)
			}
		}
	}
	r.effects[name] = all
	return all
}
