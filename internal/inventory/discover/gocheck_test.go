package discover

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

const (
	checkHeader = `package p; import ("testing"; . "gopkg.in/check.v1"; "example.test/other")` + "\n"
	checkSuite  = checkHeader + "type S struct{}; func (s *S) TestA(c *C) { c.Fail() }\n"
	checkRunner = "func Test(t *testing.T) { TestingT(t) }\n"
	checkRun    = "S.TestA@a<Test"
	checkUnrun  = "S.TestA@a< unrun-suite:S"
)

// TestGocheck wants each method as NAME@FILE<RUNNERS, and every look-alike.
func TestGocheck(t *testing.T) {
	runCases(t, []sourceCase{
		{"registered twice", checkSuite + checkRunner + `var _ = Suite(&S{}); var _ = Suite(new(S))`, checkRun},
		{"constructor in init", checkSuite + checkRunner + `func newS() *S { return &S{} }; func init() { Suite(newS()) }`, checkRun},
		{"variable", checkSuite + checkRunner + `var s = &S{}; var _ = Suite(s)`, checkRun},
		{"embedded", checkSuite + checkRunner + `type D struct{ S }; var _ = Suite(&D{})`, `D.TestA@a<Test`},
		{"handed to a helper", checkSuite + `var _ = Suite(&S{}); func Test(t *testing.T) { other.Wrap(t, TestingT) }`, checkRun},
		{"not registered", checkSuite + checkRunner, checkUnrun},
		{"registered by a dead function", checkSuite + checkRunner + `func add() { Suite(&S{}) }`, checkUnrun},
		{"not started", checkSuite + `var _ = Suite(&S{})`, checkUnrun},
		{"started by another module", checkSuite + `var _ = Suite(&S{}); func Test(t *testing.T) { other.TestPackage(t) }`, ``},
		{"started with a configuration", checkSuite + `var _ = Suite(&S{}); func Test(t *testing.T) { RunAll(nil) }`, ``},
		{"registered out of sight", checkSuite + checkRunner + `func init() { other.Add(&S{}) }`, ``},
		{"registered on one platform", checkSuite + checkRunner + "-- b_linux_test.go --\n" + checkHeader + `var _ = Suite(&S{})`,
			`S.TestA@b_linux<Test`},
		{"launchpad", strings.Replace(checkSuite, "gopkg.in/check.v1", "launchpad.net/gocheck", 1) + checkRunner + `var _ = Suite(&S{})`,
			checkRun},
	}, func(s *inventory.Suite) []string {
		words := lookAlikes(s)
		for test := range s.Tests() {
			if test.IsCase() {
				words = append(words, test.Name+"@"+strings.TrimSuffix(test.File, "_test.go")+"<"+strings.Join(test.Runners, ","))
			}
		}
		return words
	})
}
