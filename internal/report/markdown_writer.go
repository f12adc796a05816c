package report

import (
	"fmt"
	"regexp"
	"strings"
)

// A pull request's comment holds 65,536 characters, so each part is cut to fit.
const (
	markdownErrors = 10   // errors that are shown with their output
	markdownOutput = 1500 // bytes of each such output, roughly
	markdownRows   = 30   // rows of a table
	markdownText   = 320  // bytes of a cell or other text

	// markdownFull is the size of the page at which no more rows or output are added.
	// It leaves room for the largest single addition, escaped.
	markdownFull = 45_000
)

var (
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]|~$#!]")
	entities  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "&#64;&#8203;", "://", "&#58;//", "www.", "www&#46;")
	backticks = regexp.MustCompile("`+")
)

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// escape keeps a user's text from being markup, a link or a mention.
func escape(text string) string {
	return entities.Replace(markup.ReplaceAllString(SafeLine(clip(text, markdownText)), `\$0`))
}

// fenced makes a code block, with a fence that is longer than any run of backticks in the text.
func fenced(text string) string {
	// Safe comes first: dropping a colour code can join two runs of backticks into a longer one.
	text = Safe(text)
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + "text\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}

type markdown struct{ strings.Builder }

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(m, format, args...) }

func (m *markdown) facts(facts []fact) {
	for _, f := range facts {
		if f.text != "" {
			m.printf("- **%s:** %s\n", f.label, escape(f.text))
		}
	}
}

// table escapes its cells, and is left out if it has no rows.
func (m *markdown) table(title string, header []string, rows [][]string) {
	m.tableWithin(markdownFull, title, header, rows)
}

// tableWithin leaves out the rows that would take the page past a size.
func (m *markdown) tableWithin(size int, title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	m.printf("\n### %s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))

	shown := 0
	for _, row := range rows[:min(len(rows), markdownRows)] {
		line := "|"
		for _, cell := range row {
			line += " " + escape(cell) + " |"
		}
		if m.Len()+len(line) < size {
			m.printf("%s\n", line)
			shown++
		}
	}
	if more := len(rows) - shown; more > 0 {
		m.printf("\nAnd %d more, in the JSON.\n", more)
	}
}
