package discover

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// coversValue returns the x of t.Attr("covers", x), or nil.
func (f File) coversValue(n ast.Node) ast.Expr {
	if _, name, call := syntax.MethodCall(n); name == "Attr" && len(call.Args) == 2 {
		if key, _ := f.Constant(call.Args[0]); key == "covers" {
			return call.Args[1]
		}
	}
	return nil
}

// ReadAttrs finds the requirements that a test's own body links with t.Attr.
func (f File) ReadAttrs(t *inventory.Test, body *ast.BlockStmt) {
	var computed []ast.Expr
	spelt := map[string]bool{}
	byLocal := false
	for n := range ast.Preorder(body) {
		value := f.coversValue(n)
		if value == nil {
			continue
		}
		text, known := f.Constant(value)
		if !known {
			computed = append(computed, value)
			continue
		}
		for _, id := range syntax.SortedSet(inventory.SplitIDs(text)) {
			if spelt[id] {
				t.RepeatedAttrs = append(t.RepeatedAttrs, id)
			}
			t.Attrs = append(t.Attrs, id)
			spelt[id] = true
		}
		if syntax.Contains(n, f.isLocalConstant) { // Rules 1 did not resolve these, and took the value for a computed one.
			t.DisputedAttrs = append(t.DisputedAttrs, inventory.SplitIDs(text)...)
			byLocal = true
		}
	}
	if len(computed) > 0 {
		t.TableAttrs, t.MayAttr = f.computedAttrs(computed, body)
	}
	if len(computed) > 0 || byLocal {
		for _, id := range t.MayAttr {
			spelt[id] = true
		}
		t.DisputedAttrs = append(t.DisputedAttrs, slices.DeleteFunc(f.words(body, true), func(id string) bool { return spelt[id] })...)
	}
	slices.Sort(t.RepeatedAttrs)
	t.Attrs = syntax.SortedSet(t.Attrs)
	t.DisputedAttrs = syntax.SortedSet(t.DisputedAttrs)
}

func (f File) isLocalConstant(n ast.Node) bool {
	id, _ := n.(*ast.Ident)
	constant, ok := f.Package.Info.Uses[id].(*types.Const)
	return ok && syntax.IsLocal(constant)
}

// computedAttrs returns the words that tables give the values, and all that the values could hold. Only words that the
// body spells out count: of a table that tests share, each may take only some rows.
func (f File) computedAttrs(values []ast.Expr, body *ast.BlockStmt) (inTables, possible []string) {
	own := map[string]bool{}
	lost := false
	for _, word := range f.words(body, true) {
		own[word] = true
	}
	for _, value := range f.PossibleValues(body, values) {
		text, known := f.Constant(value)
		lost = lost || !known
		ids := syntax.SortedSet(inventory.SplitIDs(text))
		inTables = append(inTables, slices.DeleteFunc(ids, func(id string) bool { return !own[id] })...)
	}
	if lost {
		possible = f.words(body, false)
	}
	return inTables, append(possible, inTables...)
}

// words returns the words of the string literals under a node, with or without the ones in messages.
func (f File) words(root ast.Node, inMessages bool) (words []string) {
	ast.Inspect(root, func(n ast.Node) bool {
		if literal, ok := n.(*ast.BasicLit); ok {
			text, _ := f.Constant(literal)
			words = append(words, inventory.SplitIDs(text)...)
		}
		return inMessages || !takesMessage(n)
	})
	return words
}

// takesMessage reports whether a node is a call whose strings are meant for a reader.
func takesMessage(n ast.Node) bool {
	x, name, _ := syntax.MethodCall(n)
	return slices.Contains([]string{"assert", "require", "errors", "log", "slog"}, syntax.NameOf(x)) ||
		syntax.HasAnyPrefix(name, "Log", "Error", "Fatal", "Skip", "Print", "Fprint")
}

// A linker is a helper that calls t.Attr.
type linker struct {
	ids []string
	// takesIDs says that it computes a value, presumably from its arguments.
	takesIDs bool
}

func (f File) linkerOf(fn ast.Node) (l linker) {
	for n := range ast.Preorder(fn) {
		if value := f.coversValue(n); value != nil {
			text, known := f.Constant(value)
			l.ids = append(l.ids, inventory.SplitIDs(text)...)
			l.takesIDs = l.takesIDs || !known
		}
	}
	return l
}

// linker returns what the function of this name, in the package or in a variable, links.
func (f File) linker(name ast.Expr) linker {
	if fn, ok := f.Definition(name).(*ast.FuncLit); ok {
		return f.linkerOf(fn)
	}
	if len(f.linkers) == 0 {
		f.linkers[""] = linker{} // This marks the map as filled, even in a package that has only methods.
		for _, file := range f.Package.Files {
			for _, decl := range file.Syntax.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil {
					f.linkers[fn.Name.Name] = File{File: file}.linkerOf(fn)
				}
			}
		}
	}
	return f.linkers[syntax.NameOf(name)]
}

// attrsOf returns the words that a subtest's function links at this point of the walk. Those of its own subtests are left out.
func (w *subtestWalk) attrsOf(fn ast.Expr) []string {
	literal, ok := fn.(*ast.FuncLit)
	if !ok {
		return syntax.SortedSet(w.linker(fn).ids)
	}
	var ids []string
	ast.Inspect(literal.Body, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return true
		}
		helper := w.linker(call.Fun)
		values := []ast.Expr{w.coversValue(call)}
		if helper.takesIDs {
			values = call.Args
		}
		ids = append(ids, helper.ids...)
		for _, value := range values {
			if v := w.vars.Text(value); v.Known {
				ids = append(ids, inventory.SplitIDs(v.Value)...)
			}
		}
		_, method, _ := syntax.MethodCall(call)
		return method != "Run"
	})
	return syntax.SortedSet(ids)
}
