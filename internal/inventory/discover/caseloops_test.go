package discover

import (
	"fmt"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func testOf(body string) string {
	return `package p; import ("os"; "path/filepath"; "testing"; "testing/synctest"; "example.test/datadriven")
func TestX(t *testing.T) { ` + body + " }\n"
}

func TestCaseLoops(t *testing.T) {
	const (
		glob = `files, err := filepath.Glob("testdata/*.txt"); if err != nil { t.Fatal(err) }; `
		each = `for _, f := range files { t.Run(f, nil) }`
	)
	runCases(t, []sourceCase{
		{"glob", testOf(glob + each), `TestX:false`},
		{"decoded file", testOf(`data, err := os.ReadFile("a"); require.NoError(t, err); var files []string
			if err := json.Unmarshal(data, &files); err != nil { t.Fatal(err) }; ` + each), `TestX:false`},
		{"found by a helper", testOf(`files := list(t); ` + each), `TestX:false`},
		{"run by a helper", testOf(`all(t, nil)`) + `func all(t *testing.T, files []string) { ` + each + ` }`, `TestX:false`},
		{"in a subtest", testOf(`t.Run("a b", func(t *testing.T) { ` + glob + each + ` })`), `TestX/a_b:false`},
		{"walk", testOf(`err := filepath.WalkDir("a", func(p string) error { t.Run(p, nil); return nil }); must(t, err)`), `TestX:false`},
		{"datadriven", testOf(`datadriven.Walk(t, "testdata", nil)`), `TestX:false`},
		{"runner in another package", `func TestX(t *testing.T) { base.Run("a", t) }; func TestY(t *testing.T) { base.Check(t) }
-- base/a.go --
package base; import "testing"
func Run(dir string, t *testing.T) { files := list(dir); ` + each + ` }
func Check(t *testing.T) { check(t); ` + each + ` }`, `TestX:false`},
		{"no file and no subtest", testOf(glob + `for _, f := range files { check(t, f) }`), `TestX:true`},
		{"a file and no subtest", testOf(glob+`for _, f := range files { check(t, f) }`) + "-- testdata/a.txt --\n", ``},
		{"no row and no subtest", testOf(`rows := []int{}; for _, r := range rows { check(t, r) }`), `TestX:true`},
		{"rows added", testOf(`rows := []int{}; rows = append(rows, 1); for _, r := range rows { check(t, r) }`), ``},
		{"check before", testOf(`check(t); ` + glob + each), ``},
		{"check after", testOf(glob + each + `; check(t)`), ``},
		{"error of something else", testOf(glob + `err = start(); if err != nil { t.Fatal(err) }; ` + each), ``},
		{"check beside the subtest", testOf(`for _, f := range files { if f == "" { t.Run(f, nil) }; check(t, f) }`), ``},
		{"nothing left over", testOf(glob + `for _, f := range files { t.Error(f) }`), ``},
	}, func(s *inventory.Suite) (words []string) {
		for _, f := range s.Files() {
			for _, test := range f.Tests {
				for _, loop := range test.CaseLoops {
					words = append(words, fmt.Sprintf("%s%s:%t", test.Name, loop.Under, loop.None))
				}
			}
		}
		return words
	})
}

func TestSilentReturns(t *testing.T) {
	const (
		loop    = `for _, c := range []int{1, 2} { `
		helpers = `func outer(n int, tb testing.TB) { outer(n, tb); inner(tb) }; func inner(t testing.TB) { t.SkipNow() }`
		warned  = `silent-return:TestX`
	)
	runCases(t, []sourceCase{
		{"before a subtest", testOf(loop + `if c == 1 { return }; t.Run("", nil) }`), warned},
		{"after a wanted error", testOf(loop + `if c == 1 { assert.Error(t, err); return }; check(t) }`), warned},
		{"table in a subtest", testOf(`t.Run("", func(u *testing.T) { ` + loop + `check(u); return } })`), warned},
		{"after a failure", testOf(loop + `if c == 1 { t.Error(); return } }`), ``},
		{"after a failed assertion", testOf(loop + `if !assert.True(t, c == 1) { return } }`), ``},
		{"search", testOf(loop + `check(t); if c == 1 { return } }; t.Fatal()`), ``},
		{"skip two helpers down", testOf(`synctest.Test(t, func(t *testing.T) { outer(1, t) })`) + helpers, warned},
		{"skip in a named function", testOf(`synctest.Test(t, inner)`) + helpers, warned},
		{"skip under a wrapper", testOf(`w(t, func(t *testing.T) { t.Skip() })`) + `func w(t *testing.T, f F) { synctest.Test(t, f) }`, warned},
		{"skip under two wrappers", testOf(`v(t, inner)`) + helpers + `; func v(t *testing.T, g F) { w(t, g) }
			func w(t *testing.T, f F) { synctest.Test(t, func(u *testing.T) { f(u) }) }`, warned},
		{"skip under another package's wrapper", `func TestX(t *testing.T) { base.W(t, func(t *testing.T) { t.Skip() }) }
-- base/a.go --
package base; import ("testing"; "testing/synctest"); func W(t *testing.T, f F) { synctest.Test(t, f) }`, warned},
		{"skip in a subtest of a wrapper", testOf(`w(t, inner)`) + helpers + `; func w(t *testing.T, f F) { t.Run("", f); w(t, f) }`, ``},
		{"skip of the outer test", testOf(`outer(1, t); synctest.Test(t, func(t *testing.T) { check(t) })`) + helpers, ``},
	}, lookAlikes)
}
