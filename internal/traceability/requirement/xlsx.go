package requirement

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"
)

// mostCells bounds a workbook. The empty cells before a filled one count too, since excelize allocates them.
const mostCells = 20_000_000

const saveWorkbook = "Save it again as an .xlsx workbook with no password."

var errManyCells = fmt.Errorf("it holds more than the limit of %d cells", mostCells)

var _ = register((*reader).xlsx, ".xlsx")

func (r *reader) xlsx(data []byte) {
	archive, ok := r.archive(data, saveWorkbook)
	if !ok {
		return
	}
	if err := checkSheets(archive); err != nil {
		r.problem(0, "this workbook cannot be read: "+err.Error(), "Mend that place, or export the workbook again.")
		return
	}
	if err := r.workbook(data); err != nil {
		r.problem(0, "this workbook cannot be read: "+err.Error(), saveWorkbook)
	}
}

func (r *reader) workbook(data []byte) (err error) {
	defer func() {
		if recover() != nil { // excelize trusts some of the indexes in a file.
			err = errors.New("it is damaged")
		}
	}()

	// With both limits alike, nothing is unpacked to disk.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: mostUnpacked, UnzipXMLSizeLimit: mostUnpacked})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, book.Close()) }()

	sheets := book.GetSheetList()
	if r.Sheet != "" {
		i := slices.IndexFunc(sheets, func(name string) bool { return strings.EqualFold(normalSpace(name), normalSpace(r.Sheet)) })
		if i < 0 {
			r.problem(0, fmt.Sprintf("this workbook has no sheet %q, only %q", r.Sheet, sheets), "Correct `sheet` in canonrun.toml.")
			return nil
		}
		sheets = sheets[i : i+1]
	}

	cells := 0
	tables := 0
	for _, name := range sheets {
		firstFound := len(r.found)
		firstProblem := len(r.problems)
		found, err := r.sheet(book, name, &cells)
		if err != nil {
			return fmt.Errorf("sheet %q: %w", name, err)
		}
		if found {
			tables++
		}
		for i := firstFound; i < len(r.found); i++ {
			r.found[i].Sheet = name
		}
		for i := firstProblem; i < len(r.problems) && len(sheets) > 1; i++ {
			r.problems[i].Message += onSheet(name)
		}
	}

	r.resolveAliases()
	if tables == 0 {
		r.noHeader()
	}
	return nil
}

// onSheet returns the words that place something on a sheet. They are empty if there is none.
func onSheet(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" (sheet %q)", name)
}

// sheet reads the rows below a sheet's header, and reports whether it has one. A row's number is its line.
// It adds the cells that it reads to cellCount.
func (r *reader) sheet(book *excelize.File, name string, cellCount *int) (found bool, err error) {
	rows, err := book.Rows(name)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, rows.Error(), rows.Close()) }()

	var h header
	for line := 1; found || line <= titleRows; line++ {
		if r.full() || !rows.Next() {
			break
		}
		cells, err := rows.Columns()
		if err != nil {
			return found, err
		}

		*cellCount += len(cells) + 1
		if *cellCount > mostCells {
			return found, errManyCells
		}
		size := 0
		for _, cell := range cells {
			size += len(cell)
		}
		if !r.spend(size) {
			return true, nil
		}

		for i, cell := range cells {
			cells[i] = norm.NFC.String(cell)
		}
		if found {
			// A cell to the right of the header is a note in the margin. Unlike in CSV, it cannot come from a stray separator.
			r.row(h, cells[:min(len(cells), len(h.names))], line)
			continue
		}
		r.noteRow(cells, line)
		h, found = r.tableHeader(cells)
		if found && !r.hasTextColumns(h, line) {
			break
		}
	}
	return found, nil
}
