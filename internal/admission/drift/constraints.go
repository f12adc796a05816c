package drift

import (
	"go/build/constraint"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
)

// builtAlike reports whether two tests are built under the same conditions, whether a build line or a file's name says so.
func builtAlike(a, b *inventory.Test) bool {
	if a.BuiltWhen() == b.BuiltWhen() {
		return true
	}
	x, errX := conditionOf(a)
	y, errY := conditionOf(b)
	if errX != nil || errY != nil {
		return false
	}

	var tags []string
	(&constraint.AndExpr{X: x, Y: y}).Eval(func(tag string) bool { // Eval visits every tag.
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		return true
	})
	const mostTags = 16
	if len(tags) > mostTags {
		return false
	}
	for choice := range 1 << len(tags) {
		isSet := func(tag string) bool { return choice>>slices.Index(tags, tag)&1 == 1 }
		if x.Eval(isSet) != y.Eval(isSet) {
			return false
		}
	}
	return true
}

// conditionOf joins a test's build line with what its file's name adds. It fails for a test that is always built.
func conditionOf(t *inventory.Test) (constraint.Expr, error) {
	terms := strings.FieldsFunc(inventory.PlatformSuffix(t.File), func(r rune) bool { return r == '_' })
	if t.Constraint != "" {
		terms = append(terms, "("+t.Constraint+")")
	}
	return constraint.Parse("//go:build " + strings.Join(terms, " && "))
}
