package requirement

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/canonrun/canonrun/internal/manifest"
)

// described gives "ID [PARENTS] TEXT" for each requirement, with a ! before a retired one, then each problem.
func described(name string, data []byte, spec manifest.Specification) (lines []string) {
	found, problems := ParseWith(name, data, spec)
	for _, r := range found {
		line := fmt.Sprint(r.ID, " ", r.Parents, " ", r.Text)
		if r.Retired {
			line = "!" + line
		}
		lines = append(lines, line)
	}
	for _, p := range problems {
		lines = append(lines, p.Message)
	}
	return lines
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func zipped(tb testing.TB, name string, data []byte) []byte {
	tb.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	entry, err := archive.Create(name)
	must(tb, err)
	_, err = entry.Write(data)
	must(tb, err)
	must(tb, archive.Close())
	return out.Bytes()
}

// workbookOf has a sheet for each list of rows: S0, S1 and so on.
func workbookOf(tb testing.TB, sheets ...[][]any) []byte {
	tb.Helper()
	book := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("S", i)
		_, err := book.NewSheet(name)
		must(tb, err)
		for n, row := range rows {
			must(tb, book.SetSheetRow(name, fmt.Sprint("A", n+1), &row))
		}
	}
	out, err := book.WriteToBuffer()
	must(tb, err)
	return out.Bytes()
}

const azureTree = "ID,Work Item Type,Title 1,Title 2,State,Description\n1,Epic,a,,New,<div>x&nbsp;<b>y</b>z List<Item></div>\n" +
	"2,Task,,b,Removed,\n3,Epic,c,,New,\n4,Task,,d,New,\n"

func TestExports(t *testing.T) {
	for _, c := range []struct {
		name, text string
		spec       manifest.Specification
		want       []string
	}{
		{name: "Jira", text: "Summary;Issue\u00a0key;Issue id;Updated;Description;Parent;Resolution\na;S-2;11;now;\"x\n# y\";10;\n" +
			"b;S-1;10;now;;9;Won't Do\n", want: []string{"S-2 [S-1] a | x # y", "!S-1 [9] b"}},
		{name: "Azure tree", text: azureTree, want: []string{"1 [] a | x yz List<Item>", "!2 [1] b", "3 [] c", "4 [3] d"}},
		{name: "Azure tree with chosen titles", text: azureTree, spec: manifest.Specification{TextColumns: []string{"Title 1", "Title 2"}},
			want: []string{"1 [] a", "!2 [1] b", "3 [] c", "4 [3] d"}},
		{name: "Doorstop", text: "uid,level,text,links,header,normative,reviewed\nR1,1,,,h,False,\nR2,2,t,\"S1:ab\nS2\",h,True,cd\n",
			want: []string{"!R1 [] h", "R2 [S1 S2] h | t"}},
		{name: "plain", text: "id,text,status,parent,active\nA-1,a,Not rejected,,False\nA-2,b,OBSOLETE,A-1,\n",
			want: []string{"A-1 [] a | active: False", "!A-2 [A-1] b"}},
		{name: "own ids beside a tracker's", text: "id,text,issue key\nA-1,a,S-1\n", want: []string{"A-1 [] a | issue key: S-1"}},
		{name: "chosen columns", text: "Nr,id,Was,When\nA-1,7,a,now\n",
			spec: manifest.Specification{IDColumn: "nr", TextColumns: []string{"Was"}},
			want: []string{"A-1 [] a"}},
		{name: "mistyped text", text: "id,text\nA-1,a\n", spec: manifest.Specification{TextColumns: []string{"txet"}},
			want: []string{`this header has no column "txet"`}},
		{name: "mistyped id", text: "id,text\nA-1,a\n", spec: manifest.Specification{IDColumn: "key"},
			want: []string{`no header row has a column named "key"`}},
	} {
		t.Run(c.name, func(t *testing.T) { wantLines(t, described("r.csv", []byte(c.text), c.spec), c.want...) })
	}
}

func TestWorkbook(t *testing.T) {
	book := workbookOf(t, [][]any{{"Pump"}, {}, {nil, "UID", "Text"}, {nil, "Alarms"}, {nil, 1.1, "a", "a note"}},
		[][]any{{"no table"}}, [][]any{{"ID", "Text"}, {101, "b"}})
	wantLines(t, described("r.xlsx", book, manifest.Specification{}), "1.1 [] a", "101 [] b")
	wantLines(t, described("r.xlsx", book, manifest.Specification{Sheet: "s2"}), "101 [] b")
	wantLines(t, described("r.xlsx", book, manifest.Specification{Sheet: "S3"}),
		`this workbook has no sheet "S3", only ["Sheet1" "S0" "S1" "S2"]`)
	wantLines(t, described("r.xlsx", book[:100], manifest.Specification{}),
		"this file is no zip archive: it is damaged, has a password or is of another format")
}

func TestArchiveLimit(t *testing.T) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "r.reqif", UncompressedSize64: mostUnpacked + 1})
	must(t, err)
	must(t, archive.Close())
	for _, name := range []string{"r.xlsx", "r.reqifz"} {
		wantLines(t, described(name, out.Bytes(), manifest.Specification{}),
			"this file unpacks to more than the limit of 256 MiB or 10000 entries")
	}
}

func BenchmarkTenThousand(b *testing.B) {
	table := func(header, row string) []byte {
		text := []byte(header)
		for i := range 10_000 {
			text = fmt.Appendf(text, row, i, strings.Repeat("It shall work. ", 10))
		}
		return text
	}
	rows := [][]any{{"ID", "Text", "Status"}}
	for i := range 10_000 {
		rows = append(rows, []any{i, fmt.Sprint(strings.Repeat("It shall work. ", 10), i), "Draft"})
	}
	objects := string(table("", reqifObjectOf("%[1]d", "%[2]s", "")))
	for name, data := range map[string][]byte{
		"jira.csv":     table("Issue key,Issue id,Summary,Parent\n", "S-%[1]d,%[1]d,%[2]s,0\n"),
		"azure.csv":    table("ID,Work Item Type,Title,Description\n", "%d,Task,t,<div>%s</div>\n"),
		"doorstop.csv": table("uid,level,text,links\n", "R%d,1,%s,S1:ab\n"),
		"r.xlsx":       workbookOf(b, rows),
		"r.reqif":      reqifOf(objects, ""),
		"r.reqifz":     zipped(b, "r.reqif", reqifOf(objects, "")),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if lines := described(name, data, manifest.Specification{}); len(lines) != 10_000 {
					b.Fatal(len(lines), lines[0])
				}
			}
		})
	}
}

func TestParentColumnIsInTheDigestButNotInTheText(t *testing.T) {
	for _, c := range []struct {
		name, table string
		columns     []string
		// digested is the text whose digest released locks hold.
		title, text, digested string
	}{
		{"last", "id,title,risk,parent\nA-2,b,low,A-1\n", nil, "b", "b | risk: low", "b | parent: A-1 | risk: low"},
		{"no title column", "id,parent id,what\nA-2,A-1,b\n", nil, "b", "b", "A-1 | what: b"},
		{"no parent", "id,title,parent\nA-2,b,\n", nil, "b", "b", "b"},
		{"asked for", "id,title,parent\nA-2,b,A-1\n", []string{"title", "parent"}, "b", "b | parent: A-1", "b | parent: A-1"},
	} {
		found, problems := ParseWith("r.csv", []byte(c.table), manifest.Specification{TextColumns: c.columns})
		if len(found) != 1 || len(problems) > 0 {
			t.Fatalf("%s: got %v and %v", c.name, found, problems)
		}
		sum := sha256.Sum256([]byte(c.digested))
		wantLines(t, []string{found[0].Title, found[0].Text, found[0].Digest()}, c.title, c.text, fmt.Sprintf("%x", sum[:16]))
	}
}
