package discover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// header starts each file of a case that has no package clause.
const header = `package p; import ("fmt"; "os"; "os/exec"; "reflect"; "testing"; ` +
	`"github.com/stretchr/testify/suite"; "example.test/m/base"; "example.test/other")` + "\n"

// filesOf reads a_test.go, followed by any other files in txtar's form.
func filesOf(text string) tree.Commit {
	files := tree.Commit{}
	for _, f := range txtar.Parse([]byte("-- a_test.go --\n" + text)).Files {
		if files[f.Name] = f.Data; strings.HasSuffix(f.Name, ".go") && !strings.Contains(string(f.Data), "package ") {
			files[f.Name] = append([]byte(header), f.Data...)
		}
	}
	files["go.mod"] = []byte("module example.test/m\n\ngo 1.26\n")
	return files
}

func parseFiles(t *testing.T, files tree.Commit) *inventory.Suite {
	t.Helper()
	modules, err := tree.ReadModules(".", files)
	if err != nil {
		t.Fatal(err)
	}
	suite, err := Parse(t.Context(), files, modules, new(manifest.Manifest))
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

// lookAlikes returns each as its code, a colon and the name or file that it is about.
func lookAlikes(s *inventory.Suite) []string {
	found := slices.Clone(s.Strays)
	for _, p := range s.Packages {
		found = append(found, p.LookAlikes...)
	}
	var words []string
	for _, f := range found {
		about := f.File
		if f.Test != "" {
			about = strings.TrimPrefix(f.Test, "example.test/m.")
		}
		words = append(words, fmt.Sprintf("%s:%s", f.Code, about))
	}
	return words
}

// A sourceCase wants a set of words, parted by spaces.
type sourceCase struct{ name, source, want string }

func runCases(t *testing.T, cases []sourceCase, describe func(*inventory.Suite) []string) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			suite := parseFiles(t, filesOf(c.source))
			for _, f := range suite.Files() {
				if f.Syntax != nil {
					t.Fatalf("%s: %+v", f.Path, f.Syntax)
				}
			}
			got := slices.Sorted(slices.Values(describe(suite)))
			want := slices.Sorted(strings.FieldsSeq(c.want))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

var oddSources = []string{
	"package", "package p; import", "package p; import . ``; func", "func () TestX(t *testing.T) { t.Run() }", "func (a, b S) TestX()",
	"func ([]int) TestX(t *testing.T) {}", "func TestX(t *testing.T)", "func FuzzX(*testing.F)", "func Example()\n// Output: x",
	"func TestX(t *testing.T) { for range { t.Run(, ) } }", "func TestX(t *testing.T) { var a, b = 1; const c; t.Run(c, nil); goto }",
	"const a = b + b; const b = a + a; func TestX(t *testing.T) { t.Run(a, nil) }", "var a, testB = f(); var _ = func(t *testing.T) {}",
	"type A struct{ *B; suite.Suite }; type B struct{ *A }; func (A) TestX() {}",
	"type A = A; type B [1]B; var x struct{ A }; func (*A[_, _]) Test() {}",
	"func TestX(t *testing.T) { switch t.Run(); x := y.(type) { t.Run() }; select { case: t.Run(``, func() {}) }; _ = make([]S) }",
}

// FuzzParse holds that any text can be read, and is read the same way twice.
func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(methodCases, subtestCases, lookAlikeCases) {
		f.Add(c.source)
	}
	for _, source := range oddSources {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := filesOf(text)
		for name := range files {
			if strings.HasSuffix(name, "/go.mod") || strings.HasSuffix(name, "go.work") {
				delete(files, name)
			}
		}
		first := parseFiles(t, files)
		second := parseFiles(t, files)
		if diff := cmp.Diff(first.Sorted(), second.Sorted()); diff != "" {
			t.Errorf("two readings differ:\n%s", diff)
		}
	})
}
