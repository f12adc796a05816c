package requirement

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

var lineBreakTag = regexp.MustCompile(`(?i)^<br ?/?>$`)

// textOf returns a node's text without its markup. With targets, each link's target follows its text in parentheses.
func textOf(node ast.Node, data []byte, targets bool) string {
	var out strings.Builder
	_ = ast.Walk(node, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor returns no error.
		link, isLink := n.(*ast.Link)
		switch {
		case entering:
			writeOwnText(&out, n, data)
		case isLink && targets:
			fmt.Fprintf(&out, " (%s)", link.Destination)
		case n.Type() == ast.TypeBlock:
			out.WriteByte(' ')
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

// linesOf returns the text of each line of a paragraph or heading.
func linesOf(paragraph ast.Node, data []byte) (lines []string) {
	var line strings.Builder
	for n := paragraph.FirstChild(); n != nil; n = n.NextSibling() {
		line.WriteString(textOf(n, data, true))
		if endsLine(n) || n.NextSibling() == nil {
			lines = append(lines, normalSpace(line.String()))
			line.Reset()
		}
	}
	return lines
}

// writeOwnText writes the text that a node holds itself, without that of its children.
func writeOwnText(out *strings.Builder, n ast.Node, data []byte) {
	switch n := n.(type) {
	case *ast.Text:
		value := n.Value(data)
		if !n.IsRaw() {
			value = util.ResolveEntityNames(util.UnescapePunctuations(value))
		}
		out.Write(value)
		if endsLine(n) {
			out.WriteByte(' ')
		}
	case *ast.AutoLink:
		out.Write(n.URL(data))
	case *ast.RawHTML:
		// Other tags are kept: in a requirement, <name> is more often a placeholder than HTML.
		tag := n.Segments.Value(data)
		if lineBreakTag.Match(tag) {
			out.WriteByte(' ')
		} else if !isAnchorTag(tag) && !isHTMLComment(tag) {
			out.Write(tag)
		}
	case *ast.CodeBlock, *ast.FencedCodeBlock, *ast.HTMLBlock:
		if lines := n.Lines().Value(data); !isHTMLComment(lines) {
			out.Write(lines)
		}
	}
}

func endsLine(n ast.Node) bool {
	plain, ok := n.(*ast.Text)
	return ok && (plain.SoftLineBreak() || plain.HardLineBreak())
}

func isAnchorTag(tag []byte) bool {
	return bytes.HasPrefix(tag, []byte("<a ")) || string(tag) == "</a>"
}

func isHTMLComment(html []byte) bool { return bytes.HasPrefix(html, []byte("<!--")) }
