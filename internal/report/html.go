package report

import (
	"html"

	"github.com/canonrun/canonrun/internal/traceability"
)

// HTML renders report.html.
func HTML(record *traceability.Record) ([]byte, error) {
	text, err := Text(record)
	return []byte("<!doctype html><meta charset=utf-8><title>canonrun</title><pre>" + html.EscapeString(string(text)) + "</pre>\n"), err
}
