package weakening

import (
	"cmp"
	"slices"
)

// findMovedChecks finds the checks that moved to another test: those without a partner that match one which that test gained.
func findMovedChecks(all []*matching) {
	var lost, gained []*check
	owner := map[*check]*matching{}
	partner := map[*check]*check{}
	for _, m := range all {
		for _, c := range m.before.checks {
			owner[c] = m
			if c.canFail() && m.partner[c] == nil && c.kind != completes {
				lost = append(lost, c)
			}
		}
		for _, c := range m.after.checks {
			owner[c] = m
			if c.canFail() && m.partner[c] == nil {
				gained = append(gained, c)
			}
		}
	}

	elsewhere := func(b, a *check) bool { return owner[a] != owner[b] }
	pairOff(partner, lost, gained, (*check).key, elsewhere)
	pairOff(partner, lost, gained, func(c *check) string {
		if c.helper != "" {
			return c.via.quote() + c.at.quote() + cmp.Or(c.row, new(row)).label
		}
		return c.at.quote() + cmp.Or(c.row, new(row)).label
	}, func(b, a *check) bool { return elsewhere(b, a) && !owner[a].before.at.exists() })
	for _, c := range lost {
		owner[c].moved[c] = partner[c] != nil
	}
}

// findMovedRows finds the rows that may have moved to another test, perhaps in another form:
// that test calls the same function, and gained a row with at least half of the same strings.
func findMovedRows(all []*matching) {
	var lost, gained []*row
	owner := map[*row]*matching{}
	words := map[*row][]string{}
	partner := map[*row]*row{}
	unpaired := func(m *matching, rows []*row) (found []*row) {
		for _, r := range rows {
			if inTable(r) && m.rowPartner[r] == nil {
				found = append(found, r)
				owner[r] = m
				words[r] = r.at.stringLiterals()
			}
		}
		return found
	}

	// tested holds, for each row that went, the functions whose results it checked.
	tested := map[*row][]string{}
	for _, m := range all {
		lost = append(lost, unpaired(m, m.before.rows)...)
		gained = append(gained, unpaired(m, m.after.rows)...)
		for _, c := range m.before.checks {
			for _, v := range c.holds.subjects() {
				if origin := v.origin(); origin != nil && owner[c.row] != nil {
					tested[c.row] = append(tested[c.row], origin.name)
				}
			}
		}
	}

	pairOff(partner, lost, gained, func(r *row) string { return string(r.kind) }, func(b, a *row) bool {
		missing := slices.DeleteFunc(slices.Clone(words[b]), func(word string) bool { return slices.Contains(words[a], word) })
		alike := len(words[b]) > 0 && 2*len(missing) <= len(words[b])
		return owner[a] != owner[b] && alike &&
			slices.ContainsFunc(tested[b], func(name string) bool { return owner[a].after.callsOf(name) > 0 })
	})
	for _, r := range lost {
		owner[r].movedRows[r] = partner[r] != nil
	}
}
