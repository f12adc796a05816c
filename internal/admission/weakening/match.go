package weakening

import "slices"

// A matching pairs the checks and rows of a test at the base with those on the branch.
type matching struct {
	pair          Pair
	before, after *test
	// partner and rowPartner hold both directions.
	partner    map[*check]*check
	rowPartner map[*row]*row
	// moved holds the checks that another test has taken over.
	moved map[*check]bool
	// movedRows holds the rows that look like one which another test has gained.
	movedRows map[*row]bool
}

// pairOff pairs, in order, the items that have no partner yet and the same key. An empty key pairs with nothing.
func pairOff[T comparable](partner map[T]T, before, after []T, key func(T) string, fits func(b, a T) bool) {
	waiting := map[string][]T{}
	for _, a := range after {
		if _, taken := partner[a]; !taken {
			waiting[key(a)] = append(waiting[key(a)], a)
		}
	}
	delete(waiting, "")
	for _, b := range before {
		if _, taken := partner[b]; taken {
			continue
		}
		k := key(b)
		queue := waiting[k]
		// The search is bounded, so that the time stays linear.
		if i := slices.IndexFunc(queue[:min(len(queue), 200)], func(a T) bool { return fits == nil || fits(b, a) }); i >= 0 {
			partner[b] = queue[i]
			partner[queue[i]] = b
			copy(queue[1:i+1], queue[:i])
			waiting[k] = queue[1:]
		}
	}
}

func where(checks []*check, keep func(*check) bool) []*check {
	return slices.DeleteFunc(slices.Clone(checks), func(c *check) bool { return !keep(c) })
}

func cannotFail(c *check) bool { return !c.canFail() }

// rowOf returns a name for a check's row, which is the same for the row's partner.
func (m *matching) rowOf(c *check) string {
	if other := m.rowPartner[c.row]; other != nil {
		return min(c.row.path(), other.path()) + max(c.row.path(), other.path())
	}
	return c.row.path()
}

// matchSame pairs the rows, and the checks that say the same on both sides.
func (m *matching) matchSame() {
	for _, key := range []func(*row) string{
		func(r *row) string { return r.path() + r.text },
		func(r *row) string { return r.text },
		(*row).path,
		func(r *row) string { return r.label },
		func(r *row) string { return string(r.kind) + r.outer.path() },
		func(r *row) string { return string(r.kind) },
	} {
		pairOff(m.rowPartner, m.before.rows, m.after.rows, key, nil)
	}

	before := where(m.before.checks, (*check).canFail)
	after := where(m.after.checks, (*check).canFail)
	withGuards := func(c *check) string {
		key := c.key()
		for _, g := range c.guards {
			key += g.holds.text
		}
		return key
	}
	inRow := func(c *check) string { return m.rowOf(c) + c.key() }
	pairOff(m.partner, before, after, func(c *check) string { return m.rowOf(c) + withGuards(c) }, nil)
	pairOff(m.partner, before, after, inRow, nil)
	pairOff(m.partner, before, after, withGuards, m.mayReplace)
	pairOff(m.partner, before, after, (*check).key, m.mayReplace)

	// A check that already could not fail at the base is paired too, so that it is not taken for one that the branch disabled.
	wasDead := where(m.before.checks, cannotFail)
	dead := where(m.after.checks, cannotFail)
	pairOff(m.partner, wasDead, dead, func(c *check) string { return m.rowOf(c) + c.at.head() + c.key() }, nil)
	pairOff(m.partner, wasDead, dead, func(c *check) string { return c.at.head() }, func(b, a *check) bool { return b.logs && a.logs })
}

// mayReplace reports whether a may be b's partner. If b's row went, it may not be a check of a row that stayed:
// a check that every remaining row gained would otherwise hide the lost row.
func (m *matching) mayReplace(b, a *check) bool {
	rowWent := b.row != nil && m.rowPartner[b.row] == nil
	if !rowWent || m.rowPartner[a.row] == nil {
		return true
	}
	return b.row.kind == subtestRow && b.key() == a.key()
}

// sharesSubject reports whether the second check looks at something that the first looks at, or at the whole of which that is a part.
func sharesSubject(b, a *check) bool {
	return slices.ContainsFunc(a.holds.subjects(), func(whole *value) bool {
		if whole.name == "len" && whole.whole != nil {
			whole = whole.whole
		}
		return slices.ContainsFunc(b.holds.subjects(), func(v *value) bool { return v.within(whole) })
	})
}

// matchChanged pairs the rest, from the likeliest to the least likely.
func (m *matching) matchChanged() {
	before := where(m.before.checks, func(c *check) bool { return c.canFail() && !m.moved[c] })
	after := where(m.after.checks, (*check).canFail)
	dead := where(m.after.checks, cannotFail)
	const deep = 4
	mayReplace := func(b, a *check) bool {
		return m.mayReplace(b, a) && (b.holds.isUnrelated(deep) || !a.holds.isUnrelated(deep))
	}
	inRow := func(c *check) string { return "/" + m.rowOf(c) }
	code := func(c *check) string { return m.rowOf(c) + c.via.head() + c.at.head() }
	anywhere := func(*check) string { return "any" }
	alike := func(b, a *check) bool { return b.kind == a.kind && mayReplace(b, a) }

	// All checks of errors read alike, so they are paired by the call that returns the error.
	pairOff(m.partner, before, after, func(c *check) string {
		if c.kind != succeeds || c.errorOrigin() == nil {
			return ""
		}
		return inRow(c) + c.errorOrigin().name
	}, alike)
	pairOff(m.partner, before, after, code, alike)
	pairOff(m.partner, before, after, inRow, func(b, a *check) bool { return alike(b, a) && sharesSubject(b, a) })
	pairOff(m.partner, before, dead, func(c *check) string { return m.rowOf(c) + c.key() }, nil)
	pairOff(m.partner, before, dead, code, nil)
	pairOff(m.partner, before, after, inRow, sharesSubject)
	pairOff(m.partner, before, after, inRow, alike)
	pairOff(m.partner, before, after, anywhere, alike)
	pairOff(m.partner, before, after, anywhere, func(b, a *check) bool {
		comparisonForError := b.kind == compares && a.kind == succeeds
		return mayReplace(b, a) && a.kind != completes && !comparisonForError
	})
	pairOff(m.partner, before, dead, inRow, func(b, a *check) bool { return a.holds.is(true) && b.kind != succeeds && !a.logs })
}
