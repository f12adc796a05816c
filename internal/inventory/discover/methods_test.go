package discover

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

const (
	testifyS = "type S struct{ suite.Suite }; func (s *S) TestA() { s.True(true) }\n"
	twoBases = `type A struct{}; func (A) TestX() { println() }
type B struct{}; func (B) TestX() { println() }
`
	reflectingRun = `type r struct{}; func (r) TestA(t *testing.T) { t.Log() }
func run(t *testing.T, x any) { v := reflect.TypeOf(x); for i := range v.NumMethod() { t.Run(v.Method(i).Name, nil) } }
`
)

// methodCases want each method as NAME<RUNNERS, and every look-alike.
var methodCases = []sourceCase{
	{"new", testifyS + `func TestS(t *testing.T) { suite.Run(t, new(S)) }`, `S.TestA<TestS`},
	{"unrun", testifyS, `S.TestA< unrun-suite:S`},
	{"interface assertion runs nothing", testifyS + `var _ suite.TestingSuite = (*S)(nil)
	var _ suite.TestingSuite = &S{}`, `S.TestA< unrun-suite:S`},
	{"constructor", testifyS + `func newS() *S { s := &S{}; s.init(); return s }; func TestS(t *testing.T) { s := newS()
	suite.Run(t, s) }`, `S.TestA<TestS`},
	{"constructor that nothing calls", testifyS + `func newS() *S { return &S{} }`, `S.TestA< unrun-suite:S`},
	{"constructor of an interface", testifyS + `func newS() suite.TestingSuite { return &S{} }
	func TestS(t *testing.T) { suite.Run(t, newS()) }`, `S.TestA<TestS`},
	{"two runners", testifyS + `func TestX(t *testing.T) { suite.Run(t, &S{}) }; func TestY(t *testing.T) { var s S
	suite.Run(t, &s) }`, `S.TestA<TestX,TestY`},
	{"table of suites", testifyS + `var all = []suite.TestingSuite{new(S)}
func TestS(t *testing.T) { for _, s := range all { t.Run("x", func(t *testing.T) { suite.Run(t, s) }) } }`, `S.TestA<TestS`},
	{"registered by init", testifyS + `var all []suite.TestingSuite; func init() { all = append(all, new(S)) }
func TestS(t *testing.T) { suite.Run(t, all[0]) }`, ``},
	{"generic suite", `type G[K, V any] struct{ suite.Suite }; func (g *G[K, V]) TestA() { g.True(true) }
func TestS(t *testing.T) { suite.Run(t, new(G[int, string])) }`, `G.TestA<TestS`},
	{"type argument", testifyS + `func run[T any](t *testing.T) { suite.Run(t, any(new(T)).(suite.TestingSuite)) }
func TestS(t *testing.T) { run[S](t) }`, `S.TestA<TestS`},
	{"alias", testifyS + `type Other = S; func TestS(t *testing.T) { suite.Run(t, new(Other)) }`, `S.TestA<TestS`},
	{"field", testifyS + `type env struct{ s S }; func TestS(t *testing.T) { var e env; suite.Run(t, &e.s) }`, `S.TestA<TestS`},
	{"slice", testifyS + `func TestS(t *testing.T) { all := make([]S, 2); suite.Run(t, &all[0]) }`, `S.TestA<TestS`},
	{"embedded in a local type", testifyS + `func TestS(t *testing.T) { type local struct{ S }; suite.Run(t, new(local)) }`, `S.TestA<TestS`},
	{"dot import of the tested package", testifyS + `
-- x_test.go --
package p_test; import ("testing"; . "example.test/m"; . "github.com/stretchr/testify/suite")
func TestS(t *testing.T) { Run(t, new(S)) }`, `S.TestA<TestS`},
	{"runner of another module", testifyS + `func TestS(t *testing.T) { other.Run(t, new(S)) }`, ``},
	{"method hands its receiver on", testifyS + `func (s *S) all(t *testing.T) { other.Run(t, s) }
	func TestS(t *testing.T) { s := &S{}; s.all(t) }`, ``},
	{"override", testifyS + `type D struct{ S }; func (d *D) TestA() { d.True(true) }; func (d *D) TestB() { d.True(true) }
func TestD(t *testing.T) { suite.Run(t, &D{S: S{}}) }`, `D.TestA<TestD D.TestB<TestD`},
	{"base that also runs alone", testifyS + `type D struct{ S }; func TestS(t *testing.T) { suite.Run(t, new(S))
	suite.Run(t, new(D)) }`, `D.TestA<TestS S.TestA<TestS`},
	{"base handed to a helper that embeds it", testifyS + `type D struct{ S }; func run(t *testing.T, s S) { suite.Run(t, &D{s}) }
func TestD(t *testing.T) { run(t, S{}) }`, `D.TestA<TestD`},
	{"ambiguous", twoBases + `type D struct{ suite.Suite; A; B }; func TestD(t *testing.T) { suite.Run(t, new(D)) }`,
		`unrun-suite:D unrun-suite:D`},
	{"ambiguous, but overridden", twoBases + `type D struct{ suite.Suite; A; B }; func (d *D) TestX() { d.True(true) }
func TestD(t *testing.T) { suite.Run(t, new(D)) }`, `D.TestX<TestD`},
	{"ambiguous, but called by name", twoBases + `type D struct{ suite.Suite; A; B }; func (d *D) TestY() { d.A.TestX(); d.B.TestX() }
func TestD(t *testing.T) { suite.Run(t, new(D)) }`, `D.TestY<TestD`},
	{"ambiguous, but one runs elsewhere", twoBases + `type D struct{ suite.Suite; A; B }; type E struct{ suite.Suite; A }
func TestD(t *testing.T) { suite.Run(t, new(D)); suite.Run(t, new(E)) }`, `E.TestX<TestD unrun-suite:D`},
	{"one base for each platform", twoBases + `func TestD(t *testing.T) { suite.Run(t, new(D)) }
-- b_linux_test.go --
type D struct{ suite.Suite; A }
-- b_windows_test.go --
type D struct{ suite.Suite; B }`, ``},
	{"unrun heir", testifyS + `type D struct{ S }`, `D.TestA< unrun-suite:D`},
	{"base in another package", `type D struct{ base.S }; func TestD(t *testing.T) { suite.Run(t, new(D)) }
-- base/s.go --
` + testifyS + `
-- base/more.go --
package base; func (s *S) TestB() { s.True(true) }
-- base/s_plan9.go --
package base; func (s *S) TestOnPlan9() { s.True(true) }
-- base/s_test.go --
func (s *S) TestOwn() { s.True(true) }
	func TestS(t *testing.T) { suite.Run(t, new(S)) }`, `D.TestA<TestD D.TestB<TestD S.TestA<TestS S.TestB<TestS S.TestOwn<TestS`},
	{"directive on a base whose heir has a constraint", `type B struct{ suite.Suite }
//canonrun:covers R-1
func (b *B) TestA() { b.True(true) }
-- b_linux_test.go --
type D struct{ B }; func TestD(t *testing.T) { suite.Run(t, new(D)) }`, `D.TestA<TestD`},
	{"base of another module", `type D struct{ other.Base }; func (d *D) TestA() { d.True(true) }
	func TestD(t *testing.T) { suite.Run(t, new(D)) }`, `D.TestA<TestD`},
	{"mock", testifyS + `type db struct{ other.Mock }; func (db) TestConnection() {}; func (db) TestQuery() error { return nil }
func run(t *testing.T, d any) { suite.Run(t, &S{}) }; func TestS(t *testing.T) { run(t, &db{}) }`, `S.TestA<TestS`},
	{"gocheck", `type C struct{}; var _ = other.Suite(&C{}); func (*C) TestA(c *other.C) { c.Fail() }`, ``},
	{"reflection", reflectingRun + `func TestR(t *testing.T) { run(t, r{}) }`, `r.TestA<TestR`},
	{"reflection, unrun", reflectingRun, `r.TestA< unrun-suite:r`},
	{"reflection without subtests", `type r struct{}; func (r) TestA(t *testing.T) { t.Run(os.Args[0], nil) }
func TestR(t *testing.T) { t.Run("all", func(t *testing.T) { v := reflect.ValueOf(r{})
	for i := range v.NumMethod() { v.Method(i).Call(nil) } }) }`, ``},
	{"called by name", reflectingRun + `func TestR(t *testing.T) { t.Run("a", r{}.TestA) }`, ``},
	{"one is not called by name", reflectingRun + `func (r) TestB(t *testing.T) { t.Log() }
	func TestR(t *testing.T) { x := r{}; x.TestA(t) }`, `r.TestB< unrun-suite:r`},
	{"called by name on another platform", reflectingRun + `
-- b_windows_test.go --
func TestR(t *testing.T) { r{}.TestA(t) }`, ``},
}

func TestMethods(t *testing.T) {
	runCases(t, methodCases, func(s *inventory.Suite) []string {
		words := lookAlikes(s)
		for test := range s.Tests() {
			if test.Kind == inventory.KindMethod {
				words = append(words, test.Name+"<"+strings.Join(test.Runners, ","))
			}
		}
		return words
	})
}
