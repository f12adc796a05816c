package discover

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// mostSpecCalls ends the walk of helpers that call each other twice, and twice again. Specs past it get outcomes as they run.
const mostSpecCalls = 200_000

// A specWalk follows the code of one test file that surely runs while Ginkgo builds its tree of specs.
type specWalk struct {
	*specTree
	root *sourceFile
	// closures holds the local functions that have been defined, and assigned the variables that can change.
	closures map[types.Object]*ast.FuncLit
	assigned map[types.Object]bool
	// open holds the functions that are being walked.
	open  map[*ast.BlockStmt]bool
	calls int
}

// A container is where the walk stands: in which code, and below which texts and directives.
type container struct {
	*sourceFile
	texts  []string
	above  directives
	claims []claim
	// line is that of the last call in the root file.
	line int
}

// read drafts the specs whose text the source fixes, and that no condition or loop surrounds.
func (specs *specTree) read(f *sourceFile) {
	w := specWalk{
		specTree: specs, root: f, closures: map[types.Object]*ast.FuncLit{}, assigned: map[types.Object]bool{}, open: map[*ast.BlockStmt]bool{},
	}
	w.noteAssignments(f.code.Syntax)
	in := container{sourceFile: f}
	for _, d := range f.code.Syntax.Decls {
		switch d := d.(type) {
		case *ast.GenDecl:
			w.variables(in, d)
		case *ast.FuncDecl:
			if d.Name.Name == "init" && d.Recv == nil {
				w.block(in, d.Body)
			}
		}
	}
}

func (w *specWalk) noteAssignments(code ast.Node) {
	for n := range ast.Preorder(code) {
		if assign, ok := n.(*ast.AssignStmt); ok && assign.Tok == token.ASSIGN {
			for _, name := range assign.Lhs {
				w.assigned[w.root.code.Object(name)] = true
			}
		}
	}
}

func (w *specWalk) variables(in container, d *ast.GenDecl) {
	for _, spec := range d.Specs {
		if spec, ok := spec.(*ast.ValueSpec); ok {
			for _, value := range spec.Values {
				w.call(in, value)
			}
		}
	}
}

func (w *specWalk) block(in container, body *ast.BlockStmt) {
	if body == nil || w.open[body] {
		return
	}
	w.open[body] = true
	defer delete(w.open, body)
	for _, stmt := range body.List {
		switch stmt := stmt.(type) {
		case *ast.ExprStmt:
			w.call(in, stmt.X)
		case *ast.BlockStmt:
			w.block(in, stmt)
		case *ast.DeclStmt:
			if d, ok := stmt.Decl.(*ast.GenDecl); ok {
				w.variables(in, d)
			}
		case *ast.ReturnStmt:
			for _, value := range stmt.Results {
				w.call(in, value)
			}
		case *ast.AssignStmt:
			for i, value := range stmt.Rhs {
				if fn, ok := value.(*ast.FuncLit); ok && stmt.Tok == token.DEFINE && i < len(stmt.Lhs) && in.sourceFile == w.root {
					w.closures[in.code.Object(stmt.Lhs[i])] = fn
				}
				w.call(in, value)
			}
		}
		if mayLeave(stmt) {
			return
		}
	}
}

// mayLeave reports whether a statement can pass by those after it.
func mayLeave(stmt ast.Stmt) (leaves bool) {
	ast.Inspect(stmt, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			leaves = true
		case *ast.BranchStmt:
			leaves = leaves || n.Tok == token.GOTO
		}
		return !leaves
	})
	return leaves
}

// enter walks a function, if the expression can stand for only one.
func (w *specWalk) enter(in container, fn ast.Expr) {
	if literal, ok := ast.Unparen(fn).(*ast.FuncLit); ok {
		w.block(in, literal.Body)
	} else if object := in.code.Object(fn); object != nil && w.closures[object] != nil && !w.assigned[object] {
		w.block(in, w.closures[object].Body)
	} else if found := in.code.Package.Declarations[in.refOf(fn)]; len(found) == 1 {
		helper, isFunc := found[0].(*ast.FuncDecl)
		for _, f := range in.pkg.files {
			holds := f.code.Syntax.FileStart <= found[0].Pos() && found[0].Pos() < f.code.Syntax.FileEnd
			if isFunc && holds && (f == w.root || !f.conditional()) {
				in.sourceFile = f
				w.block(in, helper.Body)
			}
		}
	}
}

func (w *specWalk) call(in container, expr ast.Expr) {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if w.calls++; !ok || w.calls > mostSpecCalls {
		return
	}
	if in.sourceFile == w.root {
		in.line = in.code.Line(call.Pos())
	}
	node := in.ginkgoNode(call)
	if node == "" {
		w.enter(in, call.Fun)
		return
	}
	if node != "Entry" && w.first.file == nil && w.root.Hidden == "" {
		w.first = position{w.root, in.line}
	}
	in, fixed := w.below(in, call)
	switch {
	case !fixed:
	case node == "It" || node == "Specify":
		w.draft(in, call, nil)
	case node == "DescribeTable" || node == "DescribeTableSubtree":
		w.table(in, call, node == "DescribeTableSubtree")
	case node != "Entry":
		for _, arg := range call.Args[1:] {
			w.enter(in, arg)
		}
	}
}

func (w *specWalk) table(in container, table *ast.CallExpr, subtree bool) {
	var entries []*ast.CallExpr
	var shared []ast.Expr
	for _, arg := range table.Args[1:] {
		list := []ast.Expr{arg}
		if literal, ok := arg.(*ast.CompositeLit); ok {
			list = literal.Elts
		}
		for _, item := range list {
			if entry, ok := item.(*ast.CallExpr); ok && in.ginkgoNode(entry) == "Entry" {
				entries = append(entries, entry)
			} else {
				shared = append(shared, item)
			}
		}
	}
	for _, entry := range entries {
		if below, fixed := w.below(in, entry); fixed && !subtree {
			w.draft(below, entry, shared)
		} else if fixed {
			for _, arg := range shared {
				w.enter(below, arg)
			}
		}
	}
}

// below returns the place under a node, unless its text is computed.
func (w *specWalk) below(in container, call *ast.CallExpr) (_ container, fixed bool) {
	if len(call.Args) == 0 {
		return in, false
	}
	text, fixed := in.code.Constant(call.Args[0])
	// A constant of the type EntryDescription is a format.
	if !fixed || in.ginkgoNode(call) == "Entry" && syntax.NameOf(call.Args[0]) != "" && strings.Contains(text, "%") {
		return in, false
	}
	// When was a plain Describe before v2.1.4.
	if m := in.pkg.Module; in.ginkgoNode(call) == "When" && (m == nil || m.Ginkgo == "" || semver.Compare(m.Ginkgo, "v2.1.4") >= 0) {
		text = "when " + text
	}
	if text != "" {
		in.texts = append(slices.Clip(in.texts), text)
	}
	var own directives
	if comment := w.commentAbove(in.sourceFile, call); comment.group != nil {
		own = comment.directives()
	}
	in.above = directives{own.Over(in.above.Class), slices.Concat(in.above.covers, own.covers), nil}
	if len(own.lines) > 0 || len(in.claims) > 0 {
		in.claims = append(slices.Clip(in.claims), claim{in.sourceFile, own.lines})
	}
	return in, true
}

// A claim is the lines of a file whose directives belong to a spec, once there is one below them.
type claim struct {
	file  *sourceFile
	lines []int
}

// A comment's directives are read once, as that reports their faults.
type comment struct {
	group      *ast.CommentGroup
	directives func() directives
}

// commentAbove returns the one that ends directly above a call, if there is any.
func (w *specWalk) commentAbove(f *sourceFile, call *ast.CallExpr) comment {
	if w.comments[f] == nil {
		w.comments[f] = map[int]comment{}
		for _, group := range f.code.Syntax.Comments {
			w.comments[f][f.code.Line(group.End())+1] = comment{group, sync.OnceValue(func() directives { return f.directivesOf(group) })}
		}
	}
	return w.comments[f][f.code.Line(call.Pos())]
}

// docOf leaves out a comment that only trails the code above.
func (w *specWalk) docOf(f *sourceFile, call *ast.CallExpr) *ast.CommentGroup {
	column := func(n ast.Node) int { return f.code.Package.Fset.PositionFor(n.Pos(), false).Column }
	if group := w.commentAbove(f, call).group; group != nil && column(group) <= column(call) {
		return group
	}
	return nil
}

// draft notes a spec. shared holds what a table gives to each of its entries.
func (w *specWalk) draft(in container, call *ast.CallExpr, shared []ast.Expr) {
	if len(in.texts) == 0 {
		return
	}
	body := &ast.BlockStmt{Lbrace: call.Pos(), Rbrace: call.End()}
	for _, arg := range slices.Concat(shared, call.Args[1:]) {
		body.List = append(body.List, &ast.ExprStmt{X: arg})
	}
	fn := &ast.FuncDecl{Type: &ast.FuncType{Func: call.Pos(), Params: new(ast.FieldList)}, Body: body}
	t := &inventory.Test{
		Name: strings.Join(in.texts, " "), Kind: inventory.KindSpec, Class: in.above.Class, Covers: in.above.covers,
		Fingerprint: syntax.Fingerprint(fn, in.ginkgoName(call.Fun)),
		Citations:   in.citedInComments(w.docOf(in.sourceFile, call), body),
	}
	for _, c := range in.claims {
		c.file.claim(c.lines)
	}
	// A helper's spec stands at the call, if fewer builds have that or no test file has the helper.
	at := position{in.sourceFile, in.code.Line(call.Pos())}
	if at.file != w.root && (w.root.conditional() || !slices.Contains(in.pkg.testFiles, at.file)) {
		at = position{w.root, in.line}
	}
	w.drafts = append(w.drafts, specDraft{t, at})
}
