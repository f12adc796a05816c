package discover

import (
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestSuiteStarters(t *testing.T) {
	const testify = `import "github.com/stretchr/testify/suite"
type S struct{ suite.Suite }
func (s *S) TestM() { s.Run(os.Args[0], func() {}) }
func start(t *testing.T) { suite.Run(t, new(S)) }
func wrap(t *testing.T) { t.Run("a", start) }
`
	const reflection = `import "reflect"
type s struct{}
func (s) TestM(t *testing.T) { t.Log() }
func run(t *testing.T, x any) { for i := range reflect.TypeOf(x).NumMethod() { t.Run(name(i), nil) } }
`
	test := func(body string) string { return "func TestA(t *testing.T) { " + body + " }" }
	runCases(t, []sourceCase{
		{"own body", testify + test(`t.Run(os.Args[0], func(t *testing.T) { other.Skip(t) }); suite.Run(t, new(S))`), "TestA"},
		{"helper", testify + test(`start(t)`), "TestA"},
		{"subtests", testify + test(`t.Run("a b", func(t *testing.T) { t.Run("c", start) }); t.Run("d", other.Skip)`),
			"TestA TestA/a_b TestA/a_b/c"},
		{"computed name", testify + test(`t.Run(os.Args[0], start)`), ""},
		{"subtest of a helper", testify + test(`wrap(t); t.Run("a", other.Skip)`), ""},
		{"another's Run", testify + test(`other.Run("a", start)`), ""},
		{"callback", testify + test(`other.With(t, func(t *testing.T) { start(t) })`), ""},
		{"variable", testify + test(`run := suite.Run; run(t, new(S))`), ""},
		{"another runner too", testify + test(`start(t); other.Start(t, new(S))`), ""},
		{"reflection", reflection + test(`t.Run(os.Args[0], other.Skip); run(t, s{})`), "TestA"},
		{"reflection in a subtest", reflection + test(`t.Run("a", func(t *testing.T) { run(t, s{}) })`), "TestA TestA/a"},
		{"reflection under a computed name", reflection + test(`t.Run(os.Args[0], func(t *testing.T) { run(t, s{}) })`), ""},
	}, func(s *inventory.Suite) (words []string) {
		for test := range s.Tests() {
			words = append(words, test.SuiteStarters...)
		}
		return words
	})
}
