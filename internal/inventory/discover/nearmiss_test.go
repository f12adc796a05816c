package discover

import (
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestMisnamedMethods(t *testing.T) {
	const (
		testify = `type S struct{ suite.Suite }; func TestS(t *testing.T) { suite.Run(t, new(S)) }; `
		gocheck = `package p; import ("testing"; . "gopkg.in/check.v1"); type S struct{}; var _ = Suite(&S{})
func Test(t *testing.T) { TestingT(t) }; func (S) TestA(c *C) { c.Fail() }; `
	)
	runCases(t, []sourceCase{
		{"tests", testify + `func (S) testA() {}; func (S) XTestB() {}; func (S) TsetC() {}`,
			`misnamed-test:S.testA misnamed-test:S.XTestB misnamed-test:S.TsetC`},
		{"hooks", testify + `func (S) TeardownTest() {}; func (S) SetUpSuite() {}; func (S) SetupTest() {}`,
			`misnamed-test:S.TeardownTest misnamed-test:S.SetUpSuite`},
		{"called", testify + `func (s S) TestA() { s.testB(); s.setupTest() }; func (S) testB() {}; func (S) setupTest() {}`, ``},
		{"helpers", testify + `func (S) testData() int { return 1 }; func (s S) testA() { s.T().Helper() }; func (S) testing() {}`, ``},
		{"no suite", `type S struct{}; func (S) testA() {}; func (S) TeardownTest() {}`, ``},
		{"gocheck", gocheck + `func (S) testB(c *C) {}; func (S) SetupTest(c *C) {}; func (S) SetUpSuite(c *C) {}`,
			`misnamed-test:S.testB misnamed-test:S.SetupTest`},
	}, lookAlikes)
}

func TestConvey(t *testing.T) {
	test := func(body string) string {
		return `package p; import ("testing"; . "github.com/smartystreets/goconvey/convey"); func TestX(t *testing.T) { ` + body + ` }`
	}
	runCases(t, []sourceCase{
		{"healthy", test(`Convey("a", t, func() { So(1, ShouldEqual, 1) })`), ``},
		{"focus", test(`FocusConvey("a", t, func() { FocusConvey("b", f); Convey("c", f) })`), `focused-spec:TestX`},
		{"skips", test(`Convey("a", t, func(c C) { c.SkipConvey("b", func() { SkipSo(1) }); Convey("c", nil) })`),
			`skipped-test:TestX skipped-test:TestX`},
		{"a function of the project", test(`FocusConvey(t)`) + `; func FocusConvey(t *testing.T) { t.Fail() }`, ``},
	}, lookAlikes)
}

func TestBuriedTests(t *testing.T) {
	const tree = `package p; import _ "example.test/m/testdata/a"
-- testdata/a/a.go --
package a; import _ "example.test/m/testdata/b"
-- testdata/a/a_test.go --
func TestA(t *testing.T) {}; func helper(t *testing.T) {}
-- testdata/b/b_test.go --
func TestB(t *testing.T) {}
-- testdata/fixture/c_test.go --
func TestC(t *testing.T) {}`
	runCases(t, []sourceCase{{"imported", tree, "TestA TestB"}}, func(s *inventory.Suite) (names []string) {
		for _, test := range s.Buried {
			names = append(names, test.Name)
		}
		return names
	})
}
