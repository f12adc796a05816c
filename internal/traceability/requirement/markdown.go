package requirement

import (
	"bytes"
	"fmt"
	"go/token"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	// headingID takes PAY-12 and SRS-UI-4.1a anywhere, and R1 or CLAIM-fast before a colon.
	headingID = regexp.MustCompile(`^\[?(?:([A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z][A-Za-z0-9]*)*[-_]\d+(?:[-_.]\d+)*[A-Za-z]?)` +
		`\]?(?:[\s:.,)–—]|$)` +
		`|([A-Z]+\.?\d+(?:\.\d+)*|[A-Z][A-Z0-9]+(?:-[A-Za-z0-9]+)+)\]?(?::| [-–—] |$))[\s:.,)–—-]*(.*)$`)
	// standardName is what starts a heading such as "UTF-8 support" without being an id. HTTP-4 and TLS-2 are ids.
	standardName = regexp.MustCompile(`^(?i:UTF-(8|16|32)|(SHA|AES)-(128|192|224|256|384|512)|` +
		`(ISO|IEC|RFC|IEEE)-[1-9]\d\d[\d.-]*|(TLS|HTTP)-1\.\d)( |$)`)
	// dashedID is an id of whose hyphen a word processor has made a dash.
	dashedID     = regexp.MustCompile(`^([A-Z]+)[–—−](\d)`)
	delimiterRow = regexp.MustCompile(`^[ \t:|-]*(-[ :]*\||\|[ :]*-)[\s:|-]*$`)
	deepNesting  = regexp.MustCompile(`(?m)^([ \t]*([>*+-]|\d+[.)])[ \t]|[ \t]*>){100}`)
)

// longestLine keeps the parser's work on brackets and emphasis, which grows faster than a line, in bounds.
const longestLine = 64 << 10

// mostMarks bounds a file's line ends and characters of markup. The parser spends some hundred bytes on each.
const mostMarks = 1_000_000

func countMarks(data []byte) (n int) {
	for _, mark := range []string{"\n", "|", "*", "_", "[", "`", "<", ">", "- ", "+ "} {
		n += bytes.Count(data, []byte(mark))
	}
	return n
}

var _ = register(asText((*reader).markdown), ".md", ".markdown")

func (r *reader) markdown(data []byte) {
	if countMarks(data) > mostMarks {
		r.problem(0, fmt.Sprintf("this file holds more than %d lines and characters of markup", mostMarks), "Split it.")
		return
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if len(line) > longestLine && !bytes.Contains(line, []byte(";base64,")) || len(line) > 100 && deepNesting.Match(line) {
			r.problem(number, fmt.Sprintf("this line is longer than %d KiB, or nested more than 100 deep", longestLine>>10), "Break it up.")
			return
		}
	}
	file := token.NewFileSet().AddFile(r.file, -1, len(data))
	file.SetLinesForContent(data)
	lineOf := func(n ast.Node) int {
		for n.Lines().Len() == 0 && n.FirstChild() != nil && n.FirstChild().Type() == ast.TypeBlock {
			n = n.FirstChild()
		}
		if n.Lines().Len() == 0 {
			return 0
		}
		return file.Line(file.Pos(n.Lines().At(0).Start))
	}
	o := &outline{reader: r, data: data, lineOf: lineOf}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(data))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor returns no error.
		if entering && o.block(n) {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	o.close(0)
}

// block reports whether it has read the node with all that it holds.
func (o *outline) block(n ast.Node) bool {
	if n.FirstChild() != nil && n.FirstChild().Type() == ast.TypeBlock && n.Kind() != tables.KindTable {
		list, isList := n.(*ast.List)
		return isList && !o.off && o.criteria(list)
	}
	if o.switchedOff(n) {
		return true
	}
	switch n := n.(type) {
	case *tables.Table:
		before := len(o.found)
		if !o.table(n, o.data, len(o.open) > 0, o.lineOf) {
			o.addText(n)
		}
		for i := before; i < len(o.found); i++ {
			if len(o.found[i].Parents) == 0 {
				o.found[i].Parents = o.enclosing()
			}
		}
	case *ast.Heading:
		o.heading(n)
	case *ast.Paragraph:
		o.brokenTable(n.Lines(), o.data, o.lineOf(n))
		o.paragraph(n)
	case *ast.TextBlock:
		o.paragraph(n)
	default:
		o.addText(n)
	}
	return true
}

// brokenTable reports rows of requirements that Markdown takes for a paragraph, and that would be lost.
func (r *reader) brokenTable(lines *text.Segments, data []byte, first int) {
	for i := range lines.Len() {
		if line := lines.At(i); r.lastHeader != nil && r.lastHeader.couldHold(string(line.Value(data))) {
			r.problem(first+i, "this row is cut off from its table", "Take out what stands between them, or give the row a header.")
			break
		}
	}
	for i := 1; i < lines.Len(); i++ {
		above := lines.At(i - 1)
		line := lines.At(i)
		if !delimiterRow.Match(line.Value(data)) {
			continue
		}
		if _, ok := readHeader(strings.Split(string(above.Value(data)), "|")); ok {
			r.problem(first+i, "this line does not have as many cells as the header above it, so there is no table",
				"Give it one |--- for each column.")
		}
	}
}

// couldHold reports whether a line of Markdown is a row with an id in the header's column.
func (h header) couldHold(line string) bool {
	row, piped := strings.CutPrefix(strings.TrimSpace(line), "|")
	cells := strings.Split(row, "|")
	if h.id >= len(cells) || !piped && (len(cells) < 2 || len(cells) != len(h.names)) {
		return false
	}
	id, _, _ := strings.Cut(normalSpace(cells[h.id]), "](")
	id = strings.Trim(id, "[*`")
	return looksLikeID(id) && !strings.Contains(id, " ")
}

// table reports whether the table is one of requirements. Within a requirement,
// one whose ids are such as 1 or alice is an example, and part of the text.
func (r *reader) table(table ast.Node, data []byte, within bool, lineOf func(ast.Node) int) bool {
	cellsOf := func(row ast.Node) (cells []string) {
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, textOf(cell, data, false))
		}
		return cells
	}
	h, ok := readHeader(cellsOf(table.FirstChild()))
	if !ok {
		return false
	}
	rows := reader{Options: r.Options, file: r.file}
	example := within && h.tests < 0 && h.names[h.id] == "id"
	for row := table.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
		cells := cellsOf(row)
		example = example && (h.id >= len(cells) || !looksLikeID(normalSpace(cells[h.id])))
		rows.row(h, cells, lineOf(row))
	}
	if !example {
		r.lastHeader = &h
		r.found = append(r.found, rows.found...)
		r.problems = append(r.problems, rows.problems...)
	}
	return !example
}

var lineBreakTag = regexp.MustCompile(`(?i)^<br ?/?>$`)

// textOf is a node's text without its markup. With targets it has those of links too.
func textOf(node ast.Node, data []byte, targets bool) string {
	var out strings.Builder
	_ = ast.Walk(node, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor returns no error.
		if !entering {
			if link, ok := n.(*ast.Link); ok && targets {
				fmt.Fprintf(&out, " (%s)", link.Destination)
			} else if n.Type() == ast.TypeBlock {
				out.WriteByte(' ')
			}
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Text:
			value := n.Value(data)
			if !n.IsRaw() {
				value = util.ResolveEntityNames(util.UnescapePunctuations(value))
			}
			out.Write(value)
			if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteByte(' ')
			}
		case *ast.AutoLink:
			out.Write(n.URL(data))
		case *ast.RawHTML:
			// In a requirement, <name> is more often a placeholder than a tag.
			if tag := n.Segments.Value(data); lineBreakTag.Match(tag) {
				out.WriteByte(' ')
			} else if !bytes.HasPrefix(tag, []byte("<a ")) && !bytes.HasPrefix(tag, []byte("<!--")) && string(tag) != "</a>" {
				out.Write(tag)
			}
		case *ast.CodeBlock, *ast.FencedCodeBlock, *ast.HTMLBlock:
			if lines := n.Lines().Value(data); !bytes.HasPrefix(lines, []byte("<!--")) {
				out.Write(lines)
			}
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}
