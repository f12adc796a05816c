package requirement

import (
	"strings"
	"testing"
)

func TestFilesPastALimitAreRefused(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"r.csv", "id,text\nR-1,a" + strings.Repeat(",", 2*mostSeparators), "more than 100000 separators"},
		{"r.csv", "id,text,tests\nR-1,a," + strings.Repeat("TestA ", 1<<18), "longer than 1 MiB"},
		{"r.md", "## R-1 A\n" + strings.Repeat("\n", mostMarks), "more than 1000000 lines"},
	} {
		found, problems := Parse(c.file, []byte(c.text))
		if len(found) != 0 || len(problems) != 1 || !strings.Contains(problems[0].Message, c.want) {
			t.Errorf("want %q, got %d requirements and %v", c.want, len(found), problems)
		}
	}
}

func TestSeparatorsAreCountedForEachRow(t *testing.T) {
	row := "R-1,a" + strings.Repeat(",", mostSeparators/2) + "\n"
	if found, problems := Parse("r.csv", []byte("id,text\n"+strings.Repeat(row, 4))); len(found) != 4 || len(problems) != 0 {
		t.Errorf("got %d requirements and %v", len(found), problems)
	}
}
