package report

import (
	"io"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// Edition is the report_edition of a run or a scenario. It rises with the rules, and is the only number that a scenario records.
const Edition = finding.CurrentRules + 1

// Derived returns every file of a sealed run that is no observation. At the desk, the reports are left for `trace` to render.
func Derived(record *traceability.Record) []evidence.Document {
	whole := func(name string, render func(*traceability.Record) ([]byte, error)) evidence.Document {
		return evidence.Document{Name: name, Render: func(w io.Writer) error {
			data, err := render(record)
			if err == nil {
				_, err = w.Write(data)
			}
			return err
		}}
	}
	documents := []evidence.Document{
		evidence.JSONDocument(traceability.RunFile, &record.Run),
		evidence.JSONDocument(traceability.TraceabilityFile, &record.Traceability),
		evidence.JSONDocument(traceability.SummaryFile, &record.Summary),
	}
	if record.Run.Flags.Desk {
		return documents
	}
	junit := evidence.Document{Name: "junit.xml", Render: func(w io.Writer) error { return writeJUnit(w, record) }}
	return append(documents, whole("report.md", Markdown), whole("report.html", htmlReport), junit)
}

func rowsJSON(r *traceability.Record) ([]byte, error) { return evidence.Encode(&r.Traceability) }

// A Renderer writes a record in one format. sums is the run's checksum file.
type Renderer func(record *traceability.Record, sums []byte) ([]byte, error)

// Formats returns the renderers of `trace`, by name.
func Formats() map[string]Renderer {
	plain := func(render func(*traceability.Record) ([]byte, error)) Renderer {
		return func(record *traceability.Record, _ []byte) ([]byte, error) { return render(record) }
	}
	return map[string]Renderer{
		"text": plain(textReport), "markdown": plain(Markdown), "html": plain(htmlReport), "csv": plain(csvMatrix),
		"junit": plain(junitReport), "sarif": plain(sarifReport), "json": plain(rowsJSON), "in-toto": inToto,
	}
}
