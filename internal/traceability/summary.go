package traceability

import "github.com/canonrun/canonrun/internal/inventory"

// Summary is inventory-summary.json.
type Summary struct {
	Schema   string                   `json:"schema"`
	Complete bool                     `json:"complete"`
	Total    Tally                    `json:"total"`
	ByRole   map[string]Tally         `json:"by_role"`
	ByKind   map[inventory.Kind]Tally `json:"by_kind"`
}

// A Tally sets what is declared beside what ran to an end. A skipped test executed nothing.
type Tally struct {
	Declared int `json:"declared"`
	Executed int `json:"executed"`
	Passed   int `json:"passed"`
}

func (t Tally) with(row *Row) Tally {
	t.Declared++
	switch row.Outcome {
	case inventory.Passed:
		t.Passed++
		t.Executed++
	case inventory.Failed, inventory.Flaky:
		t.Executed++
	}
	return t
}

func summarize(rows []Row, complete bool) Summary {
	s := Summary{Schema: SummarySchema, Complete: complete, ByRole: map[string]Tally{}, ByKind: map[inventory.Kind]Tally{}}
	for i := range rows {
		row := &rows[i]
		s.Total = s.Total.with(row)
		s.ByRole[row.Role] = s.ByRole[row.Role].with(row)
		s.ByKind[row.Kind] = s.ByKind[row.Kind].with(row)
	}
	return s
}

func countOutcomes(rows []Row) Counts {
	counts := Counts{}
	for _, outcome := range inventory.Outcomes() {
		counts[outcome] = 0
	}
	for i := range rows {
		counts[rows[i].Outcome]++
	}
	return counts
}
