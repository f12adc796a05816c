package finding

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// Count writes a number with its noun: "1 test", "2 tests".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some joins the first few names and counts the rest.
func Some(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Nearest returns the known word that word is most likely a misspelling of, or "".
func Nearest(word string, known []string) string {
	if len(word) > 200 {
		return "" // Nobody typed it, and the comparison grows with the square of its length.
	}
	best := ""
	limit := max(2, len(word)/3) + 1
	for _, candidate := range known {
		if strings.EqualFold(word, candidate+"s") {
			return candidate
		}
		a := strings.ToLower(word)
		b := strings.ToLower(candidate)
		if max(len(a)-len(b), len(b)-len(a)) >= limit {
			continue // The lengths alone differ by too many edits.
		}
		if edits := smetrics.WagnerFischer(a, b, 1, 1, 1); edits < limit {
			best = candidate
			limit = edits
		}
	}
	return best
}

// Suggest is " (did you mean X?)" for the Nearest word, or "".
func Suggest(word string, known []string) string {
	if near := Nearest(word, known); near != "" {
		return fmt.Sprintf(" (did you mean %q?)", near)
	}
	return ""
}

// Suggester is Suggest for many words. Each costs a pass over all the known ones, so only the first few get an answer.
func Suggester(known []string) func(word string) string {
	left := 20
	return func(word string) string {
		left--
		if left < 0 {
			return ""
		}
		return Suggest(word, known)
	}
}

// Natural compares names as people do: case_2 comes before case_10. Only equal names compare as equal.
func Natural(a, b string) int {
	x := a
	y := b
	for x != "" && y != "" {
		restX := strings.TrimLeft(x, "0123456789")
		restY := strings.TrimLeft(y, "0123456789")
		order := cmp.Compare(x[0], y[0])
		if len(restX) < len(x) && len(restY) < len(y) {
			m := strings.TrimLeft(x[:len(x)-len(restX)], "0")
			n := strings.TrimLeft(y[:len(y)-len(restY)], "0")
			order = cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n))
			x = restX
			y = restY
		} else {
			x = x[1:]
			y = y[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}
