package weakening

import (
	"go/constant"
	"go/token"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// split returns the operands of a chain of && or of ||.
func (v *value) split(op token.Token) []*value {
	if v.op != op {
		return []*value{v}
	}
	return v.args
}

var opposite = map[token.Token]token.Token{token.EQL: token.NEQ, token.NEQ: token.EQL, token.LAND: token.LOR, token.LOR: token.LAND}

func not(v *value) *value {
	switch {
	case v.is(true), v.is(false):
		return boolean(v.is(false))
	case v.op == token.NOT:
		return v.args[0]
	case v.op == token.LAND, v.op == token.LOR:
		all := boolean(v.op == token.LOR)
		for _, arg := range v.args {
			all = logical(all, opposite[v.op], not(arg))
		}
		return all
	case v.op == token.EQL, v.op == token.NEQ:
		return operation(opposite[v.op], v.args...)
	case v.op == token.LSS:
		return operation(token.LEQ, v.args[1], v.args[0])
	case v.op == token.LEQ:
		return operation(token.LSS, v.args[1], v.args[0])
	}
	return operation(token.NOT, v)
}

func operation(op token.Token, args ...*value) *value {
	v := applied(op.String(), args...)
	v.op = op
	v.name = ""
	return v
}

// logical returns x && y or x || y. A very large condition is kept whole, and is not taken apart into checks.
func logical(x *value, op token.Token, y *value) *value {
	switch decisive := op == token.LOR; {
	case x.is(decisive), y.is(!decisive):
		return x
	case y.is(decisive), x.is(!decisive):
		return y
	case len(x.split(op))+len(y.split(op)) > 32 || x.depth()+y.depth() > 6:
		return applied(op.String(), x, y)
	}
	return operation(op, slices.Concat(x.split(op), y.split(op))...)
}

// depth counts the levels of && and || along the deepest way down.
func (v *value) depth() (levels int) {
	if v.op == token.LAND || v.op == token.LOR {
		for _, arg := range v.args {
			levels = max(levels, 1+arg.depth())
		}
	}
	return levels
}

// binary gives one form to the spellings of an operation, and works it out where it can.
func binary(x *value, op token.Token, y *value) *value {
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
		if b, ok := y.str(); ok && len(a)+len(b) < syntax.Longest {
			return quoted(a + b)
		}
	}
	return operation(op, x, y)
}

func bothKnown(x, y *value) bool {
	return x.known != nil && y.known != nil && x.known.Kind() == y.known.Kind()
}

func less(x, y *value) *value {
	switch {
	case bothKnown(x, y) && x.known.Kind() == constant.Int:
		return boolean(constant.Compare(x.known, token.LSS, y.known))
	case x == y, x.name == "len" && y.text == "0":
		return boolean(false)
	case x.text == "0" && y.name == "len":
		return not(equal(y, x))
	case x.name == "len" && y.text == "1":
		return equal(x, number(0))
	}
	return operation(token.LSS, x, y)
}

func equal(x, y *value) *value {
	// x == y and y == x get the same text: a constant stands last, and other operands are sorted.
	if x.isConstant() || !y.isConstant() && x.text > y.text {
		x, y = y, x
	}

	switch {
	case bothKnown(x, y):
		return boolean(constant.Compare(x.known, token.EQL, y.known))
	case x == y, x.text == y.text && (x.text == "nil" || x.isPure()):
		return boolean(true)
	case y.text == "nil" && x.fn != nil:
		return boolean(false)
	case y.is(true):
		return x
	case y.is(false):
		return not(x)
	case y.isZero() && x.isDifference():
		return equal(x.args[0], x.args[1])
	}
	return operation(token.EQL, x, y)
}

// isDifference reports whether the value is that of a call such as cmp.Diff(a, b), which is zero if a equals b.
func (v *value) isDifference() bool {
	compares := v.name == "Diff" || v.name == "Compare"
	return compares && v.outside && len(v.args) >= 2
}

// subjects returns the values that a condition looks at, without the constants.
func (v *value) subjects() (found []*value) {
	if v.op == token.NOT {
		v = v.args[0]
	}
	if v.op == 0 || v.op == token.LPAREN {
		found = append(found, v)
	}
	for _, arg := range v.args {
		if v.op == token.LAND || v.op == token.LOR {
			found = append(found, arg.subjects()...)
		} else if !arg.isConstant() {
			found = append(found, arg)
		}
	}
	return found
}
