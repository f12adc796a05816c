package traceability

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// countNamesakes is for suites that run under one test and share a method's name. go's output does not say
// which of them ran it, so unless each owed method can have a start of its own, none of them counts as passed.
func (pkg *folder) countNamesakes() {
	// By name, starts holds those that can belong to several methods, and namesakes the owed ones among these methods.
	starts := map[string][][]*Row{}
	namesakes := map[string]map[*Row]bool{}
	surelyRan := map[*Row]bool{}
	for _, rows := range pkg.methodStarts {
		if len(rows) == 1 {
			surelyRan[rows[0]] = true
			continue
		}
		name := rows[0].declared.RunsAs()[0]
		if starts[name] == nil {
			namesakes[name] = map[*Row]bool{}
		}
		starts[name] = append(starts[name], rows)
		for _, row := range rows {
			if row.declared.Owed() && pkg.absentRunner(row) == nil && row.declared.RunsAs()[0] == name {
				namesakes[name][row] = true
			}
		}
	}

	for name, rows := range namesakes {
		owners := make([]*Row, len(starts[name]))
		ran := 0
		for row := range rows {
			if surelyRan[row] || claimStart(row, starts[name], owners, map[int]bool{}) {
				ran++
			}
		}
		for row := range rows {
			if ran < len(rows) && row.Outcome == inventory.Passed {
				row.Outcome = inventory.NotRun
				row.Reason = fmt.Sprintf("%d suites have a %s and only %d ran one, and go does not say which", len(rows), name, ran)
			}
		}
	}
}

// claimStart makes the method the owner of a start that can be its own, and reports whether there is one.
// It takes a start from a method that can claim another.
func claimStart(method *Row, starts [][]*Row, owners []*Row, tried map[int]bool) bool {
	for i, rows := range starts {
		if tried[i] || !slices.Contains(rows, method) {
			continue
		}
		tried[i] = true
		if owners[i] == nil || claimStart(owners[i], starts, owners, tried) {
			owners[i] = method
			return true
		}
	}
	return false
}
