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
	"github.com/canonrun/canonrun/internal/tree"
)

// mostSpecCalls bounds the walk: helpers that each call the next one twice take exponential time.
// A spec past the bound is not inventoried, but still gets an outcome when it runs.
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
	// pending says that this node or one above it is pending.
	pending bool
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
			w.assignment(in, stmt)
		}
		if mayLeave(stmt) {
			return
		}
	}
}

// assignment follows the calls of a statement, and notes the closures that it defines in the root file.
func (w *specWalk) assignment(in container, stmt *ast.AssignStmt) {
	defines := stmt.Tok == token.DEFINE && in.sourceFile == w.root
	for i, value := range stmt.Rhs {
		if fn, ok := value.(*ast.FuncLit); ok && defines && i < len(stmt.Lhs) {
			w.closures[in.code.Object(stmt.Lhs[i])] = fn
		}
		w.call(in, value)
	}
}

// mayLeave reports whether a statement can keep those after it from running.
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
		return
	}
	if object := in.code.Object(fn); object != nil && w.closures[object] != nil && !w.assigned[object] {
		w.block(in, w.closures[object].Body)
		return
	}

	found := in.code.Package.Declarations[in.refOf(fn)]
	if len(found) != 1 {
		return
	}
	helper, ok := found[0].(*ast.FuncDecl)
	if !ok {
		return
	}
	for _, f := range in.pkg.files {
		hasHelper := f.code.Syntax.FileStart <= helper.Pos() && helper.Pos() < f.code.Syntax.FileEnd
		builtWithRoot := f == w.root || !f.conditional()
		if hasHelper && builtWithRoot {
			in.sourceFile = f
			w.block(in, helper.Body)
		}
	}
}

func (w *specWalk) call(in container, expr ast.Expr) {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	w.calls++
	if !ok || w.calls > mostSpecCalls {
		return
	}
	if in.sourceFile == w.root {
		in.line = in.code.Line(call.Pos())
	}

	node := in.specDSL().Node(call)
	switch node.Kind {
	case syntax.Container, syntax.Spec, syntax.Table, syntax.SubtreeTable:
		w.node(in, node)
	case syntax.Entry:
		w.below(in, node) // Outside a table it makes no spec, but the faults of its directives are still reported.
	default:
		w.enter(in, call.Fun)
	}
}

// node drafts the specs of a container, a table or a single spec.
func (w *specWalk) node(in container, node syntax.SpecNode) {
	if w.first.file == nil && w.root.Hidden == "" {
		w.first = position{w.root, in.line}
	}
	in, fixed := w.below(in, node)
	if !fixed {
		return
	}

	switch node.Kind {
	case syntax.Spec:
		w.draft(in, node.Call, nil)
	case syntax.Container:
		for _, arg := range node.Call.Args[1:] {
			w.enter(in, arg)
		}
	default:
		w.table(in, node)
	}
}

func (w *specWalk) table(in container, table syntax.SpecNode) {
	entries, shared := in.specDSL().Entries(table)
	for _, entry := range entries {
		below, fixed := w.below(in, entry)
		if !fixed {
			continue
		}
		if table.Kind == syntax.Table {
			w.draft(below, entry.Call, shared)
			continue
		}
		for _, arg := range shared {
			w.enter(below, arg)
		}
	}
}

// below returns the place under a node. fixed is false if the node's text is computed.
func (w *specWalk) below(in container, node syntax.SpecNode) (_ container, fixed bool) {
	call := node.Call
	if len(call.Args) == 0 {
		return in, false
	}
	text, fixed := in.code.Constant(call.Args[0])
	// A named constant may have the type EntryDescription, which makes it a format for the entry's arguments.
	mayBeFormat := node.Kind == syntax.Entry && syntax.NameOf(call.Args[0]) != "" && strings.Contains(text, "%")
	if !fixed || mayBeFormat {
		return in, false
	}

	in.pending = in.pending || node.Pending || slices.ContainsFunc(call.Args, in.isPendingDecorator)
	if node.Name == "When" && prefixesWhen(in.pkg.Module) {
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

// prefixesWhen reports whether the module's Ginkgo puts "when " before the text of a When, as it has since v2.1.4.
func prefixesWhen(m *tree.Module) bool {
	return m == nil || m.Ginkgo == "" || semver.Compare(m.Ginkgo, "v2.1.4") >= 0
}

// A claim holds the lines of a node's directives. They count as used only once a spec is found below the node.
type claim struct {
	file  *sourceFile
	lines []int
}

// A comment stands above a node. Its directives are read only once, because reading them reports their faults.
type comment struct {
	group      *ast.CommentGroup
	directives func() directives
}

// commentAbove returns the comment that ends directly above a call, if there is any.
func (w *specWalk) commentAbove(f *sourceFile, call *ast.CallExpr) comment {
	if w.comments[f] == nil {
		w.comments[f] = map[int]comment{}
		for _, group := range f.code.Syntax.Comments {
			w.comments[f][f.code.Line(group.End())+1] = comment{group, sync.OnceValue(func() directives { return f.directivesOf(group) })}
		}
	}
	return w.comments[f][f.code.Line(call.Pos())]
}

// docOf returns the comment above a call, unless it only trails the code of the line before.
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

	var body []ast.Stmt
	for _, arg := range slices.Concat(shared, call.Args[1:]) {
		body = append(body, &ast.ExprStmt{X: arg})
	}
	fn := syntax.SpecFunc(call, body)
	fn.Body.Rbrace = call.End() // A comment that touches the closing parenthesis is the spec's too.
	t := &inventory.Test{
		Name: strings.Join(in.texts, " "), Kind: inventory.KindSpec, Class: in.above.Class, Covers: in.above.covers,
		Fingerprint: syntax.Fingerprint(fn, in.ginkgoName(call.Fun)),
		Citations:   in.citedInComments(w.docOf(in.sourceFile, call), fn.Body),
	}
	for _, c := range in.claims {
		c.file.claim(c.lines)
	}

	// A spec that a helper makes is placed at the helper's call if only some builds have that call,
	// or if the helper is in no test file.
	at := position{in.sourceFile, in.code.Line(call.Pos())}
	if at.file != w.root && (w.root.conditional() || !slices.Contains(in.pkg.testFiles, at.file)) {
		at = position{w.root, in.line}
	}
	w.drafts = append(w.drafts, specDraft{t, at, in.pending})
}
