package discover

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

// TestGodog wants each scenario as TITLE<RUNNERS, with a ! if its suite is expected to fail.
func TestGodog(t *testing.T) {
	const (
		imports = `package p; import ("testing"; "path/filepath"; "github.com/cucumber/godog"; "example.test/m/help")` + "\n"
		files   = "\n-- features/a.feature --\nFeature: F\nScenario: a\n-- help/deep/b.feature --\nFeature: F\nScenario: b\n"
		helper  = "-- help/help.go --\n" + `package help; import "github.com/cucumber/godog"
			func Run(p string) { godog.TestSuite{Options: &godog.Options{Paths: []string{p}}}.Run() }`
	)
	test := func(body string) string { return imports + "func TestA(t *testing.T) { " + body + " }" + files }
	with := func(options string) string {
		return test("godog.TestSuite{Options: &godog.Options{" + options + "}}.Run()")
	}
	runCases(t, []sourceCase{
		{"default", with(""), "a<TestA"},
		{"folder", with(`Paths: []string{"help"}`), "b<TestA"},
		{"joined, and a line", with(`Paths: []string{filepath.Join("help", "deep"), "features/a.feature:2"}`), "a<TestA b<TestA"},
		{"missing folder", with(`Paths: []string{"gone"}`), ""},
		{"from flags", with(`Paths: flags()`), "a<TestA"},
		{"files of another package", with(`FS: help.Files, Paths: []string{"."}`) + helper, "b<TestA"},
		{"through a helper", test(`help.Run("help/deep/b.feature")`) + helper, "b<TestA"},
		{"embedded contents",
			strings.Replace(with(`FeatureContents: from(text)`), "func", "//go:embed help/*/*.feature\nvar text string\nfunc", 1),
			"b<TestA"},
		{"no suite", test(`_ = godog.Table{}`), ""},
		{"TestMain", imports + `func TestMain(m *testing.M) { godog.TestSuite{}.Run() }` + files, "a<TestMain"},
		{"expected to pass", test(`if (godog.TestSuite{}).Run() != 0 { t.Fail() }`), "a<TestA"},
		{"returns on a pass", test(`if (godog.TestSuite{}).Run() == 0 { return }`), "a<TestA"},
		{"expected to fail", test(`status := godog.TestSuite{}.Run(); if status != 1 { t.Fail() }`), "a<TestA!"},
		{"asserted to fail", test(`assert.Equal(t, 1, godog.TestSuite{}.Run())`), "a<TestA!"},
	}, func(s *inventory.Suite) (words []string) {
		for test := range s.Tests() {
			if test.Kind != inventory.KindScenario {
				continue
			}
			word := strings.TrimPrefix(test.Name, "F: ") + "<" + strings.Join(test.Runners, ",")
			if test.ExpectsFailure {
				word += "!"
			}
			words = append(words, word)
		}
		return words
	})
}
