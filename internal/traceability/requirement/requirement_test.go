package requirement

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A parseCase wants "LINE ID [TESTS] TEXT" for each requirement, then "LINE problem" for each problem.
type parseCase struct {
	name, file, text string
	want             []string
}

func parseCases() []parseCase {
	const table = "| Id | Text |\n|---|---|\n"
	return []parseCase{
		{"headings", "r.md", "# Shop\n\n## PAY-1 Cards\n\nPass *Luhn*.\n\n### Why\n\nTypos.\n\n## Other\n\nNot it.\n\n" +
			"## R2: Short\n\n**PAY-3**, setext\n---\n",
			[]string{"3 PAY-1 [] Cards Pass Luhn. Why Typos.", "15 R2 [] Short", "17 PAY-3 [] setext"}},
		{"text after a nested requirement", "r.md", "## A-1 Outer\n### A-1.1 Inner\nin\n### Notes\nout\n",
			[]string{"1 A-1 [] Outer Notes out", "2 A-1.1 [] Inner in"}},
		{"names of standards", "r.md", "# UTF-8 support\n# SHA-256 sums\n# RFC-3339 times\n# HTTP-4 Redirects\n# TLS-2 Ciphers\n",
			[]string{"4 HTTP-4 [] Redirects", "5 TLS-2 [] Ciphers"}},
		{"code and comments", "r.md", "```\n## A-1 No\n```\n<!--\n## A-2 No\n-->\n", nil},
		{"typeset id", "r.md", "## \u200bPAY\u20111 Cards\n", []string{"1 PAY-1 [] Cards"}},
		{"link target", "r.md", "## A-1 See [it](v2.md)\nand [this](v3.md)\n", []string{"1 A-1 [] See it and this (v3.md)"}},
		{"table", "r.md", "| Tests | **ID** | Text | Status |\n|---|---|---|---|\n" +
			"| `TestA`<br>TestB | A-1 | a \\| b | done |\n| n/a | A-2 | c | |\n",
			[]string{"3 A-1 [TestA TestB] a | b", "4 A-2 [] c"}},
		{"table within a requirement", "r.md", "## A-1 Outer\n" + table + "| A-2 | inner |\n", []string{"1 A-1 [] Outer", "4 A-2 [] inner"}},
		{"example within a requirement", "r.md", "## A-1 Sorts\n" + table + "| 7 | alice |\n", []string{"1 A-1 [] Sorts Id Text 7 alice"}},
		{"numbered table", "r.md", table + "| 7 | seven |\n", []string{"3 7 [] seven"}},
		{"broken table", "r.md", "| Id | Text | Tests |\n|---|---|\n| A-1 | a | |\n", []string{"2 problem"}},
		{"rows apart from their table", "r.md", table + "| A-1 | a |\n\n**More**\n| [A-2](x) | b |\n<!-- later -->\nA-3 | c\n" +
			"\nA-1 reads a | b.\n",
			[]string{"3 A-1 [] a", "6 problem", "8 problem"}},
		{"dressed ids", "r.md", "## PAY-3A Capital\n## PAY–4 Dash\n## 3.2 Tier-1 customers\n## SHA-256\n",
			[]string{"1 PAY-3A [] Capital", "2 PAY-4 [] Dash"}},
		{"deep nesting", "r.md", strings.Repeat("> ", 200), []string{"1 problem"}},

		{"spreadsheet", "r.csv", "\ufeffShop, release 2;;\r\n;;\r\nID;Title;TESTS\r\nA-1;one, two;TestA, TestB\r\n;;\r\n" +
			"Payments;;\r\nID;Title;TESTS\r\nA-2;\"x\r\ny\";\r\n",
			[]string{"4 A-1 [TestA TestB] one, two", "8 A-2 [] x y"}},
		{"wrapped header", "r.csv", "\n\"Req\nID\",text,\"Verified\nby\"\nA-1,a,TestA\n", []string{"5 A-1 [TestA] a"}},
		{"tabs", "r.tsv", "id\tnote\ttests\nA-1\t\tTestA\n", []string{"2 A-1 [TestA] "}},
		{"Windows-1252", "r.csv", "id,text\nA-1,caf\xe9\n", []string{"2 A-1 [] café"}},
		{"UTF-16", "r.csv", "\xff\xfei\x00d\x00\n\x00A\x00-\x001\x00", []string{"2 A-1 [] "}},
		{"comment", "r.csv", "id,text\n# one, two, three\nA-1,a\n", []string{"3 A-1 [] a"}},
		{"no comment", "r.csv", "text,id\n# of retries is bounded,A-1\n", []string{"2 A-1 [] # of retries is bounded"}},
		{"stray quote", "r.csv", "id,text\nA-1,a 5\" disk\nA-2,b\n", []string{`2 A-1 [] a 5" disk`, "3 A-2 [] b"}},
		{"open quote", "r.csv", "id,text\nA-1,\"a\nA-2,b\n", []string{"2 problem"}},
		{"bad rows", "r.csv", "id,text\n,a\nA 1,b\nA-2,c,d\n", []string{"2 problem", "3 problem", "4 problem"}},
		{"another separator", "r.csv", "id,text\nA-1;a\n", []string{"2 problem"}},
		{"tests beside verified by", "r.csv", "id,text,verified by,tests\nA-1,a,QA,TestA\n", []string{"2 A-1 [TestA] a | verified by: QA"}},
		{"caption with a comma", "r.csv", "id;text\nS3, backups;\nA-1;a\n", []string{"3 A-1 [] a"}},
		{"no header", "r.csv", "key,text\nA-1,a\n", []string{"1 problem"}},
	}
}

func TestParse(t *testing.T) {
	for _, c := range parseCases() {
		t.Run(c.name, func(t *testing.T) {
			found, problems := Parse(c.file, []byte(c.text))
			var got []string
			for _, r := range found {
				got = append(got, fmt.Sprintf("%d %s %v %s", r.Line, r.ID, r.Tests, r.Text))
			}
			for _, p := range problems {
				got = append(got, fmt.Sprint(p.Line, " problem"))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestDigestFollowsTheWordsAlone(t *testing.T) {
	digest := func(file, text string) string {
		found, _ := Parse(file, []byte(text))
		return found[0].Digest()
	}
	for _, c := range []struct {
		file, before, after string
		same                bool
	}{
		{"r.md", "## A-1 T\n\none two three\n", "A-1 T\r\n===\r\none\r\n  _two_   three", true},
		{"r.md", "## A-1 T\n> one two\n", "## A-1 T\n> one\n> two\n", true},
		{"r.md", "## A-1 caf\u00e9\n", "## A-1 cafe\u0301\n", true},
		{"r.md", "## A-1 T\nat most 3\n", "## A-1 T\nat most 4\n", false},
		{"r.md", "## A-1 T\nuse <name>\n", "## A-1 T\nuse <path>\n", false},
		{"r.csv", "id,title,note,status,tests\nA-1,a,b,new,\n", "tests;note;id;status;title\nTestA;b;A-1;done;a\n", true},
		{"r.csv", "id,title,note\nA-1,a,b\n", "id,title,note\nA-1,a,c\n", false},
		{"r.csv", "id,title,admin,guest\nA-1,a,yes,\n", "id,title,admin,guest\nA-1,a,,yes\n", false},
	} {
		if same := digest(c.file, c.before) == digest(c.file, c.after); same != c.same {
			t.Errorf("%q and %q: same digest is %t", c.before, c.after, same)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases() {
		f.Add(c.file, []byte(c.text))
	}
	f.Fuzz(func(t *testing.T, file string, data []byte) {
		if !IsFile(file) {
			return
		}
		found, _ := Parse(file, data)
		for _, r := range found {
			if r.ID == "" || strings.ContainsAny(r.ID, " ,;\t\n") || r.Line < 1 || strings.Contains(r.Text, "\n") {
				t.Errorf("%+v cannot be linked, found or compared", r)
			}
		}
	})
}
