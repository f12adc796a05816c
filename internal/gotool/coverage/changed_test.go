package coverage

import (
	"fmt"
	"testing"
)

func TestWhichStatementsALineBelongsTo(t *testing.T) {
	const source = `package p
func f(n int) {
	// A remark.
	if n > 0 {
		g(1,
			2)
	} else if n < 0 {
		defer func() { n++ }()
	}
	switch n {
	case 1:
		_ = ` + "`a\nb`" + `
	}
}`
	for line, want := range map[int]string{
		2: "[]", 3: "[]", 4: "[{4 2}]", 6: "[{5 3}]", 7: "[{4 2} {7 9}]", 8: "[{8 3} {8 18}]", 9: "[]", 11: "[{10 2}]", 13: "[{12 3}]",
	} {
		if got := fmt.Sprint(Statements([]byte(source), func(n int) bool { return n == line })); got != want {
			t.Errorf("line %d: got %s, want %s", line, got, want)
		}
	}
}
