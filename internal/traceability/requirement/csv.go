package requirement

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
)

const (
	// titleRows is how far down the header may stand, and longestHeader how long it may be.
	titleRows     = 100
	longestHeader = 256 << 10
	// mostSeparators bounds a row, since package csv spends some hundred bytes on each cell.
	mostSeparators = 100_000
)

var errWideRow = fmt.Errorf("this row holds more than %d separators", mostSeparators)

// A rowSource fails once it has handed out too many separators since the count was last reset.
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
	// Trimming would swallow the tab of an empty cell.
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = lazy
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// findHeader tries each separator on each line, since the lines above the header follow no rule.
// The rows start at end.
func (r *reader) findHeader(data []byte) (h header, separator rune, end int) {
	line := 0
	start := 0
	for text := range bytes.Lines(data) {
		for _, candidate := range ",;\t|" {
			if len(text) > longestHeader {
				break
			}
			// A spreadsheet keeps the line break of a wrapped cell, in quotes.
			reader := newCSV(bytes.NewReader(data[start:min(len(data), start+longestHeader)]), candidate, false)
			cells, err := reader.Read()
			if err != nil {
				reader = newCSV(bytes.NewReader(text), candidate, true)
				cells, _ = reader.Read() // No cells, no header.
			}
			if found, ok := r.tableHeader(cells); ok && len(found.names) > len(h.names) {
				h = found
				separator = candidate
				end = start + int(reader.InputOffset())
			}
		}
		line = line + 1
		start = start + len(text)
		if separator != 0 || line == titleRows {
			break
		}
	}
	return h, separator, end
}

var _ = register(asText((*reader).csv), ".csv", ".tsv")

func (r *reader) csv(data []byte) {
	h, separator, end := r.findHeader(data)
	if separator == 0 {
		r.noHeader()
		return
	}
	headerLine := bytes.Count(data[:end], []byte("\n"))
	rows := data[end:]
	if !r.hasTextColumns(h, headerLine) {
		return
	}
	defer r.resolveAliases()
	source := &rowSource{Reader: bytes.NewReader(rows), separator: []byte{byte(separator)}}
	for reader := newCSV(source, separator, false); !r.full(); source.separators = 0 {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		read := bytes.TrimSuffix(rows[:reader.InputOffset()], []byte("\n"))
		lastLine := read[bytes.LastIndexByte(read, '\n')+1:]
		if source.separators > mostSeparators {
			r.problem(headerLine+1+bytes.Count(read, []byte("\n")), errWideRow.Error(), "Break it up.")
			return
		}
		parse, failed := errors.AsType[*csv.ParseError](err)
		switch {
		case !failed:
			line, _ := reader.FieldPos(0)
			r.row(h, cells, headerLine+line)
		// A stray quote within one line is text. One that is never closed would swallow the rows after it.
		case parse.StartLine == parse.Line && (bytes.Count(lastLine, []byte(`"`))%2 == 0 || errors.Is(err, csv.ErrBareQuote)):
			cells, _ = newCSV(bytes.NewReader(lastLine), separator, true).Read()
			r.row(h, cells, headerLine+parse.Line)
		default:
			r.problem(headerLine+parse.StartLine, "a quote in this row is never closed",
				`Close it, and write a quote inside a quoted cell twice: "".`)
			return
		}
	}
}
