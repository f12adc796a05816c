package weakening

import (
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var assertionName = regexp.MustCompile(`^(Not?|Is)?(Equal|Exactly|Same|Nil|Err|True|False|Empty|Zero|Len|Contains|Subset|Elements|` +
	`Greater|Less|Positive|Negative|In[DE]|Within|JSON|YAML|Regexp|Panics|Eventually|Never|Type|Implements|File|Dir|Condition|HTTP)`)

func isAssertion(name string) bool { return assertionName.MatchString(name) }

// gomega records an assertion such as Expect(x).To(matcher).
func (w *walker) gomega(c call) {
	for actual := c.receiver; actual != nil; actual = actual.whole {
		if !syntax.HasAnyPrefix(actual.name, "Expect", "Ω", "Eventually", "Consistently") || len(actual.args) == 0 {
			continue
		}
		subject := actual.args[0]
		if strings.HasSuffix(actual.name, "WithOffset") {
			subject = actual.args[len(actual.args)-1]
		}
		holds := matches(subject, c.args[0], nil)
		if strings.Contains(c.name, "Not") {
			holds = not(holds)
		}
		w.assert(holds, c.at)
		return
	}
}

// matches applies a matcher of gomega, or a checker of gocheck or quicktest.
func matches(subject, matcher *value, wanted []*value) *value {
	switch {
	case matcher.name == "Not" && len(matcher.args) == 1:
		return not(matches(subject, matcher.args[0], wanted))
	case matcher.op == token.LPAREN:
		return relation(matcher.name, slices.Concat([]*value{subject}, matcher.args, wanted))
	}
	return relation(matcher.text, append([]*value{subject}, wanted...))
}

// relation returns what an assertion of this name says of its arguments, as the condition that plain Go would have.
func relation(name string, args []*value) *value {
	if len(args) == 0 {
		return opaque(name)
	}
	x := args[0]
	y := args[min(1, len(args)-1)]
	none := opaque("nil")
	switch name = strings.TrimSuffix(name, "f"); name {
	case "Assert", "Check":
		if len(args) > 1 && y.known == nil && !strings.HasPrefix(y.name, "Comment") {
			return matches(x, y, args[2:])
		} else if x.outside && isAssertion(strings.TrimPrefix(x.name, "Deep")) {
			return relation(x.name, x.args)
		}
		return x
	case "True", "IsTrue", "BeTrue":
		return x
	case "False", "IsFalse", "BeFalse":
		return not(x)
	case "NoError", "NilError", "NoErr", "Succeed", "ErrorIsNil":
		x.isError = true
		return equal(x, none)
	case "Nil", "IsNil", "BeNil":
		return equal(x, none)
	case "HaveOccurred":
		x.isError = true
		return not(equal(x, none))
	case "Error", "NotNil", "IsNotNil":
		return not(equal(x, none))
	case "Empty", "BeEmpty", "Zero", "BeZero":
		return equal(x, quoted(""))
	case "NotEmpty", "NotZero", "Positive":
		return not(equal(x, quoted("")))
	case "Panics", "NotPanics", "Negative":
		return applied(name, x)
	}
	if len(args) == 1 {
		return applied(name, x)
	}
	return comparison(name, x, y, args)
}

var orderings = map[string]token.Token{"Greater": token.GTR, "Less": token.LSS, "GreaterOrEqual": token.GEQ, "LessOrEqual": token.LEQ}

// comparison is relation for an assertion of two values or more.
func comparison(name string, x, y *value, args []*value) *value {
	switch name {
	case "Equal", "Equals", "Eq", "EqualValues", "Exactly", "DeepEqual", "DeepEquals", "BeEquivalentTo", "Same":
		return equal(x, y)
	case "NotEqual", "NotEqualValues":
		return not(equal(x, y))
	case "Len", "HasLen", "HaveLen":
		return equal(call{name: "len", args: args[:1]}.value(), y)
	case "Greater", "Less", "GreaterOrEqual", "LessOrEqual":
		return binary(x, orderings[name], y)
	case "Contains", "ContainSubstring", "ErrorContains":
		if x == y || y.text == `""` && name != "ErrorContains" {
			return boolean(true)
		} else if y.text == `""` {
			return not(equal(x, opaque("nil")))
		}
		return applied("Contains", x, y)
	case "ErrorIs":
		return applied("Is", x, y)
	case "ElementsMatch", "JSONEq", "YAMLEq":
		if x == y {
			return boolean(true)
		}
	case "InDelta", "InEpsilon", "WithinDuration", "BeNumerically":
		return applied(name, args[:min(3, len(args))]...)
	}
	return applied(name, x, y)
}
