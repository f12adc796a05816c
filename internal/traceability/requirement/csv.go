package requirement

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
)

const (
	// titleRows is how many rows are searched for the header, since a title or notes may stand above it.
	titleRows = 100
	// longestHeader is in bytes.
	longestHeader = 256 << 10
	// mostSeparators bounds a row, since package csv spends some hundred bytes on each cell.
	mostSeparators = 100_000
)

var errWideRow = fmt.Errorf("this row holds more than %d separators", mostSeparators)

// A rowSource stops package csv from reading a row of more than mostSeparators. Its user resets separators after each row.
type rowSource struct {
	io.Reader
	separator  []byte
	separators int
}

func (s *rowSource) Read(p []byte) (int, error) {
	if s.separators > mostSeparators {
		return 0, errWideRow
	}
	n, err := s.Reader.Read(p)
	s.separators += bytes.Count(p[:n], s.separator)
	return n, err
}

func newCSV(source io.Reader, separator rune, lazy bool) *csv.Reader {
	reader := csv.NewReader(source)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = lazy
	// Trimming would swallow the tab of an empty cell.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// findHeader finds the first line that is a header, and takes the separator that gives it the most columns.
// The rows start at the offset end. If there is no header, separator is 0.
func (r *reader) findHeader(data []byte) (h header, separator rune, end int) {
	line := 0
	start := 0
	for text := range bytes.Lines(data) {
		for _, candidate := range ",;\t|" {
			cells, size := headerCells(data[start:], text, candidate)
			if found, ok := r.tableHeader(cells); ok && len(found.names) > len(h.names) {
				h = found
				separator = candidate
				end = start + size
			}
		}

		line++
		start += len(text)
		if separator != 0 || line == titleRows {
			break
		}
	}
	return h, separator, end
}

// headerCells reads the first row of data, and returns its cells and its size in bytes. A row that is too long has no cells.
// The row can go on past firstLine, since a spreadsheet keeps the line break of a wrapped cell, in quotes.
func headerCells(data, firstLine []byte, separator rune) (cells []string, size int) {
	if len(firstLine) > longestHeader {
		return nil, 0
	}

	reader := newCSV(bytes.NewReader(data[:min(len(data), longestHeader)]), separator, false)
	cells, err := reader.Read()
	if err != nil {
		reader = newCSV(bytes.NewReader(firstLine), separator, true)
		cells, _ = reader.Read() // If this fails too, the line is simply no header.
	}
	return cells, int(reader.InputOffset())
}

var _ = register(asText((*reader).csv), ".csv", ".tsv")

func (r *reader) csv(data []byte) {
	h, separator, end := r.findHeader(data)
	if separator == 0 {
		r.noHeader()
		return
	}
	headerLine := bytes.Count(data[:end], []byte("\n"))
	if !r.hasTextColumns(h, headerLine) {
		return
	}

	for i, line := range bytes.Split(data[:end], []byte("\n")) {
		cells, _ := headerCells(line, line, separator)
		r.noteRow(cells, i+1)
	}
	r.csvRows(h, data[end:], separator, headerLine)
	r.resolveAliases()
}

// csvRows reads the rows below the header, until one of them makes the rest unreadable.
func (r *reader) csvRows(h header, rows []byte, separator rune, headerLine int) {
	source := &rowSource{Reader: bytes.NewReader(rows), separator: []byte{byte(separator)}}
	reader := newCSV(source, separator, false)
	for !r.full() {
		source.separators = 0
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}

		readSoFar := bytes.TrimSuffix(rows[:reader.InputOffset()], []byte("\n"))
		if source.separators > mostSeparators {
			r.problem(headerLine+1+bytes.Count(readSoFar, []byte("\n")), errWideRow.Error(), "Break it up.")
			return
		}

		parseErr, failed := errors.AsType[*csv.ParseError](err)
		if !failed {
			line, _ := reader.FieldPos(0)
			r.row(h, cells, headerLine+line)
			continue
		}

		lastLine := readSoFar[bytes.LastIndexByte(readSoFar, '\n')+1:]
		if !isStrayQuote(parseErr, lastLine) {
			r.problem(headerLine+parseErr.StartLine, "a quote in this row is never closed",
				`Close it, and write a quote inside a quoted cell twice: "".`)
			return
		}
		cells, _ = newCSV(bytes.NewReader(lastLine), separator, true).Read()
		r.row(h, cells, headerLine+parseErr.Line)
	}
}

// isStrayQuote reports whether err is about a quote that can be read as text, since it affects only this line.
// A quote that opens a cell and is never closed is not one: it would swallow the rows after it.
func isStrayQuote(err *csv.ParseError, line []byte) bool {
	if err.StartLine != err.Line {
		return false
	}
	balanced := bytes.Count(line, []byte(`"`))%2 == 0
	return balanced || errors.Is(err, csv.ErrBareQuote)
}
