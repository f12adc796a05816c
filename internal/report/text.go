package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// textReport renders the review, the requirements with their tests, then every test, then the findings.
func textReport(record *traceability.Record) ([]byte, error) {
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(strings.TrimRight(SafeLine(fmt.Sprintf(format, args...)), " ") + "\n")
	}

	if review := record.Run.Review; review != nil {
		out.WriteString(reviewText(review, Style{}, reviewPageRows, traceability.RunFile) + "\n")
	}

	for _, r := range traceability.Outline(record.Traceability.Requirements) {
		margin := strings.Repeat("  ", indentOf(r))
		line("%s%-13s %s  %s%s", margin, r.State, r.ID, r.Title, basisNote(*r.Requirement))
		for _, p := range r.Tests {
			line("%s  %-13s %s", margin, p.Outcome, p.ID)
		}
	}
	if len(record.Traceability.Requirements) > 0 {
		line("")
	}

	byID := func(a, b traceability.Row) int { return finding.Natural(a.ID, b.ID) }
	for _, row := range slices.SortedStableFunc(slices.Values(record.Traceability.Tests), byID) {
		note := reasonOf(&row)
		if len(row.Covers) > 0 {
			note = strings.TrimSuffix("covers "+strings.Join(row.Covers, ", ")+"; "+note, "; ")
		}
		line("%-13s %s  %s:%d  %s", row.Outcome, row.ID, row.File, row.Line, note)
	}

	out.WriteString(Findings(record.Run.Findings, Style{}, traceability.RunFile))
	for _, f := range record.Run.Findings {
		if f.Waiver != nil {
			line("%s: waived: %s [%s]: %s", cmp.Or(f.Position(), "canonrun"), f.Message, f.Code, f.Waiver.Reason)
		}
	}
	out.WriteString(conclusion(record))
	return []byte(out.String()), nil
}
