package discover

import (
	"fmt"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

// subtestCases want each subtest's name, with a question mark if it is not owed.
var subtestCases = []sourceCase{
	{"literals and constants", `const k = "c"; func TestX(t *testing.T) { const l = k + "2"; t.Run("a b", nil); t.Run(k, nil)
	t.Run(l, nil); t.Run("\x00", nil) }`, `a_b c c2 \x00`},
	{"variables are not fixed", `var v = "v"; func TestX(t *testing.T) { n := "a"; t.Run(n, nil); t.Run(v, nil)
	t.Run(fmt.Sprint(1), nil) }`, ``},
	{"variable hides a constant", `const k = "c"; func TestX(t *testing.T) { k := os.Args[0]; t.Run(k, nil) }`, ``},
	{"local constant hides another", `const k = "c"; func TestX(t *testing.T) { const k = "l"; t.Run(k, nil) }`, `l`},
	{"constant made of its namesake", `const k = "c"; func TestX(t *testing.T) { const k = k + "2"; t.Run(k, nil) }`, `c2`},
	{"scope of a constant ends", `const k = "c"; func TestX(t *testing.T) { { const k = "l" }; t.Run(k, nil) }`, `c`},
	{"parameter hides a constant", `const k = "c"; func TestX(t *testing.T) { t.Run("a", func(k *testing.T) { k.Run(k, nil) }) }`, `a`},
	{"constant differs by platform", `func TestX(t *testing.T) { t.Run(k, nil) }
-- b_linux_test.go --
const k = "l"
-- b_windows_test.go --
const k = "w"`, ``},
	{"repeated and empty names", `func TestX(t *testing.T) { t.Run("a", nil); t.Run("a", nil); t.Run("", nil)
	t.Run("", nil) }`, `a a#01 #00 #01`},
	{"numbers spelt out", `func TestX(t *testing.T) { for _, n := range []string{"a", "a", "a#01", "b#01", "b", "b"} { t.Run(n, nil) } }`,
		`a a#01 a#01#01 b#01 b b#02`},
	{"repeated after a condition", `func TestX(t *testing.T) { if x { t.Run("a", nil) }; t.Run("a", nil) }`, `a? a#01?`},
	{"nested", `func TestX(t *testing.T) { t.Run("a", func(u *testing.T) { u.Run("b", nil); t.Run("outer", nil) }) }`, `a a/b`},
	{"shadowed t", `func TestX(t *testing.T) { { t := other.New(); t.Run("a", nil) }; t.Run("b", nil); t = nil; t.Run("c", nil) }`, `b c?`},
	{"another Run", `func TestX(t *testing.T) { cmd.Run("a", nil) }`, ``},
	{"conditions", `func TestX(t *testing.T) { if x { t.Run("a", nil) } else { t.Run("b", nil) }; switch { case x: t.Run("c", nil) }
	switch x.(type) { default: t.Run("d", nil) }; select { case <-x: t.Run("e", nil) }; for x { t.Run("f", nil) }
	t.Run("g", nil) }`, `a? b? c? d? e? f? g`},
	{"return", `func TestX(t *testing.T) { if !t.Run("a", nil) { return }; t.Run("b", nil) }`, `a b?`},
	{"return in a closure", `func TestX(t *testing.T) { t.Cleanup(func() { return }); t.Run("a", nil) }`, `a`},
	{"goto", `func TestX(t *testing.T) { if x { goto end }; t.Run("a", nil); end: t.Log() }`, `a?`},
	{"recover", `func TestX(t *testing.T) { defer func() { recover() }(); t.Run("a", nil) }`, `a?`},
	{"slice", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}; for _, c := range cs { c := c
	t.Run(c.name, nil) } }`, `a b`},
	{"map", `func TestX(t *testing.T) { for name := range map[string]int{"a": 1, "b": 2} { t.Run(name, nil) } }`, `a b`},
	{"pointers to a named type", `type row struct{ n int; name string }; var cs = []*row{{1, "a"}, &row{name: "b"}, {n: 3}}
func TestX(t *testing.T) { for _, c := range cs { t.Run(c.name, nil) } }`, `a b #00`},
	{"two tables", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}
	for _, c := range cs { for _, m := range []string{"x"} { t.Run(c.name+"-"+m, nil) } } }`, `a-x b-x`},
	{"table used elsewhere", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}; cs = cs[:1]
	for _, c := range cs { t.Run(c.name, nil) } }`, `a? b?`},
	{"table of the package used elsewhere", `var cs = []struct{ name string }{{"a"}}; func init() { cs = nil }
func TestX(t *testing.T) { for _, c := range cs { t.Run(c.name, nil) } }`, `a?`},
	{"row changed", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}
	for _, c := range cs { if x { c.name += "!" }; t.Run(c.name, nil) } }`, `a? b?`},
	{"row handed on", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}; for _, c := range cs { fix(&c)
	t.Run(c.name, nil) } }`, `a? b?`},
	{"changed by the turn before", `func TestX(t *testing.T) { for _, n := range []string{"a"} {
	for range []int{1, 2} { t.Run(n, nil); n += "!" } } }`, `a? a#01?`},
	{"changed by another loop", `func TestX(t *testing.T) { for _, n := range []string{"a"} { for _, n = range os.Args {}
	t.Run(n, nil) } }`, `a?`},
	{"continue before", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}
	for _, c := range cs { if x { continue }; t.Run(c.name, nil) } }`, `a? b?`},
	{"continue after", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}
	for _, c := range cs { t.Run(c.name, nil); if x { continue } } }`, `a b`},
	{"break after", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}
	for _, c := range cs { t.Run(c.name, nil); if x { break } } }`, `a? b?`},
	{"break of an inner statement", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}
	for _, c := range cs { switch { default: break }; for { break }; t.Run(c.name, nil) } }`, `a b`},
	{"labelled continue", `func TestX(t *testing.T) { cs := []struct{ name string }{{"a"}, {name: "b"}}
	rows: for _, c := range cs { for range x { continue rows }; t.Run(c.name, nil) } }`, `a? b?`},
	{"loop over anything else", `func TestX(t *testing.T) { for range os.Args { t.Run("a", nil) } }`, `a?`},
	{"testify", `type S struct{ suite.Suite }; func TestS(t *testing.T) { suite.Run(t, new(S)) }
func (s *S) TestA() { t := s.T(); s.Run("a", func() { s.Run("b", nil) }); s.T().Run("c", nil); t.Run("d", nil) }`, `a a/b c d`},
	{"testify with a Run of its own", `type S struct{ suite.Suite }; func TestS(t *testing.T) { suite.Run(t, new(S)) }
func (s *S) Run(command string, args []string) {}
func (s *S) TestA() { s.Run("ls", nil) }`, `ls?`},
	{"testify in parallel", `type S struct{ suite.Suite }; func TestS(t *testing.T) { suite.Run(t, new(S)) }
func (s *S) SetupTest() { s.T().Parallel() }
func (s *S) TestA() { s.Run("a", nil) }`, `a?`},
}

func TestSubtests(t *testing.T) {
	runCases(t, subtestCases, func(s *inventory.Suite) (words []string) {
		for test := range s.Tests() {
			for _, sub := range test.Subtests {
				if !sub.Owed {
					sub.Name += "?"
				}
				words = append(words, sub.Name)
			}
		}
		return words
	})
}

func TestConstantThatDoublesIsNotWorkedOut(t *testing.T) {
	source := `const c0 = "ab"; func TestX(t *testing.T) { t.Run(c1, nil); t.Run(c50, nil); t.Log(len(c50)) }`
	for i := range 50 {
		source += fmt.Sprintf("\nconst c%d = c%d + c%[2]d", i+1, i)
	}
	if got := parseFiles(t, filesOf(source)).Sorted()[0].Subtests; len(got) != 1 || got[0].Name != "abab" {
		t.Errorf("subtests are %v, want only abab", got)
	}
}
