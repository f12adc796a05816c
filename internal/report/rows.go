package report

import (
	"strings"

	"github.com/canonrun/canonrun/internal/traceability"
)

// A rowLookup finds the row of a test or subtest by its id, and returns -1 if there is none. rest is the subtest's part of the id.
// Files for different platforms may declare the same id. It then prefers the declaration in file, and next the one that ran.
type rowLookup func(id, file string) (row int, rest string)

// rowFinder indexes the rows.
func rowFinder(rows []traceability.Row) rowLookup {
	byID := make(map[string]int, len(rows))
	byPlace := make(map[[2]string]int, len(rows))
	for i := range rows {
		if _, seen := byID[rows[i].ID]; !seen || len(rows[i].Attempts) > 0 {
			byID[rows[i].ID] = i
		}
		byPlace[[2]string{rows[i].ID, rows[i].File}] = i
	}

	return func(id, file string) (int, string) {
		for end := len(id); end > 0; end = strings.LastIndexByte(id[:end], '/') {
			if i, ok := byPlace[[2]string{id[:end], file}]; ok {
				return i, id[end:]
			}
			if i, ok := byID[id[:end]]; ok {
				return i, id[end:]
			}
		}
		return -1, id
	}
}

// reasonOf returns the reason for a row's outcome, after the run that it was reused from, if any.
func reasonOf(row *traceability.Row) string {
	if row.ReusedFrom == "" {
		return row.Reason
	}
	return strings.TrimSuffix("reused from run "+row.ReusedFrom+"; "+row.Reason, "; ")
}

// elapsed adds up the time of all of a test's attempts.
func elapsed(row *traceability.Row) (seconds float64) {
	for _, attempt := range row.Attempts {
		seconds += attempt.Elapsed
	}
	return seconds
}
