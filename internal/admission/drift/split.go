package drift

import (
	"go/build/constraint"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// pairSplit finds each test that was always built, and is now declared once under a constraint and once under its opposite.
// One of the two is always built, so each is held to the old test. It returns all these tests.
func (c *Comparison) pairSplit(before []inventory.Test, after []*inventory.Test) map[*inventory.Test]bool {
	halves := groupBy(only(after, func(t *inventory.Test) bool { return t.BuiltWhen() != "" }), testID)
	split := map[*inventory.Test]bool{}
	var pairs []Pair
	for _, old := range pointers(before) {
		two := halves[old.ID]
		if old.BuiltWhen() != "" || len(two) != 2 {
			continue
		}
		if opposes(two[0], two[1]) || opposes(two[1], two[0]) {
			pairs = append(pairs, Pair{old, two[0]}, Pair{old, two[1]})
			split[old] = true
			split[two[0]] = true
			split[two[1]] = true
		}
	}

	c.drop(split)
	c.Kept = append(slices.DeleteFunc(c.Kept, func(p Pair) bool { return split[p.Old] }), pairs...)
	return split
}

// opposes reports whether a is built exactly where b is not.
func opposes(a, b *inventory.Test) bool {
	expr, err := constraint.Parse("//go:build " + b.BuiltWhen()) // What a file's name adds does not parse.
	return err == nil && a.BuiltWhen() == (&constraint.NotExpr{X: expr}).String()
}
