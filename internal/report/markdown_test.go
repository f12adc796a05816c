package report

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

func TestMarkdownFitsAComment(t *testing.T) {
	for _, char := range []string{"x", "@", "\x00"} {
		long := strings.Repeat(char, 5000)
		record := new(traceability.Record)
		for range 100 {
			f := finding.Finding{Severity: finding.Error, File: long, Message: long, Remedy: long, Output: long}
			waived := f
			waived.Waiver = &finding.Waiver{Reason: long}
			record.Run.Findings = append(record.Run.Findings, f, waived)
			record.Traceability.Tests = append(record.Traceability.Tests, traceability.Row{ID: long, Outcome: inventory.Skipped, Reason: long})
			record.Traceability.Requirements = append(record.Traceability.Requirements, traceability.Requirement{ID: long, Title: long})
		}
		if page, err := Markdown(record); err != nil || len(page) > 65536 {
			t.Errorf("%q: %d bytes, %v", char, len(page), err)
		}
	}
}

func TestFenceOutlastsItsText(t *testing.T) {
	if got, want := fenced("``\x1b[0m``\n"), "`````text\n````\n`````\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
