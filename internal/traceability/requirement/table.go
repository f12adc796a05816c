package requirement

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
)

// A header says what a table's columns are.
type header struct {
	// names holds each column's columnName.
	names []string
	// id and tests are the indexes of those columns, or -1.
	id, tests  int
	convention *convention
	// text says of each column whether it is part of a requirement's text.
	text []bool
	// lineage says of each column whether it names the parents, and counts only towards the digest.
	lineage []bool
	// missing is a column that the manifest's text_columns names and the table lacks, if any.
	missing string
	// levels holds the indexes of the columns Title 1, Title 2 and so on, and above the id of the last row that filled each.
	levels []int
	above  []string
	// byConvention is the Convention of each row.
	byConvention inventory.Convention
}

var (
	word        = regexp.MustCompile(`[\pL\p{Nd}]+`)
	idColumn    = regexp.MustCompile(`^((req|requirement|claim|ac|spec|story) ?id|identifier)$`)
	testsColumn = regexp.MustCompile(`^(tests?|test s|test (id|name|case)s?|verified by)$`)
	titleColumn = regexp.MustCompile(`^(title|name|summary|requirement|claim|text|description|statement)$`)
	// bookkeeping columns can change without changing what is required.
	bookkeeping = regexp.MustCompile(`^(status|state|owner|assignee|priority)$`)
)

// columnName reduces a cell to its words in lower case, so that "Parent_ID" and "parent id" are equal.
func columnName(cell string) string {
	return strings.Join(word.FindAllString(strings.ToLower(cell[:min(len(cell), longestLine)]), -1), " ")
}

// readHeader reports whether the cells are the header of a table of requirements.
func readHeader(cells []string) (header, bool) {
	h := header{convention: &plainTable}
	for _, cell := range cells {
		name := columnName(cell)
		h.names = append(h.names, name)
		h.text = append(h.text, !bookkeeping.MatchString(name))
		h.lineage = append(h.lineage, slices.Contains(plainTable.parents, name))
	}

	h.id = slices.Index(h.names, "id")
	if h.id < 0 {
		h.id = slices.IndexFunc(h.names, idColumn.MatchString)
	}
	h.tests = slices.IndexFunc(h.names, func(name string) bool { return name == "tests" || name == "test" })
	if h.tests < 0 {
		h.tests = slices.IndexFunc(h.names, testsColumn.MatchString)
	}
	return h, h.id >= 0
}

// looksLikeID reports whether the cell starts with an id such as PAY-12. It looks only before a semicolon or a pipe,
// since a row with another separator than the rest of its file is read as one cell.
func looksLikeID(cell string) bool {
	return headingID.MatchString(cell[:strings.IndexAny(cell+";", ";|")] + ":")
}

// row reads one row of a table as a requirement. It ignores empty rows, comments, captions and repeats of the header.
func (r *reader) row(h header, cells []string, line int) {
	filled := 0
	for i := range cells {
		cells[i] = normalSpace(cells[i])
		if cells[i] != "" {
			filled++
		}
	}
	id := ""
	if h.id < len(cells) {
		id = cells[h.id]
	}

	repeatsHeader := columnName(id) == h.names[h.id]
	if filled == 0 || repeatsHeader {
		return
	}
	// A row that has a valid id is no comment, even if its first cell is such as "# of retries".
	isComment := strings.HasPrefix(cells[0], "# ") && (id == "" || strings.Contains(id, " "))
	if isComment {
		return
	}

	onlyIDFilled := filled == 1 && len(h.names) > 1 && id != ""
	onlyNumbers := id == "" && !slices.ContainsFunc(cells, hasLetter)
	hasTests := h.tests >= 0 && h.tests < len(cells) && cells[h.tests] != ""
	switch {
	case hasTests && len(cells[h.tests]) > 1<<20:
		r.problem(line, "this row's list of tests is longer than 1 MiB", "Link the tests with //canonrun:covers instead.")
	case strings.Join(cells[min(len(cells), len(h.names)):], "") != "":
		r.problem(line, fmt.Sprintf("this row has more cells than the header's %d", len(h.names)),
			"Put quotes around a cell that holds the separator.")
	case onlyIDFilled && !looksLikeID(id):
		r.noteLeadingID(id, line) // It is a caption.
	case h.saysNothing(cells) && (isPhrase(id) || onlyNumbers):
		// A row of totals, or a caption with an owner or a status.
	case filled == 2 && isPhrase(id) && !hasTests:
		r.passOver(fmt.Sprintf("%.60q", id), line, true) // It is a caption with a remark, or a requirement with a bad id.
	case id == "":
		r.problem(line, "this row has no id", "Give it one, or empty the row.")
	case strings.ContainsAny(id, " ,;"):
		r.problem(line, fmt.Sprintf("%.60q is no id: it holds a space, comma or semicolon", id), "Give the row an id of one word.")
	default:
		if !hasDigit(id) && !looksLikeID(id) && h.saysNothing(cells) {
			r.noteWordless(id, line)
		}
		parents, retired := r.relations(h, cells)
		found := h.requirement(cells, r.file, line)
		found.Parents = parents
		found.Retired = retired
		found.Convention = h.byConvention
		r.found = append(r.found, found)
	}
}

func (h header) requirement(cells []string, file string, line int) inventory.Requirement {
	found := inventory.Requirement{ID: cells[h.id], File: file, Line: line}
	var textColumns []int
	for i, name := range h.names[:min(len(cells), len(h.names))] {
		isText := h.text[i] && i != h.id
		if isText && h.convention.html && name != "title" {
			cells[i] = htmlText(cells[i])
		}
		switch {
		case i == h.tests:
			found.Tests = testNames(cells[i])
		case isText && cells[i] != "":
			textColumns = append(textColumns, i)
		}
	}

	// The columns are sorted, so that reordering them in the file changes no digest.
	slices.SortStableFunc(textColumns, func(a, b int) int {
		return cmp.Or(cmp.Compare(h.titleRank(a), h.titleRank(b)), cmp.Compare(h.names[a], h.names[b]))
	})
	whole := h.texts(cells, textColumns)
	own := h.texts(cells, slices.DeleteFunc(textColumns, func(i int) bool { return h.lineage[i] }))

	found.Text = strings.Join(own, " | ")
	if len(own) > 0 {
		found.Title = own[0]
	}
	if len(own) < len(whole) {
		found.Digested = strings.Join(whole, " | ")
	}
	return found
}

// texts returns the cells of the columns. All but the title are given their column's name, without which "yes" would mean nothing.
func (h header) texts(cells []string, columns []int) (texts []string) {
	for _, i := range columns {
		text := cells[i]
		if name := h.names[i]; len(texts) > 0 && name != "" && !titleColumn.MatchString(name) {
			text = name + ": " + text
		}
		texts = append(texts, text)
	}
	return texts
}

// titleRank is lowest for the column that makes the best title.
func (h header) titleRank(column int) int {
	switch name := h.names[column]; {
	case name != "" && name == h.convention.title:
		return 0
	case name == "title":
		return 1
	case titleColumn.MatchString(name):
		return 2
	}
	return 3
}

// testNames splits a cell into names, and drops placeholders such as "n/a" and "TBD".
func testNames(cell string) []string {
	names := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(" ,;|`", r) })
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains([]string{"", "n a", "none", "tbd", "todo"}, columnName(name))
	})
}
