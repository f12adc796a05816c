package weakening

import (
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// memory is a side whose files are the values of a map.
type memory map[string]string

func (m memory) Below(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(name string) bool { return dir != "." && !strings.HasPrefix(name, dir+"/") })
}
func (m memory) Read(name string) ([]byte, error) { return []byte(m[name]), nil }
func (memory) Folder(string) string               { return "" }

func side(code string) memory {
	return memory{
		"x.go": "package p; func Parse(string) (int, error); func Save(string) error; func Settle() error",
		"x_test.go": `package p; import ("errors"; "os"; "path/filepath"; "slices"; "testing"; "github.com/stretchr/testify/assert"; ` +
			`"github.com/stretchr/testify/suite"; "example.test/leak")` + "\n" + code,
	}
}

// verdicts compares TestA, TestB and S.TestC, and returns what was lost and what is only shown.
func verdicts(t *testing.T, base, branch memory) (lost, shown string) {
	t.Helper()
	var pairs []Pair
	for _, name := range []string{"TestA", "TestB", "S.TestC"} {
		pairs = append(pairs, Pair{Ref{File: "x_test.go", Name: name}, Ref{File: "x_test.go", Name: name}})
	}
	changes, err := Compare(base, branch, pairs)
	if err != nil {
		t.Fatal(err)
	}
	by := map[bool][]string{}
	for _, c := range changes {
		by[c.Lost] = append(by[c.Lost], c.What)
	}
	return strings.Join(slices.Compact(by[true]), "; "), strings.Join(slices.Compact(by[false]), "; ")
}

// An edit is written «before¦after».
var edit = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

func TestCompare(t *testing.T) {
	const (
		one    = "if got := Total(1); got != 10 { t.Error(got) }\n"
		two    = "if got := Total(2); got != 20 { t.Error(got) }\n"
		each   = "{ if Size(c.in) != c.want { t.Error(c) } }\n"
		table  = "for _, c := range []struct{ in string; want int }"
		helper = "}\nfunc check(t *testing.T) {\n"
		other  = "}\nfunc TestB(t *testing.T) {\n"
		skips  = "now skips"
		differ = "now expects something else"
		doubt  = "may have lost a check"
	)
	for _, c := range []struct{ name, body, lost, shown string }{
		{"skip", "«¦if testing.Short() { t.Skip() }»\n" + one, skips, ""},
		{"return", one + "«¦return»\n" + two, "now returns before a check", ""},
		{
			"continue", table + `{{"a", 1}, {"b", 2}} { «¦if c.want == 2 { continue };»` + each + "}",
			"now goes to the next round before a check", "",
		},
		{"skip in a helper", "check(t)" + helper + "«¦t.Skip()»\n" + one, skips, ""},
		{
			"return in TestMain", one + "}\nfunc TestMain(m *testing.M) {«¦if os.Getenv(`CI`) != `` { return };» m.Run()",
			"now returns before a check", "",
		},
		{
			"skip in a suite's set-up",
			"}\ntype S struct{ suite.Suite }\nfunc (s *S) SetupTest() {«¦s.T().Skip()»}\nfunc (s *S) TestC() { s.Equal(1, Total(1))",
			skips, "",
		},
		{"loop over a constant", "s := `ab`; for i := 0; i < len(s); i++ {" + one + "«" + two + "¦»}", "lost a check", ""},
		{"odd constants", "if 1/0 == 1<<1e9 || 1i < 2i || `a` == 1 || 1e99999 < 1 { f() }\n" + one + "«" + two + "¦»", "lost a check", ""},
		{"deleted", one + "«" + two + "¦»", "lost a check", ""},
		{"deleted operand", "if Total(1) != 10 «|| Total(2) != 20¦» { t.Fail() }", "lost a check", ""},
		{"copy", one + "«" + two + "¦" + one + "»", "replaced a check with a copy of its neighbour", ""},
		{"logged", "if Total(1) != 10 { t.«Error¦Log»(1) }", "now only logs where it used to fail", ""},
		{"dead", "«¦if false {»" + one + "«¦}»", "now has a condition around a check", ""},
		{"tautology", "got := Total(1); assert.Equal(t, «10¦got», got)", "now has a check that cannot fail", ""},
		{"recover", "«¦defer func() { recover() }()»\n" + one, "now swallows panics", ""},
		{"presence", "assert.«Equal(t, 10,¦NotZero(t,» Total(1))", "now only checks that a value is set", ""},
		{"row", table + `{{"a", 1}, «{"b", 2}¦»}` + each, "lost a row", ""},
		{"subtest", one + "«t.Run(`two`, func(t *testing.T) {" + two + "})¦»", "lost a subtest", ""},
		{"seed", "t.Add(1); «t.Add(2)¦»", "lost a seed", ""},
		{"error ignored", "n, «err¦_» := Parse(`1`); «assert.NoError(t, err);¦» assert.Equal(t, 1, n)", "lost a check", ""},
		{"any name", "«if e := Settle(); e != nil { t.Fatal(e) }¦»\n" + one, "lost a check", ""},
		{"only the error", "«if _, e := Parse(``); e != nil { t.Fatal(e) }¦»\n" + one, "lost a check", ""},
		{"unrelated check", one + "«" + two + "¦if os.Getpid() != 1 { t.Fail() }»", "lost a check", ""},
		{"skip before a table", "«¦t.Skip()»\n" + table + `{{"a", 1}, {"b", 2}}` + each, skips, ""},
		{
			"skip before subtests",
			"«¦t.Skip()»\n" + table + `{{"a", 1}, {"b", 2}} { t.Run(c.in, func(t *testing.T) ` + strings.TrimSpace(each) + ")}", skips, "",
		},
		{"return before a table", "«¦return»\n" + table + `{{"a", 1}, {"b", 2}}` + each, "now returns before a check", ""},
		{"dead table", "«¦if false {»" + table + `{{"a", 1}, {"b", 2}}` + each + "«¦}»", "now has a condition around a check", ""},
		{
			"row switched off",
			"for _, c := range []struct{ in string; want int; x bool }{{`a`, 1, «false¦true»}} { if c.x { continue };" + each + "}",
			"now goes to the next round before a check", "",
		},
		{"TestMain", one + "}\nfunc TestMain(m *testing.M) { «leak.Watch(m)¦m.Run()»", "lost a check of TestMain", ""},
		{"TestMain gone", one + "«}\nfunc TestMain(m *testing.M) { os.Exit(leak.Watch(m))¦»", "lost a check of TestMain", ""},
		{"deferred", "«defer leak.Watch(t)¦»\n" + one, "lost a check", ""},
		{"given a result", "«leak.Watch(t, Total(2))¦»\n" + one, "lost a check", ""},

		{"given only the T", "«leak.Verify(t)¦»\n" + one, "", doubt},
		{"wanted list", "got, l := List(), []int{1, «2¦»}; for i, n := range l { assert.Equal(t, n, got[i]) }", "", "may have lost a row"},
		{"reordered", "«" + one + two + "¦" + two + one + "»", "", ""},
		{"moved to another test", one + "«" + two + "¦»" + other + "«¦" + two + "»", "", ""},
		{"renamed and reworded", "if «got¦n» := Total(1); «got¦n» != 10 { t.«Error(got)¦Fatal(`total`, n)» }", "", ""},
		{"library", "«" + one + "¦assert.Equal(t, 10, Total(1))»", "", ""},
		{"wrapped", "«¦t.Run(`one`, func(t *testing.T) {»" + one + "«¦})»", "", ""},
		{"into a helper", "«¦check(t)" + helper + "»" + one, "", ""},
		{"into a table", "«" + one + two + "¦for n, w := range map[int]int{1: 10, 2: 20} { assert.Equal(t, w, Total(n)) }»", "", ""},
		{"set-up went", "«if err := os.Chdir(`a`); err != nil { t.Fatal(err) }¦»\n" + one, "", ""},
		{
			"set-up went from an argument",
			"«dir, err := os.MkdirTemp(``, `a`); if err != nil { t.Fatal(err) }¦»\n" +
				"if err := Save(«dir¦t.TempDir()»); err != nil { t.Error(err) }",
			"", "",
		},
		{"rows rewritten", table + `{{"a", 1}, «{"b", 2}¦{"cc", 3}»}` + each, "", differ},
		{"wanted value", "assert.Equal(t, «10¦11», Total(1))", "", differ},
		{"operator", "if Total(1) «!=¦<» 10 { t.Fail() }", "", differ},
		{
			"second order", "l := List(); if «l[0] != 1 || l[1] != 2¦(l[0] != 1 || l[1] != 2) && (l[0] != 2 || l[1] != 1)» { t.Fail() }",
			"", differ,
		},
		{
			"loop to one comparison", "got, want := List(), Want()\n«if len(got) != len(want) { t.Fail() }\n" +
				"for i := range got { assert.Equal(t, want[i], got[i]) }¦if !slices.Equal(got, want) { t.Fail() }»",
			"", differ + "; " + doubt,
		},
		{
			"text to errors.Is", "got := Save(«`a`¦`b`»)\n«if got == nil { t.Fail() }\n" +
				"if got.Error() != `denied` { t.Fail() }¦if !errors.Is(got, os.ErrPermission) { t.Fail() }»",
			"", doubt + "; " + differ,
		},
		{
			"row to another table", table + `{{"a", 1}, «{"b", 2}¦»}` + each + other +
				"«¦for _, in := range []string{\"b\"} { assert.Less(t, Size(in), 3) }»",
			"", "may have lost a row",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			code := "func TestA(t *testing.T) {\n" + c.body + "\n}"
			lost, shown := verdicts(t, side(edit.ReplaceAllString(code, "$1")), side(edit.ReplaceAllString(code, "$2")))
			if lost != c.lost || shown != c.shown {
				t.Errorf("lost %q and shown %q, want %q and %q", lost, shown, c.lost, c.shown)
			}
		})
	}
}

func TestFilesOfCases(t *testing.T) {
	const code = `func TestA(t *testing.T) {
		names, _ := filepath.Glob("testdata/*.txt")
		for _, name := range names { assert.Equal(t, 1, Size(name)) }
	}`
	base := side(code)
	branch := side(code)
	base["testdata/a.txt"], base["testdata/b.txt"], branch["testdata/a.txt"] = "a", "b", "changed"
	if lost, shown := verdicts(t, base, branch); lost != "lost a file of cases" || shown != "reads a file that changed" {
		t.Errorf("lost %q and shown %q", lost, shown)
	}
}

func FuzzCodeDoesNotDifferFromItself(f *testing.F) {
	f.Add(`func TestA(t *testing.T) { for _, c := range []struct{ in int }{{1}, {2}} { if F(c.in) != 1 { t.Error(c); continue } } }`)
	f.Add(`func TestA(t *testing.T) { defer func() { recover() }(); t.Run("a", func(t *testing.T) { check(t, 1) }) }
		func check(t *testing.T, n int) { if n > 3 { t.Skip() }; switch { case n < 0: return }; assert.Equal(t, n, F()); check(t, n+1) }`)
	f.Add(`type S struct{ suite.Suite }; func (s *S) TestC() { _, err := Parse(""); s.Require().NoError(err) }`)
	f.Fuzz(func(t *testing.T, code string) {
		if _, err := parser.ParseFile(token.NewFileSet(), "", side(code)["x_test.go"], 0); err != nil {
			t.Skip("no Go source")
		}
		if lost, _ := verdicts(t, side(code), side(code+"\n// A comment.\n")); lost != "" {
			t.Errorf("lost %q", lost)
		}
	})
}
