package weakening

import "cmp"

// standsIn reports whether the test is built wherever the other was, and so can take over its checks.
func (m *matching) standsIn(other *matching) bool {
	when := m.pair.After.BuiltWhen
	return m != other && (when == "" || when == other.pair.Before.BuiltWhen)
}

// findMoved finds the checks that moved to another test: those without a partner that match one which that test gained.
func findMoved(all []*matching) {
	var lost, gained []*check
	owner := map[*check]*matching{}
	for _, m := range all {
		for _, c := range where(m.before.checks, m.isUnpaired) {
			owner[c] = m
			lost = append(lost, c)
		}
		for _, c := range where(m.after.checks, m.isUnpaired) {
			owner[c] = m
			gained = append(gained, c)
		}
	}

	elsewhere := func(b, a *check) bool { return owner[a].standsIn(owner[b]) }
	partner := map[*check]*check{}
	pairOff(partner, lost, gained, (*check).key, elsewhere)
	pairOff(partner, lost, gained, func(c *check) string {
		return c.via.quote() + c.at.quote() + cmp.Or(c.row, new(row)).label
	}, func(b, a *check) bool { return elsewhere(b, a) && !owner[a].before.at.exists() })

	// A row may have moved in another form if a row of its label now checks the same function.
	similar := map[*check]*check{}
	pairOff(similar, lost, gained, func(c *check) string {
		for _, v := range c.holds.subjects() {
			if origin := v.origin(); origin != nil && inTable(c.row) {
				return c.row.label + origin.name
			}
		}
		return ""
	}, elsewhere)
	for _, c := range lost {
		owner[c].moved[c] = partner[c] != nil
		owner[c].movedRows[c.row] = owner[c].movedRows[c.row] || similar[c] != nil
	}
}

func (m *matching) isUnpaired(c *check) bool { return c.isWritten() && m.partner[c] == nil }
