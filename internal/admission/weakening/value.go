package weakening

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// A Value is what is known of an expression without running it.
type Value struct {
	// Text is the expression with its variables put in, so that their names do not matter.
	Text  string
	known constant.Value
	// Op and args are those of an operation. For a call, op is LPAREN and name is the function's.
	Op   token.Token
	Args []*Value
	Name string
	// Whole is what this is a field, an element, a result or the length of.
	Whole *Value
	// literal is true where items holds all the elements, or the fields that are set.
	literal bool
	items   []item
	fn      *function
	typ     Site
	// role says whether the value is a T or an asserter, through which a test can fail.
	role syntax.Receiver
	// Results is the number of a call's results that were taken.
	Results int
	// isRow says that the fields keep their values, and ambient that the value depends on where and how the tests are run.
	isRow, isError, ambient bool
	// Foreign marks a call into another package, and Helper one of the tests' own code.
	Foreign, Helper bool
}

type item struct {
	key, value *Value
	at         Site
}

// shorten keeps texts from doubling with each variable that is put in.
func shorten(text string) string {
	if len(text) <= 120 {
		return text
	}
	return "#" + strconv.FormatUint(xxh3.HashString(text), 36)
}

func opaque(text string) *Value { return &Value{Text: shorten(text)} }

func known(c constant.Value) *Value { return &Value{Text: shorten(c.ExactString()), known: c} }

func boolean(b bool) *Value     { return known(constant.MakeBool(b)) }
func number(n int) *Value       { return known(constant.MakeInt64(int64(n))) }
func quoted(text string) *Value { return known(constant.MakeString(text)) }

func texts(values []*Value) string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = v.Text
	}
	return strings.Join(all, ",")
}

func isAmbient(v *Value) bool { return v.ambient }

func applied(name string, args ...*Value) *Value {
	return &Value{
		Text: shorten(name + "(" + texts(args) + ")"), Op: token.LPAREN, Name: name, Args: args, Results: 1,
		ambient: slices.ContainsFunc(args, isAmbient),
	}
}

func (v *Value) part(suffix string) *Value {
	return &Value{Text: shorten(v.Text + suffix), Whole: v, ambient: v.ambient}
}

// Is reports whether the value is known to be true, or false.
func (v *Value) Is(truth bool) bool {
	return v.known != nil && v.known.Kind() == constant.Bool && constant.BoolVal(v.known) == truth
}

func (v *Value) str() (string, bool) {
	if v.known == nil || v.known.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(v.known), true
}

func (v *Value) index() (int, bool) {
	n, err := strconv.Atoi(v.Text)
	return n, err == nil && v.known != nil && n >= 0
}

// IsZero reports whether the value is written as nil, 0 or "".
func (v *Value) IsZero() bool { return v.Text == "nil" || v.Text == "0" || v.Text == `""` }

// changeable returns the value as a variable holds it that other code may change.
func (v *Value) changeable() *Value {
	c := *v
	c.known = nil
	c.isRow = false
	if v.known != nil || v.Text == "nil" {
		c.Text = shorten("var " + v.Text)
	}
	return &c
}

// Origin returns the call that a value comes from, or nil.
func (v *Value) Origin() *Value {
	for v != nil && (v.Op != token.LPAREN || v.Name == "len") {
		v = v.Whole
	}
	return v
}

// Within reports whether v is the other value, or a part of it.
func (v *Value) Within(other *Value) bool {
	for ; v != nil; v = v.Whole {
		if v.Text == other.Text {
			return true
		}
	}
	return false
}

// split returns the operands of a chain of && or of ||.
func (v *Value) split(op token.Token) []*Value {
	if v.Op != op {
		return []*Value{v}
	}
	return v.Args
}

var opposite = map[token.Token]token.Token{token.EQL: token.NEQ, token.NEQ: token.EQL, token.LAND: token.LOR, token.LOR: token.LAND}

func not(v *Value) *Value {
	switch {
	case v.Is(true), v.Is(false):
		return boolean(v.Is(false))
	case v.Op == token.NOT:
		return v.Args[0]
	case v.Op == token.LAND, v.Op == token.LOR:
		all := boolean(v.Op == token.LOR)
		for _, arg := range v.Args {
			all = logical(all, opposite[v.Op], not(arg))
		}
		return all
	case v.Op == token.EQL, v.Op == token.NEQ:
		return operation(opposite[v.Op], v.Args...)
	case v.Op == token.LSS:
		return operation(token.LEQ, v.Args[1], v.Args[0])
	case v.Op == token.LEQ:
		return operation(token.LSS, v.Args[1], v.Args[0])
	}
	return operation(token.NOT, v)
}

func operation(op token.Token, args ...*Value) *Value {
	v := applied(op.String(), args...)
	v.Op = op
	v.Name = ""
	return v
}

func logical(x *Value, op token.Token, y *Value) *Value {
	switch decisive := op == token.LOR; {
	case x.Is(decisive), y.Is(!decisive):
		return x
	case y.Is(decisive), x.Is(!decisive):
		return y
	case len(x.split(op))+len(y.split(op)) > 32 || x.depth()+y.depth() > 6:
		return applied(op.String(), x, y)
	}
	return operation(op, slices.Concat(x.split(op), y.split(op))...)
}

// depth counts the levels of && and || along the deepest way down.
func (v *Value) depth() (levels int) {
	if v.Op == token.LAND || v.Op == token.LOR {
		for _, arg := range v.Args {
			levels = max(levels, 1+arg.depth())
		}
	}
	return levels
}

// binary gives one form to the spellings of an operation, and works it out where it can.
func binary(x *Value, op token.Token, y *Value) *Value {
	switch op {
	case token.LAND, token.LOR:
		return logical(x, op, y)
	case token.EQL:
		return equal(x, y)
	case token.NEQ:
		return not(equal(x, y))
	case token.GTR:
		return less(y, x)
	case token.LSS:
		return less(x, y)
	case token.GEQ:
		return not(less(x, y))
	case token.LEQ:
		return not(less(y, x))
	}
	if a, ok := x.str(); ok && op == token.ADD {
		if b, ok := y.str(); ok && len(a)+len(b) < 1000 {
			return quoted(a + b)
		}
	}
	return operation(op, x, y)
}

func bothKnown(x, y *Value) bool {
	return x.known != nil && y.known != nil && x.known.Kind() == y.known.Kind()
}

func less(x, y *Value) *Value {
	switch {
	case bothKnown(x, y) && x.known.Kind() == constant.Int:
		return boolean(constant.Compare(x.known, token.LSS, y.known))
	case x == y, x.Name == "len" && y.Text == "0":
		return boolean(false)
	case x.Text == "0" && y.Name == "len":
		return not(equal(y, x))
	case x.Name == "len" && y.Text == "1":
		return equal(x, number(0))
	}
	return operation(token.LSS, x, y)
}

func equal(x, y *Value) *Value {
	if x.known != nil || x.Text == "nil" || y.known == nil && y.Text != "nil" && x.Text > y.Text {
		x, y = y, x
	}
	switch {
	case bothKnown(x, y):
		return boolean(constant.Compare(x.known, token.EQL, y.known))
	case x == y, x.Text == y.Text && (x.Text == "nil" || x.IsPure()):
		return boolean(true)
	case y.Text == "nil" && x.fn != nil:
		return boolean(false)
	case y.Is(true):
		return x
	case y.Is(false):
		return not(x)
	case y.IsZero() && x.Op == token.LPAREN && len(x.Args) >= 2 && (x.Name == "Diff" || x.Name == "Compare"):
		return equal(x.Args[0], x.Args[1])
	}
	return operation(token.EQL, x, y)
}

// IsPure reports whether the value is that of a plain function of constants, which two calls are taken to agree on.
func (v *Value) IsPure() bool {
	return v.Op == token.LPAREN && v.Whole == nil && len(v.Args) > 0 &&
		!slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.known == nil })
}

func zero(typ ast.Expr) *Value {
	if id, ok := typ.(*ast.Ident); ok {
		switch {
		case id.Name == "bool":
			return boolean(false)
		case id.Name == "string":
			return quoted("")
		case strings.HasPrefix(strings.TrimPrefix(id.Name, "u"), "int"):
			return number(0)
		case id.Name != "error" && id.Name != "any":
			return opaque(id.Name + "{}")
		}
	}
	if _, named := typ.(*ast.SelectorExpr); named {
		return opaque("{}")
	}
	_, list := typ.(*ast.ArrayType)
	return &Value{Text: "nil", literal: list}
}

// Subjects returns the values that a condition looks at, without the constants.
func (v *Value) Subjects() (found []*Value) {
	if v.Op == token.NOT {
		v = v.Args[0]
	}
	if v.Op == 0 || v.Op == token.LPAREN {
		found = append(found, v)
	}
	for _, arg := range v.Args {
		if arg.known == nil && arg.Text != "nil" {
			found = append(found, arg)
		}
	}
	return found
}
