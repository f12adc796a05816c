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

// formula is what a spreadsheet computes, quoted or not. In many locales it starts a cell at each semicolon too.
var formula = regexp.MustCompile(`(^|[;\t])([ "]*[=+@-])`)

// csvMatrix renders the matrix: a row for each link, each requirement without a test, and each test without a link.
func csvMatrix(record *traceability.Record) ([]byte, error) {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	write := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = formula.ReplaceAllString(SafeLine(cell), "$1'$2")
		}
		_ = w.Write(cells) // Error reports it.
	}
	write("requirement", "state", "title", "only_simulated", "test", "outcome",
		"file", "line", "kind", "role", "level", "scope", "real", "simulated", "reason", "parents")
	rows := record.Traceability.Tests
	describe := func(i int) []string {
		if i < 0 {
			return make([]string, 9)
		}
		row := &rows[i]
		return []string{row.File, fmt.Sprint(row.Line), string(row.Kind), row.Role, row.Level, row.Scope,
			strings.Join(row.Real, ", "), strings.Join(row.Simulated, ", "), reasonOf(row)}
	}
	linked := map[int]bool{}
	rowOf := rowFinder(rows)
	for _, r := range record.Traceability.Requirements {
		tests := r.Tests
		if len(tests) == 0 {
			tests = []traceability.Proof{{}}
		}
		for _, p := range tests {
			i, _ := rowOf(p.ID, p.File)
			linked[i] = true
			link := []string{r.ID, string(r.State), r.Title, fmt.Sprint(r.OnlySimulated), p.ID, string(p.Outcome)}
			write(slices.Concat(link, describe(i), []string{strings.Join(r.Parents, ", ")})...)
		}
	}
	for i := range rows {
		if !linked[i] {
			write(slices.Concat([]string{"", "", "", "", rows[i].ID, string(rows[i].Outcome)}, describe(i), []string{""})...)
		}
	}
	w.Flush()
	return out.Bytes(), w.Error()
}
