package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/traceability"
)

// formula matches the start of a cell that a spreadsheet would evaluate, even in quotes.
// In many locales a spreadsheet also starts a new cell at each semicolon.
var formula = regexp.MustCompile(`(^|[;\t])([ "]*[=+@-])`)

// csvMatrix renders the matrix: a row for each link, each requirement without a test, and each test without a link.
func csvMatrix(record *traceability.Record) ([]byte, error) {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	write := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = formula.ReplaceAllString(SafeLine(cell), "$1'$2")
		}
		_ = w.Write(cells) // w.Error reports a failure, below.
	}
	write("requirement", "state", "title", "only_simulated", "test", "outcome",
		"file", "line", "kind", "role", "level", "scope", "real", "simulated", "reason", "parents")

	rows := record.Traceability.Tests
	rowOf := rowFinder(rows)
	linked := map[int]bool{}
	for _, r := range record.Traceability.Requirements {
		tests := r.Tests
		if len(tests) == 0 {
			tests = []traceability.Proof{{}} // One line, with the test's cells empty.
		}
		for _, test := range tests {
			i, _ := rowOf(test.ID, test.File)
			linked[i] = true
			link := []string{r.ID, string(r.State), r.Title, fmt.Sprint(r.OnlySimulated), test.ID, string(test.Outcome)}
			write(slices.Concat(link, testCells(rows, i), []string{strings.Join(r.Parents, ", ")})...)
		}
	}

	for i := range rows {
		if !linked[i] {
			noLink := []string{"", "", "", "", rows[i].ID, string(rows[i].Outcome)}
			write(slices.Concat(noLink, testCells(rows, i), []string{""})...)
		}
	}

	w.Flush()
	return out.Bytes(), w.Error()
}

// testCells returns the columns from "file" to "reason" for rows[i]. They are empty if i is negative.
func testCells(rows []traceability.Row, i int) []string {
	if i < 0 {
		return make([]string, 9)
	}
	row := &rows[i]
	return []string{
		row.File, fmt.Sprint(row.Line), string(row.Kind), row.Role, row.Level, row.Scope,
		strings.Join(row.Real, ", "), strings.Join(row.Simulated, ", "), reasonOf(row),
	}
}
