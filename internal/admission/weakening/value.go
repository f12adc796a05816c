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

// A value is what is known of an expression without running it.
type value struct {
	// text is the expression with its variables put in, so that their names do not matter.
	text  string
	known constant.Value
	// op and args describe an operation. For a call, op is LPAREN and name is the function's.
	op   token.Token
	args []*value
	name string
	// whole is what this is a field, an element, a result or the length of.
	whole *value
	// literal is true where items holds all the elements, or the fields that are set.
	literal bool
	items   []item
	fn      *function
	typ     site
	// role says whether the value is a T or an asserter, through which a test can fail.
	role syntax.Receiver
	// results is the number of a call's results that were taken.
	results int
	// yields says that the test keeps a result before the last.
	yields bool
	// isRow marks a row of a table, whose fields keep their values.
	isRow   bool
	isError bool
	// fromEnvironment says that the value depends on where and how the tests are run.
	fromEnvironment bool
	// outside marks what comes from code outside the repository, and helper a call of the tests' own code.
	outside, helper bool
}

// An item is an element or a field of a literal.
type item struct {
	key, value *value
	at         site
}

// shorten replaces a long text by its hash. Otherwise texts could double with each variable that is put in.
func shorten(text string) string {
	if len(text) <= 120 {
		return text
	}
	return "#" + strconv.FormatUint(xxh3.HashString(text), 36)
}

// opaque returns a value of which only the text is known.
func opaque(text string) *value { return &value{text: shorten(text)} }

func known(c constant.Value) *value { return &value{text: shorten(c.ExactString()), known: c} }

func boolean(b bool) *value     { return known(constant.MakeBool(b)) }
func number(n int) *value       { return known(constant.MakeInt64(int64(n))) }
func quoted(text string) *value { return known(constant.MakeString(text)) }

func texts(values []*value) string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = v.text
	}
	return strings.Join(all, ",")
}

func isFromEnvironment(v *value) bool { return v.fromEnvironment }

// applied returns the result of calling a function.
func applied(name string, args ...*value) *value {
	return &value{
		text: shorten(name + "(" + texts(args) + ")"), op: token.LPAREN, name: name, args: args, results: 1,
		fromEnvironment: slices.ContainsFunc(args, isFromEnvironment),
	}
}

// part returns a field, an element or the like, whose text ends in the suffix.
func (v *value) part(suffix string) *value {
	return &value{text: shorten(v.text + suffix), whole: v, fromEnvironment: v.fromEnvironment, outside: v.outside}
}

// is reports whether the value is known to be true, or false.
func (v *value) is(truth bool) bool {
	return v.known != nil && v.known.Kind() == constant.Bool && constant.BoolVal(v.known) == truth
}

func (v *value) str() (string, bool) {
	if v.known == nil || v.known.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(v.known), true
}

func (v *value) index() (int, bool) {
	n, err := strconv.Atoi(v.text)
	return n, err == nil && v.known != nil && n >= 0
}

// isZero reports whether the value is written as nil, 0 or "".
func (v *value) isZero() bool { return v.text == "nil" || v.text == "0" || v.text == `""` }

// changeable returns a copy that is no constant, for a variable that other code may change.
func (v *value) changeable() *value {
	c := *v
	c.known = nil
	c.isRow = false
	if v.isConstant() {
		c.text = shorten("var " + v.text)
	}
	return &c
}

// origin returns the call that a value comes from, or nil.
func (v *value) origin() *value {
	for v != nil && (v.op != token.LPAREN || v.name == "len") {
		v = v.whole
	}
	return v
}

// within reports whether v is the other value, or a part of it.
func (v *value) within(other *value) bool {
	for ; v != nil; v = v.whole {
		if v.text == other.text {
			return true
		}
	}
	return false
}

// isUnrelated reports whether the value is made of constants and outside code alone, so that it says nothing of the repository.
// It looks only so many levels deep.
func (v *value) isUnrelated(levels int) bool {
	related := func(part *value) bool { return part != nil && (levels == 0 || !part.isUnrelated(levels-1)) }
	isNeutral := v.outside || v.name == "len" || v.op != 0 && v.op != token.LPAREN
	return v.isConstant() || isNeutral && !related(v.whole) && !slices.ContainsFunc(v.args, related)
}

// isConstant reports whether the value is a constant or nil.
func (v *value) isConstant() bool { return v.known != nil || v.text == "nil" }

// isPure reports whether the value is a plain function's result for constant arguments. Two such calls are taken to agree.
func (v *value) isPure() bool {
	isPlainCall := v.op == token.LPAREN && v.whole == nil
	hasVariable := slices.ContainsFunc(v.args, func(arg *value) bool { return arg.known == nil })
	return isPlainCall && len(v.args) > 0 && !hasVariable
}

// zero returns the value of a variable or field that is not set.
func zero(typ ast.Expr) *value {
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
	return &value{text: "nil", literal: list}
}

// result returns the i-th result of a call.
func (v *value) result(i int) *value {
	if v.op == token.COMMA && i < len(v.args) {
		return v.args[i]
	}
	if i == 0 {
		return v
	}
	later := v.part("#" + strconv.Itoa(i))
	later.isError = i == v.results-1 // A last result that is compared with nil.
	return later
}
