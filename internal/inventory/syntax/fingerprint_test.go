package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"
)

func fingerprintOf(t *testing.T, source string) string {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "a_test.go", "package p\n"+source, parser.ParseComments)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	fn, ok := file.Decls[0].(*ast.FuncDecl)
	if !ok {
		t.Fatalf("%s is no function", source)
	}
	return Fingerprint(fn, "")
}

// Committed locks hold fingerprints, so neither a later release nor a later
// go/ast may change this one. The source has most kinds of node that a body can.
func TestFingerprintIsStable(t *testing.T) {
	const source = `func TestAll(t *testing.T) {
	const n = 0x1F
	type alias = map[string][]*struct{ A, B int "tag" }
	var a, b interface{ M(...int) error } = nil, G[int, string]{key: 'c'}
	ch := make(chan<- [2]float64, 1e3)
outer:
	for i := 0; i < n; i++ {
		for k, v := range s[1:i:n] {
			if x, ok := a.(T); !ok && (k+1)*2 > v[0] {
				continue outer
			} else {
				go f(x...)
			}
		}
	}
	switch y := b.(type) {
	case int:
		ch <- y
	}
	switch {
	default:
	}
	select {
	case <-done:
		defer func() (err error) { return nil }()
	}
}`
	if got, want := fingerprintOf(t, source), "d983e4bc3ce3f657b72999329b493db2"; got != want {
		t.Errorf("fingerprint %s, want %s", got, want)
	}
}

func TestFingerprintSeesMeaningAlone(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"f(1, 2)", "f( // why\n1,\n2, /* and */\n)", true},
		{"f(); g()", "f()\r\n\r\ng();;", true},
		{"if (x) { f((1)) }", "if x { f(1) }", true},
		{"f(0XFF, 1E3)", "f(0xFF, 1e3)", true},
		{"f(`a\r\nb`)", "f(`a\nb`)", true},
		{"_ = func() () {}", "_ = func() {}", true},
		{`f("a")`, `f("A")`, false},
		{"f(a == b)", "f(a != b)", false},
		{"f((a + b) * c)", "f(a + b*c)", false},
		{"f(a)", "f(a...)", false},
		{"f(s[a:])", "f(s[:a])", false},
		{"a := b", "a = b", false},
		{"f(); g()", "g(); f()", false},
		{"if x { f() }; g()", "if x { f(); g() }", false},
		{"for f(); ; {}", "for ; ; f() {}", false},
		{"for { break }", "for { continue }", false},
		{"go f()", "defer f()", false},
		{"var a T", "var a = T", false},
		{"var f func(T)", "var f func() T", false},
	} {
		a := fingerprintOf(t, "func TestA() {"+c.a+"\n}")
		b := fingerprintOf(t, "func TestB() {"+c.b+"\n}")
		if (a == b) != c.same {
			t.Errorf("%q and %q: same is %t, want %t", c.a, c.b, a == b, c.same)
		}
	}
}
