package discover

import "testing"

var lookAlikeCases = []sourceCase{
	{"misplaced", `// No test.
-- x_tests.go --
func TestX(t *testing.T) { t.Error() }`, `misplaced-test:TestX`},
	{"conformance test that another package calls", `func TestX(t *testing.T) { base.TestAll(t) }
-- base/x.go --
func TestAll(t *testing.T) { t.Error() }`, ``},
	{"test of a file that is never built", `// No test.
-- x.go --
//go:build ignore

package p; import "testing"; func TestX(t *testing.T) { t.Error() }`, ``},
	{"lower-case letter", `func Testfoo(t *testing.T) { t.Error() }`, `misnamed-test:Testfoo`},
	{"unused function", `func testFoo(t *testing.T) { testFoo(t) } // testFoo`, `misnamed-test:testFoo`},
	{"unused variable", `var TestFoo = func(t *testing.T) { t.Error() }`, `misnamed-test:TestFoo`},
	{"used on another platform", `func testFoo(t *testing.T) { t.Error() }
-- b_windows_test.go --
func TestX(t *testing.T) { testFoo(t) }`, ``},
	{"used by the external tests", `var Check = func(t *testing.T) { t.Error() }
-- b_test.go --
package p_test; import p "example.test/m"; var _ = p.Check`, ``},
	{"unused helpers", `func check(t *testing.T) { t.Helper(); t.Error() }; func skipSlow(t *testing.T) { t.Skip() }
	func _(t *testing.T) { t.Error() }`, ``},
	{"checked example", `func Example() {
	fmt.Println()
	// output:
}`, ``},
	{"heading in an example", `func Example() {
	// Output
	fmt.Println()
}`, ``},
	{"misspelt output", `func Example() {
	fmt.Println()
	// Outputs: x
}`, `unchecked-example:Example`},
	{"output below other words", `func Example() {
	fmt.Println()
	// It prints.
	// Output: x
}`, `unchecked-example:Example`},
	{"output after the brace", `func Example() {
	fmt.Println()
}
// Output: x`, `unchecked-example:Example`},
	{"orphan corpus", `// No test.
-- testdata/fuzz/FuzzX/1 --
go test fuzz v1`, `orphan-corpus:testdata/fuzz/FuzzX`},
	{"corpus of another format", `// No test.
-- testdata/fuzz/corpus/1 --
bytes`, ``},
	{"corpus of another platform", `// No test.
-- b_windows_test.go --
func FuzzX(f *testing.F) { f.Fuzz(nil) }
-- testdata/fuzz/FuzzX/1 --
go test fuzz v1`, ``},
	{"focus", `package p; import . "github.com/onsi/ginkgo/v2"; var _ = FIt("a", nil)`, `focused-spec:a_test.go unrun-suite:a_test.go`},
	{"focus as a spec's data", `package p; import . "github.com/onsi/ginkgo/v2"; var _ = It("a", func() { FIt("b", nil) })`,
		`unrun-suite:a_test.go`},
	{"focus as a table's data", `package p; import . "github.com/onsi/ginkgo/v2"
		var _ = DescribeTable("a", nil, Entry("b", func() { FIt("c", nil) }))`, `unrun-suite:a_test.go`},
	{"focus in a subtree", `package p; import . "github.com/onsi/ginkgo/v2"
		var _ = DescribeTableSubtree("a", nil, Entry("b", func() { FIt("c", nil) }))`, `focused-spec:a_test.go unrun-suite:a_test.go`},
	{"focused entry", `package p; import . "github.com/onsi/ginkgo/v2"
		var _ = DescribeTable("a", nil, FEntry("b"))`, `focused-spec:a_test.go unrun-suite:a_test.go`},
	{"focus decorator", `package p; import g "github.com/onsi/ginkgo/v2"; var _ = g.It("a", g.Focus, nil)`,
		`focused-spec:a_test.go unrun-suite:a_test.go`},
	{"no focus", `package p; import g "github.com/onsi/ginkgo/v2"; var _ = g.It("a", Focus, FIt())`, `unrun-suite:a_test.go`},
	{"empty", `func TestX(t *testing.T) { /* later */ }`, `empty-test:TestX`},
	{"no seed", `func FuzzX(f *testing.F) { f.Fuzz(nil) }`, `empty-test:FuzzX`},
	{"seeds", `func FuzzX(f *testing.F) { f.Add(1); f.Fuzz(nil) }; func FuzzY(f *testing.F) { seed(f); f.Fuzz(nil) }`, ``},
	{"return under -short", `func TestX(t *testing.T) { t.Parallel(); if testing.Short() { t.Log("slow"); return }
	t.Error() }`, `silent-return:TestX`},
	{"return on a variable", `func TestX(t *testing.T) { _, ok := os.LookupEnv("DB"); if !ok { return }; t.Error() }`, `silent-return:TestX`},
	{"skip", `func TestX(t *testing.T) { if testing.Short() { t.Skip(); return }; t.Error() }`, ``},
	{"return after a check", `func TestX(t *testing.T) { check(t); if testing.Short() { return }; t.Error() }`, ``},
	{"helper process by name", `func TestX(t *testing.T) { if os.Getenv("GO_WANT_HELPER_PROCESS") != "1" { return }; t.Error() }`, ``},
	{"helper process by its variable", `func TestX(t *testing.T) { if os.Getenv("MODE") == "" { return }; t.Error() }
var env = []string{"MODE=1"}`, ``},
	{"helper process by its arguments", `func TestX(t *testing.T) { if os.Getenv("MODE") == "" { return }; t.Error() }
var cmd = exec.Command(os.Args[0], "-test.run", "^TestX$")`, ``},
}

func TestLookAlikes(t *testing.T) { runCases(t, lookAlikeCases, lookAlikes) }
