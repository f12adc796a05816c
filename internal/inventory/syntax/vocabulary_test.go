package syntax

import (
	"go/ast"
	"go/token"
	"slices"
	"testing"
)

func TestEffectDependsOnTheReceiver(t *testing.T) {
	for method, want := range map[string][3]Effect{
		"Fatalf":  {Fails, Fails, Fails},
		"Fatalln": {NoEffect, Fails, Fails},
		"Error":   {Fails, Fails, NoEffect},
		"Failed":  {NoEffect, NoEffect, NoEffect},
		"SkipNow": {Skips, Skips, Skips},
		"Skipped": {NoEffect, NoEffect, NoEffect},
		"Logf":    {Logs, Logs, Logs},
	} {
		if got := [3]Effect{AnyValue.Effect(method), Tester.Effect(method), Asserter.Effect(method)}; got != want {
			t.Errorf("%s: got %v, want %v", method, got, want)
		}
	}
}

func TestImportsHaveTheirLocalNames(t *testing.T) {
	got, err := ParseImports([]byte("package p; import (`os`; . \"a/b\"; c \"a/d\"; \"a/e/v2\"); func broken("))
	want := []Import{{"os", "os"}, {".", "a/b"}, {"c", "a/d"}, {"e", "a/e/v2"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestWalkLeavesOutWhatRunsLater(t *testing.T) {
	const source = `package p
var _ = FDescribe("d", func() {
	BeforeEach(func() { It("in a hook") })
	XIt("a", func() { It("in a spec") })
	DescribeTable("t", func() { It("in a table") }, Entry("e", func() { It("in an entry") }))
	DescribeTableSubtree("s", func() { Specify("b") })
})`
	file, err := Parse(token.NewFileSet(), "a_test.go", []byte(source))
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	SpecDSL(LastName).Walk(file, func(node SpecNode, _ []ast.Node) bool {
		got = append(got, node.Name)
		return true
	})
	want := []string{"Describe", "BeforeEach", "It", "DescribeTable", "Entry", "DescribeTableSubtree", "Specify"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
