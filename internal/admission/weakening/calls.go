package weakening

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// A function is a declared function, a method with its receiver, or a literal with the variables around it.
type function struct {
	at       site
	typ      *ast.FuncType
	body     *ast.BlockStmt
	env      *env
	receiver *value
	walked   bool
}

// A frame is a function that is being walked.
type frame struct {
	fn      *function
	call    site
	name    string
	results []*value
}

// A call is a call expression whose operands have been evaluated.
type call struct {
	at               site
	name, importPath string
	receiver         *value
	args             []*value
	// results is the number of results that the caller takes.
	results int
}

func isTOrAsserter(v *value) bool { return v.role != syntax.AnyValue }

// call evaluates a call, and walks the function if it is the tests' own or is handed the T.
func (w *walker) call(x *ast.CallExpr, e *env, results int) *value {
	c := call{at: site{e.file, x}, name: syntax.LastName(syntax.Bare(x.Fun)), results: results}
	var callee *value
	selector, _ := syntax.Bare(x.Fun).(*ast.SelectorExpr)
	if selector == nil {
		callee = w.eval(x.Fun, e)
	} else if c.importPath = e.importOf(selector.X); c.importPath == "" {
		c.receiver = w.eval(selector.X, e)
		callee = w.field(c.receiver, c.name, e)
	}

	// Two arguments with the same code become one value, which shows that Equal(x, x) cannot fail.
	c.args = w.evalAll(x.Args, e)
	for i := 1; i < len(c.args); i++ {
		if c.args[i].text == c.args[i-1].text && sameCode(site{e.file, x.Args[i-1]}, site{e.file, x.Args[i]}) {
			c.args[i] = c.args[i-1]
		}
	}

	getsT := slices.ContainsFunc(c.args, isTOrAsserter)
	if callee == nil {
		callee = w.imported(c.importPath, c.name, e)
	}
	w.recordCall(c)
	v := c.value()
	v.fromEnvironment = v.fromEnvironment || callee.fromEnvironment
	v.outside = callee.outside
	v.isError = results == 1 && (v.outside || w.mayReturnError(c.name))
	if fn := callee.fn; fn != nil && (getsT || fn.at.file.forTests) {
		v.helper = true
		return w.invoke(fn, c, v, nil)
	}

	if computed := w.compute(c, x.Ellipsis.IsValid()); computed != nil {
		return computed
	}
	w.recordFiles(c)
	if !w.knownCall(c, v) {
		for _, arg := range append(c.args, cmp.Or(c.receiver, v)) {
			w.escape(arg, c.at)
		}
	}
	return v
}

// value returns the result of the call, of which nothing is known but how it was made.
func (c call) value() *value {
	v := applied(c.name, c.args...)
	v.results = c.results
	switch {
	case c.receiver != nil:
		v.text = shorten(c.receiver.text + "." + v.text)
		v.whole = c.receiver
		v.fromEnvironment = v.fromEnvironment || c.receiver.fromEnvironment
	case len(c.args) == 1 && c.args[0].known == nil:
		v.whole = c.args[0]
	}
	return v
}

// invoke walks a function. It returns the result if there is a single return and something is known of its value,
// and otherwise the fallback. atEnd, unless it is nil, runs before the function is left.
func (w *walker) invoke(fn *function, c call, fallback *value, atEnd func()) *value {
	if fn.body == nil || slices.ContainsFunc(w.frames, func(f *frame) bool { return f.fn.body == fn.body }) {
		return fallback
	}
	if len(w.frames) > deepest {
		w.partial = true
		return fallback
	}

	fn.walked = true
	e := fn.bind(c)
	f := &frame{fn: fn, call: c.at, name: c.name}
	w.frames = append(w.frames, f)
	w.in(inFunction, func() {
		w.block(fn.body.List, e)
		if atEnd != nil {
			atEnd()
		}
	})
	w.frames = w.frames[:len(w.frames)-1]

	if len(f.results) == 1 && f.results[0].hasDetail() {
		return f.results[0]
	}
	for _, v := range f.results {
		w.escape(v, c.at)
		fallback.fromEnvironment = fallback.fromEnvironment || v.fromEnvironment
	}
	if results := syntax.Fields(fn.typ.Results); len(results) > 0 {
		fallback.typ = site{fn.at.file, results[0].Type}
		fallback.role = roleOf(fallback.typ)
	}
	return fallback
}

// hasDetail reports whether more is known of a value than its text.
func (v *value) hasDetail() bool {
	hasType := v.typ.node != nil || v.fn != nil || isTOrAsserter(v)
	return v.isConstant() || hasType || v.op != 0
}

// bind returns the variables with which a function starts: its receiver, parameters and named results.
func (fn *function) bind(c call) *env {
	if fn.env == nil {
		fn.env = topEnv(decl{file: fn.at.file, node: fn.at.node})
	}
	e := fn.env.inner()
	if d, ok := fn.at.node.(*ast.FuncDecl); ok && fn.receiver != nil {
		e.define(syntax.NameOf(syntax.FirstName(d.Recv)), fn.receiver)
	}
	for i, p := range syntax.Fields(fn.typ.Params) {
		typ := site{fn.at.file, p.Type}
		v := opaque("parameter " + string(rune('a'+i)))
		if syntax.Is[*ast.Ellipsis](p.Type) {
			v = c.rest(i)
		} else if i < len(c.args) {
			v = c.args[i]
		}
		v.role = cmp.Or(v.role, roleOf(typ))
		v.outside = v.outside || roleOf(typ) == syntax.Tester
		v.isError = v.isError || syntax.NameOf(p.Type) == "error"
		if v.typ.node == nil {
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
func (c call) rest(from int) *value {
	x, ok := c.at.node.(*ast.CallExpr)
	if !ok || from > len(c.args) || len(x.Args) != len(c.args) {
		return opaque("rest")
	}
	if x.Ellipsis.IsValid() {
		return c.args[len(c.args)-1]
	}
	v := &value{text: shorten("{" + texts(c.args[from:]) + "}"), literal: true}
	for i, arg := range c.args[from:] {
		v.items = append(v.items, item{number(i), arg, site{c.at.file, x.Args[from+i]}})
	}
	return v
}

// escape is for a value that is handed to unknown code. It walks the functions in the value, as that code may call them.
func (w *walker) escape(v *value, at site) {
	if !w.step() {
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
