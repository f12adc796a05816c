package requirement

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// table reads a table of requirements, and reports whether it is one. A table inside a requirement's section
// whose ids are such as 1 or alice is not: it is an example, and part of that requirement's text.
func (r *reader) table(table ast.Node, data []byte, inRequirement bool, lineOf func(ast.Node) int) bool {
	h, ok := readHeader(cellsOf(table.FirstChild(), data))
	if !ok {
		return false
	}

	// The rows are collected apart, until it is known whether the table is an example.
	rows := reader{Specification: r.Specification, file: r.file}
	example := inRequirement && h.tests < 0 && h.names[h.id] == "id"
	for row := table.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
		cells := cellsOf(row, data)
		if example && h.id < len(cells) && looksLikeID(normalSpace(cells[h.id])) {
			example = false
		}
		rows.row(h, cells, lineOf(row))
	}

	if !example {
		r.lastHeader = &h
		r.found = append(r.found, rows.found...)
		r.problems = append(r.problems, rows.problems...)
		r.lookAlikes = append(r.lookAlikes, rows.lookAlikes...)
		for id, lines := range rows.wordless {
			r.noteWordless(id, lines...)
		}
	}
	return !example
}

func cellsOf(row ast.Node, data []byte) (cells []string) {
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		cells = append(cells, textOf(cell, data, false))
	}
	return cells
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
	row, startsWithPipe := strings.CutPrefix(strings.TrimSpace(line), "|")
	cells := strings.Split(row, "|")
	fitsHeader := len(cells) >= 2 && len(cells) == len(h.names)
	isRow := startsWithPipe || fitsHeader
	if !isRow || h.id >= len(cells) {
		return false
	}

	// The id may be a link, bold or code.
	id, _, _ := strings.Cut(normalSpace(cells[h.id]), "](")
	id = strings.Trim(id, "[*`")
	return looksLikeID(id) && !strings.Contains(id, " ")
}
