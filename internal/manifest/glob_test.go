package manifest

import "testing"

func TestPathPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		match         bool
	}{
		{"e2e", "e2e/deep/a_test.go", true},
		{"e2e", "e2e2/a_test.go", false},
		{"e2e", "test/e2e/a_test.go", false},
		{"/e2e/", "e2e/a_test.go", true},
		{"./e2e/...", "e2e/deep/a_test.go", true},
		{"**/e2e", "test/e2e/a_test.go", true},
		{"*_test.go", "a_test.go", true},
		{"*_test.go", "sub/a_test.go", false},
		{"**/*_test.go", "a_test.go", true},
		{"db/*", "db/deep/a_test.go", false},
		{"{api,db}/**", "db/a_test.go", true},
		{".", "sub/a_test.go", true},
		{Literal("[id]/a*?.go"), "[id]/a*?.go", true},
		{Literal("[id]/a.go"), "i/a.go", false},
	} {
		pattern, err := normalGlob(c.pattern)
		if got := (Globs{pattern}).Match(c.name); err != nil || got != c.match {
			t.Errorf("%s on %s: %t, %v; want %t", c.pattern, c.name, got, err, c.match)
		}
	}
}

func TestTestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, id string
		match       bool
	}{
		{"m/db.TestA", "m/db.TestA/sub", true},
		{"m/db.TestA", "m/db.TestAB", false},
		{"m/db.TestA/sub", "m/db.TestA", false},
		{"TestA", "m/db.TestA", false},
		{"*.TestA", "m/db.TestA/sub", true},
		{"m/db.*", "m/db.TestA", true},
		{"m/db.*", "m/db/deep.TestA", false},
		{"m/db.TestA/*/slow", "m/db.TestA/x/slow", true},
		{"m/db.TestA/*/slow", "m/db.TestA/x/slower", false},
	} {
		if got := (&Waiver{Tests: []string{c.pattern}}).NamesTest(c.id); got != c.match {
			t.Errorf("%s on %s: %t, want %t", c.pattern, c.id, got, c.match)
		}
	}
}
