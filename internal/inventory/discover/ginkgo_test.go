package discover

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

const (
	dotGinkgo = `package p; import ("testing"; . "github.com/onsi/ginkgo/v2"; "example.org/e2e")` + "\n"
	runsSpecs = dotGinkgo + `func TestS(t *testing.T) { RunSpecs(t, "s") }` + "\n"
)

// specCases want each spec as TEXT<RUNNERS, with its links after a plus, and every look-alike.
var specCases = []sourceCase{
	{"containers", runsSpecs + `const c = "C"; var _ = Describe(c, func() { When("w", func() { It("a", nil); PIt("b") })
	Context("", func() { Specify("c", nil) }) })`, `C_when_w_a<TestS C_when_w_b<TestS C_c<TestS`},
	{"named import", `package p; import ("testing"; g "github.com/onsi/ginkgo/v2")
func TestS(t *testing.T) { g.RunSpecs(t, "s") }; func init() { g.It("a", nil) }`, `a<TestS`},
	{"table", runsSpecs + `var _ = DescribeTable("T", func(int) {}, Entry("a", 1), Entry(nil, 2), []TableEntry{XEntry("b", 3)})`,
		`T_a<TestS T_b<TestS`},
	{"subtree", runsSpecs + `var _ = DescribeTableSubtree("T", func(int) { It("x", nil) }, Entry("a", 1), Entry("b", 2))`,
		`T_a_x<TestS T_b_x<TestS`},
	{"helpers", runsSpecs + `func h() { It("h", nil); h() }
var _ = Describe("C", func() { l := func() { It("l", nil) }; l(); Context("in", h) })`, `C_l<TestS C_in_h<TestS`},
	{"closure that changes", runsSpecs + `var _ = Describe("C", func() { l := func() { It("l", nil) }; l = func() {}; l() })`, ``},
	{"not sure to exist", runsSpecs + `var _ = Describe("C", func() { for range 2 { It("a", nil) }; It(name(), nil)
	It("b", func() { It("c", nil) }); if short { It("d", nil); return }; It("e", nil) })`, `C_b<TestS`},
	{"a loop over what a hook fills", runsSpecs + `var _ = Describe("C", func() { var l []int; BeforeEach(func() { l = f() })
	for range l { It("a", nil); It("b", nil) } })`, `unrun-suite:a_test.go`},
	{"entries that a hook fills", runsSpecs + `var l []TableEntry; var _ = BeforeSuite(func() { l = f() })
	var _ = DescribeTable("T", func() {}, l)`, `unrun-suite:a_test.go`},
	{"a loop over what is filled in time", runsSpecs + `var _ = Describe("C", func() { var l []int; l = f(); BeforeEach(func() { l = f() })
	for range l { It("a", nil) } })`, ``},
	{"a loop in a spec", runsSpecs + `var _ = Describe("C", func() { var l []int; BeforeEach(func() { l = f() })
	It("a", func() { for range l { By("b") } }) })`, `C_a<TestS`},
	{"one text twice", runsSpecs + `var _, _ = It("a", nil), It("a", nil)`, `a<TestS`},
	{"links", runsSpecs + "//canonrun:covers R-1\nvar _ = Describe(\"C\", func() {\n" +
		"//canonrun:covers R-2\nIt(\"a\", nil)\nIt(\"b\", nil) })",
		`C_a<TestS+R-1+R-2 C_b<TestS+R-1`},
	{"link to nothing", runsSpecs + "//canonrun:covers R-1\nvar _ = Describe(\"C\", func() {})", `bad-directive:a_test.go`},
	{"unrun", dotGinkgo + `var _ = It("a", nil); func TestPlain(t *testing.T) { t.Log() }`, `a< unrun-suite:a_test.go`},
	{"started by another module", dotGinkgo + `var _ = It("a", nil); func TestS(t *testing.T) { e2e.Start(t) }`, `a<TestS`},
	{"pending under TestMain", dotGinkgo + `var _ = It("a", func() {}); var _ = PIt("b")
	var _ = Describe("", Pending, func() { It("d", func() {}) })
	func TestMain(m *testing.M) { RunSpecs(nil, "s"); m.Run() }`, `skipped-test:b skipped-test:d`},
	{"link under TestMain", dotGinkgo + "//canonrun:covers R-1\nvar _ = It(\"a\", nil)\n" +
		`func TestMain(m *testing.M) { RunSpecs(nil, "s"); m.Run() }`, `bad-directive:a_test.go`},
	{"link beside a report of its own", dotGinkgo + "//canonrun:covers R-1\nvar _ = It(\"a\", nil)\n" + `var _ = It("b", nil)
func TestS(t *testing.T) { s, r := GinkgoConfiguration(); r.JSONReport = "x"; RunSpecs(t, "s", s, r) }`, `a<TestS+R-1`},
	{"report of its own", dotGinkgo + `var _ = It("a", nil)
func TestS(t *testing.T) { s, r := GinkgoConfiguration(); r.JSONReport = "x"; RunSpecs(t, "s", s, r) }`, ``},
}

func TestSpecs(t *testing.T) {
	runCases(t, specCases, func(s *inventory.Suite) []string {
		words := lookAlikes(s)
		for test := range s.Tests() {
			if test.Kind == inventory.KindSpec {
				spec := strings.ReplaceAll(test.Name, " ", "_") + "<" + strings.Join(test.Runners, ",")
				words = append(words, strings.Join(append([]string{spec}, test.Covers...), "+"))
			}
		}
		return words
	})
}

func TestASpecCitesInItsOwnComments(t *testing.T) {
	files := filesOf(runsSpecs + `// (R-0)
var _ = Describe("C", func() {
	// (R-1)
	It("a", func() { /* (R-2) */ })
	It("b", nil)
})`)
	modules, err := tree.ReadModules(".", files)
	if err != nil {
		t.Fatal(err)
	}
	suite, err := Parse(t.Context(), files, modules, &manifest.Manifest{Citations: []string{`\((R-\d)\)`}})
	if err != nil {
		t.Fatal(err)
	}
	var cited []string
	for test := range suite.Tests() {
		for _, c := range test.Citations {
			cited = append(cited, test.Name+":"+c.ID)
		}
	}
	if got, want := strings.Join(cited, ", "), "C a:R-1, C a:R-2"; got != want {
		t.Errorf("cited %q, want %q", got, want)
	}
}
