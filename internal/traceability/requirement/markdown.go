package requirement

import (
	"bytes"
	"fmt"
	"go/token"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

var (
	// headingID matches PAY-12 and SRS-UI-4.1a anywhere, and R1 or CLAIM-fast before a colon.
	headingID = regexp.MustCompile(`^\[?(?:([A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z][A-Za-z0-9]*)*[-_]\d+(?:[-_.]\d+)*[A-Za-z]?)` +
		`\]?(?:[\s:.,)–—]|$)` +
		`|([A-Z]+\.?\d+(?:\.\d+)*|[A-Z][A-Z0-9]+(?:-[A-Za-z0-9]+)+)\]?(?::| [-–—] |$))[\s:.,)–—-]*(.*)$`)
	// standardName is what starts a heading such as "UTF-8 support" without being an id. HTTP-4 and TLS-2 are ids.
	standardName = regexp.MustCompile(`^(?i:UTF-(8|16|32)|(SHA|AES)-(128|192|224|256|384|512)|` +
		`(ISO|IEC|RFC|IEEE)-[1-9]\d\d[\d.-]*|(TLS|HTTP)-1\.\d)( |$)`)
	// dashedID matches an id whose hyphen a word processor has turned into a dash.
	dashedID = regexp.MustCompile(`^([A-Z]+)[–—−](\d)`)
	// delimiterRow matches the |---|---| under a table's header.
	delimiterRow = regexp.MustCompile(`^[ \t:|-]*(-[ :]*\||\|[ :]*-)[\s:|-]*$`)
	// deepNesting matches a line that opens 100 lists or quotes.
	deepNesting = regexp.MustCompile(`(?m)^([ \t]*([>*+-]|\d+[.)])[ \t]|[ \t]*>){100}`)
)

// longestLine bounds a line, in bytes. The parser's time for brackets and emphasis grows faster than the line's length.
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
	if !r.withinMarkdownLimits(data) {
		return
	}

	document := r.markdownBlocks(data)
	start, open := unclosedBlock(document, data)
	if !open {
		return
	}
	rest := &reader{Specification: r.Specification, file: r.file}
	rest.markdownBlocks(data[start:])
	if len(rest.found) > 0 {
		message := "this code block or comment is never closed, so it hides " + rest.found[0].ID + " and all that follows"
		r.problem(bytes.Count(data[:start], []byte("\n")), message, "Close it.")
	}
}

// unclosedBlock returns the offset of the second line of a code block or comment that only the end of the file ends.
func unclosedBlock(document ast.Node, data []byte) (start int, found bool) {
	last := document.LastChild()
	second := 0
	switch block := last.(type) {
	case *ast.FencedCodeBlock:
	case *ast.HTMLBlock:
		endsAtBlankLine := block.HTMLBlockType >= ast.HTMLBlockType6
		if endsAtBlankLine || block.HasClosure() {
			return 0, false
		}
		second = 1
	default:
		return 0, false
	}

	lines := last.Lines()
	if lines.Len() <= second || lines.At(lines.Len()-1).Stop < len(data) {
		return 0, false
	}
	return lines.At(second).Start, true
}

// markdownBlocks adds the requirements of a text, and returns its syntax tree.
func (r *reader) markdownBlocks(data []byte) ast.Node {
	o := &outline{reader: r, data: data, lineOf: lineFinder(r.file, data)}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(data))
	var topLevel []ast.Node
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor returns no error.
		if entering && n.Parent() == document && !o.off {
			topLevel = append(topLevel, n)
		}
		if entering && o.block(n) {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	o.close(0)
	o.readByShape(topLevel)
	return document
}

// withinMarkdownLimits records a problem, and returns false, if parsing data would take too much time or memory.
func (r *reader) withinMarkdownLimits(data []byte) bool {
	if countMarks(data) > mostMarks {
		r.problem(0, fmt.Sprintf("this file holds more than %d lines and characters of markup", mostMarks), "Split it.")
		return false
	}

	number := 0
	for line := range bytes.Lines(data) {
		number++
		tooLong := len(line) > longestLine && !bytes.Contains(line, []byte(";base64,")) // An embedded picture may be longer.
		tooDeep := len(line) > 100 && deepNesting.Match(line)
		if tooLong || tooDeep {
			r.problem(number, fmt.Sprintf("this line is longer than %d KiB, or nested more than 100 deep", longestLine>>10), "Break it up.")
			return false
		}
	}
	return true
}

// lineFinder returns a function that gives the line on which a block's text starts, or 0 if it has none.
func lineFinder(name string, data []byte) func(ast.Node) int {
	file := token.NewFileSet().AddFile(name, -1, len(data))
	file.SetLinesForContent(data)
	return func(n ast.Node) int {
		for n.Lines().Len() == 0 && holdsBlocks(n) {
			n = n.FirstChild()
		}
		if n.Lines().Len() == 0 {
			return 0
		}
		return file.Line(file.Pos(n.Lines().At(0).Start))
	}
}

// holdsBlocks reports whether n is a container, such as a list or a quote, rather than a run of text.
func holdsBlocks(n ast.Node) bool {
	return n.FirstChild() != nil && n.FirstChild().Type() == ast.TypeBlock
}

// block reads one node. It returns false if the node's children are still to be read.
func (o *outline) block(n ast.Node) bool {
	if holdsBlocks(n) && n.Kind() != tables.KindTable {
		list, isList := n.(*ast.List)
		return isList && !o.off && o.criteria(list)
	}
	if o.switchedOff(n) {
		return true
	}

	o.noteLookAlikes(n)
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
