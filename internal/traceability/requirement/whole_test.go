package requirement

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
)

// damaged returns a workbook of three requirements, with one part edited. An edit to "gone" removes the part.
func damaged(t *testing.T, part string, edit func(string) string) string {
	t.Helper()
	data := workbookOf(t, [][]any{{"ID", "Text"}, {"A-1", "one"}, {"A-2", "two"}, {"A-3", "three"}})
	in, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)

	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, entry := range in.File {
		content, err := unpack(entry)
		must(t, err)
		if strings.Contains(entry.Name, part) {
			content = []byte(edit(string(content)))
		}
		if string(content) != "gone" {
			file, err := archive.Create(entry.Name)
			must(t, err)
			_, err = file.Write(content)
			must(t, err)
		}
	}
	must(t, archive.Close())
	return out.String()
}

func TestADocumentIsReadWholeOrRefused(t *testing.T) {
	replace := func(old, with string) func(string) string {
		return func(text string) string { return strings.Replace(text, old, with, 1) }
	}
	cutAt := func(mark string) func(string) string {
		return func(text string) string { return strings.Split(text, mark)[0] }
	}
	const sheets, shared = "worksheets/sheet", "sharedStrings"
	for _, c := range []struct{ name, data, want string }{
		{"whole.xlsx", damaged(t, sheets, strings.Clone), ""},
		{"character.xlsx", damaged(t, sheets, replace(`<row r="3">`, "<row r=\"3\">\v")), "row 3 of \"xl/worksheets/"},
		{"cut.xlsx", damaged(t, sheets, cutAt(`<row r="4"`)), "row 3 of \"xl/worksheets/"},
		{"empty.xlsx", damaged(t, sheets, cutAt("<worksheet")), "is empty"},
		{"missing.xlsx", damaged(t, sheets, func(string) string { return "gone" }), "is missing"},
		{"style.xlsx", damaged(t, sheets, replace(`<c r="A3"`, `<c s="x" r="A3"`)), "style is no number"},
		{"index.xlsx", damaged(t, sheets, replace("<v>4</v>", "<v>99</v>")), "not among the shared strings"},
		{"strings.xlsx", damaged(t, shared, replace("two", "t\vo")), "sharedStrings.xml"},
		{"cut-strings.xlsx", damaged(t, shared, cutAt("three")), "sharedStrings.xml"},
		{"no-strings.xlsx", damaged(t, shared, func(string) string { return "gone" }), "not among the shared strings"},
		{"cut.reqif", "<REQ-IF>\n<CORE-CONTENT>", "line 2"},
		{"character.reqif", "<REQ-IF>\n\v</REQ-IF>", "line 2"},
		{"two.reqif", "<REQ-IF/>\n<REQ-IF/>", "line 2"},
		{"cut.reqifz", string(zipped(t, "a.reqif", []byte("<REQ-IF>"))), `"a.reqif"`},
		{"quote.csv", "id,text\nA-1,\"one\nA-2,two\nA-3,three\n", "never closed"},
		{"characters.csv", "id,text\nA-1,o\x00ne\nA-2,t\x1a\vwo\nA-3,three\n", ""},
		{"html.csv", "id,text\nA-1,<p>one <!-- x\nA-2,<p><script>two\nA-3,<p>three\n", ""},
		{"fence.md", "## A-1 One\n```\ncode\n## A-2 Two\n", "never closed"},
		{"comment.md", "## A-1 One\n<!-- note\n\n## A-2 Two", "never closed"},
		{"closed.md", "## A-1 One\n## A-2 Two\n## A-3 Three\n<!--\n## A-4 Four\n-->\n```\n## A-5 Five\n```", ""},
		{"harmless.md", "## A-1 O\x00ne\n## A-2 T\vwo\n## A-3 Three\n```\ncode\n", ""},
	} {
		found, problems := Parse(c.name, []byte(c.data))
		switch {
		case c.want == "" && (len(found) != 3 || len(problems) > 0):
			t.Errorf("%s: %d requirements, and %v", c.name, len(found), problems)
		case c.want != "" && (len(problems) != 1 || problems[0].File != c.name || !strings.Contains(problems[0].Message, c.want)):
			t.Errorf("%s: got %v, want a problem with %q", c.name, problems, c.want)
		}
	}
}
