package weakening

import (
	"cmp"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// A function is a declared one, a method with its receiver, or a literal with the variables around it.
type function struct {
	at       Site
	typ      *ast.FuncType
	body     *ast.BlockStmt
	env      *env
	receiver *Value
	walked   bool
}

// A frame is a function that is being walked.
type frame struct {
	fn      *function
	call    Site
	name    string
	results []*Value
}

// A call is one with its operands evaluated.
type call struct {
	at               Site
	name, importPath string
	receiver         *Value
	args             []*Value
	results          int
}

func hasRole(v *Value) bool { return v.role != syntax.AnyValue }

func (w *walker) call(x *ast.CallExpr, e *env, results int) *Value {
	c := call{at: Site{e.file, x}, name: syntax.LastName(syntax.Bare(x.Fun)), results: results}
	var callee *Value
	selector, _ := syntax.Bare(x.Fun).(*ast.SelectorExpr)
	if selector == nil {
		callee = w.eval(x.Fun, e)
	} else if c.importPath = e.importOf(selector.X); c.importPath == "" {
		c.receiver = w.eval(selector.X, e)
		callee = w.field(c.receiver, c.name, e)
	}
	c.args = w.evalAll(x.Args, e)
	for i := 1; i < len(c.args); i++ {
		if c.args[i].Text == c.args[i-1].Text && sameCode(Site{e.file, x.Args[i-1]}, Site{e.file, x.Args[i]}) {
			c.args[i] = c.args[i-1]
		}
	}
	getsT := slices.ContainsFunc(c.args, hasRole)
	if callee == nil {
		callee = w.imported(c.importPath, c.name, getsT || strings.Contains(c.importPath, "test"), e)
	}
	w.noteCall(c)
	v := c.value()
	v.ambient = v.ambient || callee.ambient
	if fn := callee.fn; fn != nil && (getsT || fn.at.file.forTests) {
		v.Helper = true
		return w.invoke(fn, c, v, nil)
	}
	if computed := w.compute(c, x.Ellipsis.IsValid()); computed != nil {
		return computed
	}
	w.noteFiles(c)
	if !w.knownCall(c, v) {
		for _, arg := range append(c.args, cmp.Or(c.receiver, v)) {
			w.escape(arg, c.at)
		}
	}
	return v
}

func (c call) value() *Value {
	v := applied(c.name, c.args...)
	v.Results = c.results
	v.Foreign = c.importPath != ""
	switch {
	case c.receiver != nil:
		v.Text = shorten(c.receiver.Text + "." + v.Text)
		v.Whole = c.receiver
		v.ambient = v.ambient || c.receiver.ambient
	case len(c.args) == 1 && c.args[0].known == nil:
		v.Whole = c.args[0]
	}
	return v
}

// compute works out the calls that tables, file names and the choice of rows are made with. It returns nil for any other.
func (w *walker) compute(c call, spread bool) *Value {
	var words []string
	for _, arg := range c.args {
		if word, ok := arg.str(); ok && len(word) < 1000 {
			words = append(words, word)
		}
	}
	switch name, all := path.Base(c.importPath)+"."+c.name, len(words) == len(c.args); {
	case c.receiver != nil || len(c.args) == 0:
		if c.name == "recover" {
			w.recovers++
		}
	case name == "..append" && c.args[0].literal && (!spread || c.args[len(c.args)-1].literal) && w.repeated == 0:
		return c.appended(spread)
	case name == "..len" && c.args[0].Text == "nil":
		return number(0)
	case (name == "filepath.Join" || name == "path.Join" || name == "filepath.FromSlash") && all:
		return quoted(path.Join(words...))
	case name == "strings.Contains" && len(c.args) == 2 && c.args[1].Text == `""`:
		return boolean(true)
	case name == "strings.Contains" && all && len(words) == 2:
		return boolean(strings.Contains(words[0], words[1]))
	case name == "strings.HasPrefix" && all && len(words) == 2:
		return boolean(strings.HasPrefix(words[0], words[1]))
	case c.importPath != "" && (c.name == "Equal" || c.name == "DeepEqual") && len(c.args) >= 2 && !hasRole(c.args[0]):
		return equal(c.args[0], c.args[1])
	}
	return nil
}

func (c call) appended(spread bool) *Value {
	v := c.value()
	v.literal = true
	v.items = slices.Clone(c.args[0].items)
	for i, arg := range c.args[1:] {
		if spread {
			v.items = append(v.items, arg.items...)
		} else {
			at := Site{c.at.file, c.at.node.(*ast.CallExpr).Args[i+1]}
			v.items = append(v.items, item{number(len(v.items)), arg, at})
		}
	}
	v.literal = len(v.items) < 10_000
	if !v.literal {
		v.items = nil
	}
	return v
}

// invoke walks a function, and returns its result where it has but one, or else the fallback. atEnd runs before the function is left.
func (w *walker) invoke(fn *function, c call, fallback *Value, atEnd func()) *Value {
	if fn.body == nil || slices.ContainsFunc(w.frames, func(f *frame) bool { return f.fn.body == fn.body }) {
		return fallback
	}
	if len(w.frames) > deepest {
		w.Partial = true
		return fallback
	}
	fn.walked = true
	w.followed[path.Dir(fn.at.file.path)] = true
	e := fn.bind(c)
	f := &frame{fn: fn, call: c.at, name: c.name}
	w.frames = append(w.frames, f)
	w.in(inFunction, func() {
		if w.block(fn.body.List, e); atEnd != nil {
			atEnd()
		}
	})
	w.frames = w.frames[:len(w.frames)-1]
	if len(f.results) == 1 {
		if v := f.results[0]; v.typ.node != nil || v.known != nil || v.fn != nil || v.Op != 0 || hasRole(v) || v.Text == "nil" {
			return v
		}
	}
	for _, v := range f.results {
		w.escape(v, c.at)
		fallback.ambient = fallback.ambient || v.ambient
	}
	if results := syntax.Fields(fn.typ.Results); len(results) > 0 {
		fallback.typ = Site{fn.at.file, results[0].Type}
		fallback.role = roleOf(fallback.typ)
	}
	return fallback
}

func (fn *function) bind(c call) *env {
	if fn.env == nil {
		fn.env = topEnv(decl{file: fn.at.file, node: fn.at.node})
	}
	e := fn.env.inner()
	if d, ok := fn.at.node.(*ast.FuncDecl); ok && fn.receiver != nil {
		e.define(syntax.NameOf(syntax.FirstName(d.Recv)), fn.receiver)
	}
	for i, p := range syntax.Fields(fn.typ.Params) {
		typ := Site{fn.at.file, p.Type}
		v := opaque("parameter " + string(rune('a'+i)))
		if syntax.Is[*ast.Ellipsis](p.Type) {
			v = c.rest(i)
		} else if i < len(c.args) {
			v = c.args[i]
		}
		if v.role = cmp.Or(v.role, roleOf(typ)); v.typ.node == nil {
			v.typ = typ
		}
		e.define(p.Name, v)
	}
	for _, result := range syntax.Fields(fn.typ.Results) {
		if !result.Embedded {
			e.define(result.Name, opaque("result"))
		}
	}
	delete(e.vars, "")
	return e
}

// rest returns the arguments of a variadic parameter as a list.
func (c call) rest(from int) *Value {
	x, ok := c.at.node.(*ast.CallExpr)
	if !ok || from > len(c.args) || len(x.Args) != len(c.args) {
		return opaque("rest")
	}
	if x.Ellipsis.IsValid() {
		return c.args[len(c.args)-1]
	}
	v := &Value{Text: shorten("{" + texts(c.args[from:]) + "}"), literal: true}
	for i, arg := range c.args[from:] {
		v.items = append(v.items, item{number(i), arg, Site{c.at.file, x.Args[from+i]}})
	}
	return v
}

func (w *walker) returns(s *ast.ReturnStmt, e *env) {
	f := w.frames[len(w.frames)-1]
	results := w.evalAll(s.Results, e)
	switch {
	case w.blocked() != nil || w.failed:
	case len(results) == 1 && f.fn.typ.Results.NumFields() == 1:
		f.results = append(f.results, results[0])
	case len(results) > 1:
		f.results = append(f.results, operation(token.COMMA, results...))
	default:
		f.results = append(f.results, opaque("result"))
	}
	w.leave(w.innermost(inFunction), "return", Site{e.file, s})
}

// escape walks the functions in a value that goes to code which may call them.
func (w *walker) escape(v *Value, at Site) {
	if w.steps++; w.steps > mostSteps {
		return
	}
	if v.fn != nil && !v.fn.walked && v.fn.at.file.forTests {
		w.repeated++
		w.in(inTest, func() { w.invoke(v.fn, call{at: at}, opaque("?"), nil) })
		w.repeated--
	}
	for _, it := range v.items {
		w.escape(it.value, at)
	}
}

// deferred looks for a recover that neither fails the test nor hands on what it caught.
func (w *walker) deferred(s *ast.DeferStmt, e *env) {
	checks := len(w.Checks)
	recovers := w.recovers
	w.in(inBranch, func() { w.call(s.Call, e, 0) })
	handsOn := syntax.Contains(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			return n.Tok == token.ASSIGN && syntax.NameOf(n.Lhs[0]) != "_"
		case *ast.UnaryExpr:
			return n.Op == token.AND
		}
		return syntax.Is[*ast.SendStmt](n)
	})
	if w.recovers > recovers && !handsOn && !slices.ContainsFunc(w.Checks[checks:], (*Check).Live) {
		at := Site{e.file, s}
		w.guards = append(w.guards, Guard{Holds: opaque("no panic"), At: at, How: "recover", until: w.innermost(inFunction), Sure: true})
	}
	w.recovers = recovers
}

// run walks a test or a subtest. One with no check still checks that it gets to its end.
func (w *walker) run(fn *function, c call) {
	w.in(inTest, func() {
		checks := len(w.Checks)
		w.invoke(fn, c, opaque("?"), func() {
			w.skips = slices.DeleteFunc(slices.Clone(w.guards), func(g Guard) bool { return g.How != "skip" })
			if len(w.Checks) == checks && len(fn.body.List) > 0 {
				w.note(&Check{Kind: Completes, Holds: opaque("completes"), At: fn.at}, w.guards)
			}
		})
	})
}
