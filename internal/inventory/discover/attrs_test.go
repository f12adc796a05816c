package discover

import (
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// attrCases want each id that is spelt out, one that is computed with a question mark, and a subtest's after its name.
var attrCases = []sourceCase{
	{"id in a message", `func TestX(t *testing.T) { for _, id := range []string{"R-1"} { t.Attr("covers", id); t.Log("R-2") } }`, `R-1?`},
	{"id in another column", `func TestX(t *testing.T) { for _, c := range []struct{ name, id, in string }{{"a", "R-1", "R-2"}} {
	t.Run(c.name, func(t *testing.T) { t.Attr("covers", c.id) }) } }`, `R-1? a:R-1`},
	{"value that cannot be traced", `func TestX(t *testing.T) { t.Attr("covers", pick("R-1")); t.Fatal("R-2") }`, `R-1? covers?`},
	{"local constant", `const id = "R-1"; func TestX(t *testing.T) { const id = "R-2"; t.Attr("covers", id) }`, `R-2`},
	{"helper", `func link(t *testing.T, id string) { t.Attr("covers", id) }
func TestX(t *testing.T) { t.Run("a", func(t *testing.T) { t.Skip(); link(t, "R-1") }) }`, `a:R-1`},
	{"nested", `func TestX(t *testing.T) { t.Run("a", func(t *testing.T) {
	t.Run("b", func(t *testing.T) { t.Attr("covers", "R-1") }) }) }`, `R-1 a/b:R-1`},
}

func TestAttrs(t *testing.T) {
	runCases(t, attrCases, func(s *inventory.Suite) (words []string) {
		for test := range s.Tests() {
			words = append(words, test.Attrs...)
			for _, id := range syntax.SortedSet(test.MayAttr) {
				words = append(words, id+"?")
			}
			for _, sub := range test.Subtests {
				for _, id := range sub.Attrs {
					words = append(words, sub.Name+":"+id)
				}
			}
		}
		return words
	})
}
