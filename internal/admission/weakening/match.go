package weakening

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
)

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
			partner[b], partner[queue[i]] = queue[i], b
			copy(queue[1:i+1], queue[:i])
			waiting[k] = queue[1:]
		}
	}
}

func where(checks []*check, keep func(*check) bool) []*check {
	return slices.DeleteFunc(slices.Clone(checks), func(c *check) bool { return !keep(c) })
}

func isDead(c *check) bool { return !c.Live() }

// rowOf names a check's row alike on both sides.
func (m *matching) rowOf(c *check) string {
	if other := m.rowPartner[c.Row]; other != nil {
		return min(c.Row.Path(), other.Path()) + max(c.Row.Path(), other.Path())
	}
	return c.Row.Path()
}

// matchSame pairs the rows, and the checks that say the same on both sides.
func (m *matching) matchSame() {
	for _, key := range []func(*row) string{
		func(r *row) string { return r.Path() + r.Text },
		func(r *row) string { return r.Text },
		(*row).Path,
		func(r *row) string { return r.Label },
		func(r *row) string { return string(r.Kind) + r.Outer.Path() },
		func(r *row) string { return string(r.Kind) },
	} {
		pairOff(m.rowPartner, m.before.Rows, m.after.Rows, key, nil)
	}
	before := where(m.before.Checks, (*check).Live)
	after := where(m.after.Checks, (*check).Live)
	withGuards := func(c *check) string {
		key := c.Key()
		for _, g := range c.Guards {
			key += g.Holds.Text
		}
		return key
	}
	inRow := func(c *check) string { return m.rowOf(c) + c.Key() }
	pairOff(m.partner, before, after, func(c *check) string { return m.rowOf(c) + withGuards(c) }, nil)
	pairOff(m.partner, before, after, inRow, nil)
	pairOff(m.partner, before, after, withGuards, m.mayReplace)
	pairOff(m.partner, before, after, (*check).Key, m.mayReplace)
	// What could not fail at the base explains its like on the branch.
	wasDead := where(m.before.Checks, isDead)
	dead := where(m.after.Checks, isDead)
	pairOff(m.partner, wasDead, dead, func(c *check) string { return m.rowOf(c) + c.At.Head() + c.Key() }, nil)
	pairOff(m.partner, wasDead, dead, func(c *check) string { return c.At.Head() }, func(b, a *check) bool { return b.Logs && a.Logs })
}

// mayReplace keeps a check that each remaining row gains from standing in for a row that went.
func (m *matching) mayReplace(b, a *check) bool {
	return b.Row == nil || b.Row.Kind == Subtest && b.Key() == a.Key() || m.rowPartner[b.Row] != nil || m.rowPartner[a.Row] == nil
}

// sharesSubject reports whether the second check looks at something that the first looks at, or at the whole of which that is a part.
func sharesSubject(b, a *check) bool {
	return slices.ContainsFunc(a.Holds.Subjects(), func(whole *value) bool {
		if whole.Name == "len" && whole.Whole != nil {
			whole = whole.Whole
		}
		return slices.ContainsFunc(b.Holds.Subjects(), func(v *value) bool { return v.Within(whole) })
	})
}

// matchChanged pairs the rest, from the likeliest to the least likely.
func (m *matching) matchChanged() {
	before := where(m.before.Checks, func(c *check) bool { return c.Live() && !m.moved[c] })
	after := where(m.after.Checks, (*check).Live)
	dead := where(m.after.Checks, isDead)
	inRow := func(c *check) string { return "/" + m.rowOf(c) }
	code := func(c *check) string { return m.rowOf(c) + c.Via.Head() + c.At.Head() }
	anywhere := func(*check) string { return "any" }
	alike := func(b, a *check) bool { return b.Kind == a.Kind && m.mayReplace(b, a) }
	// The checks of errors all read alike, and differ in the call.
	pairOff(m.partner, before, after, func(c *check) string {
		if c.Kind != Succeeds || c.ErrorOrigin() == nil {
			return ""
		}
		return inRow(c) + c.ErrorOrigin().Name
	}, alike)
	pairOff(m.partner, before, after, code, alike)
	pairOff(m.partner, before, after, inRow, func(b, a *check) bool { return alike(b, a) && sharesSubject(b, a) })
	pairOff(m.partner, before, dead, func(c *check) string { return m.rowOf(c) + c.Key() }, nil)
	pairOff(m.partner, before, dead, code, nil)
	pairOff(m.partner, before, after, inRow, sharesSubject)
	pairOff(m.partner, before, after, inRow, alike)
	pairOff(m.partner, before, after, anywhere, alike)
	pairOff(m.partner, before, after, anywhere, func(b, a *check) bool {
		return m.mayReplace(b, a) && a.Kind != Completes && (a.Kind != Succeeds || b.Kind != Compares)
	})
	pairOff(m.partner, before, dead, inRow, func(b, a *check) bool { return a.Holds.Is(true) && b.Kind != Succeeds && !a.Logs })
}

// takeOver looks for the checks that are left without a partner among those that other tests have gained.
func takeOver(all []*matching) {
	var lost, gained []*check
	owner := map[*check]*matching{}
	partner := map[*check]*check{}
	for _, m := range all {
		for _, c := range m.before.Checks {
			if owner[c] = m; c.Live() && m.partner[c] == nil && c.Kind != Completes {
				lost = append(lost, c)
			}
		}
		for _, c := range m.after.Checks {
			if owner[c] = m; c.Live() && m.partner[c] == nil {
				gained = append(gained, c)
			}
		}
	}
	elsewhere := func(b, a *check) bool { return owner[a] != owner[b] }
	pairOff(partner, lost, gained, (*check).Key, elsewhere)
	pairOff(partner, lost, gained, func(c *check) string {
		if c.Helper != "" {
			return c.Via.Quote() + c.At.Quote() + cmp.Or(c.Row, new(row)).Label
		}
		return c.At.Quote() + cmp.Or(c.Row, new(row)).Label
	}, func(b, a *check) bool { return elsewhere(b, a) && !owner[a].before.At.Exists() })
	for _, c := range lost {
		owner[c].moved[c] = partner[c] != nil
	}
}

// mayBeFolded reports whether a check without a partner may live on in a wider one.
func (m *matching) mayBeFolded(b *check, fresh []*check) bool {
	return slices.ContainsFunc(fresh, func(a *check) bool {
		if !m.mayReplace(b, a) {
			return false
		}
		was := m.partner[a]
		isNew := func(v *value) bool {
			origin := v.Origin()
			return origin != nil && origin.Helper && m.before.Calls(origin.Name) == 0
		}
		return m.wider(b, a) || a.Kind == Delegates && m.before.Calls(a.Holds.Name) == 0 ||
			a.Repeated && !b.Repeated && (was == nil || !was.Repeated) || slices.ContainsFunc(a.Holds.Subjects(), isNew) ||
			b.Helper != "" && was != nil && was.Via == b.Via && m.after.Calls(b.Helper) == 0
	})
}

// wider reports whether a new or changed comparison covers what b looked at.
func (m *matching) wider(b, a *check) bool {
	was := m.partner[a]
	switch {
	case a.Kind != Compares || strings.Contains(a.Holds.Name, "Contain"):
		return false
	case a.Holds.Op == token.LOR && was != nil && was.At == b.At:
		return mentions(a.Holds, b)
	case sharesSubject(b, a):
		return was == nil || !sharesSubject(a, was) || was.Holds.Op != a.Holds.Op || checksLength(was) && !checksLength(a)
	}
	return (was == nil || was.Holds.Op != a.Holds.Op) && m.sameCall(b, a)
}

func checksLength(c *check) bool {
	return slices.ContainsFunc(c.Holds.Subjects(), func(v *value) bool { return v.Name == "len" })
}

// mentions reports whether some operand of a condition looks at what the check looks at.
func mentions(holds *value, b *check) bool {
	if holds.Op == token.LAND || holds.Op == token.LOR {
		return slices.ContainsFunc(holds.Args, func(part *value) bool { return mentions(part, b) })
	}
	return sharesSubject(b, &check{Holds: holds})
}

// sameCall reports whether a looks at the whole result of a call that the test makes once, and b at that result or a part of it.
func (m *matching) sameCall(b, a *check) bool {
	return slices.ContainsFunc(a.Holds.Subjects(), func(whole *value) bool {
		once := m.before.Calls(whole.Name) == 1 && m.after.Calls(whole.Name) == 1
		return whole != a.Holds && once && slices.ContainsFunc(b.Holds.Subjects(), func(v *value) bool {
			for v != nil && v.Name != whole.Name {
				v = v.Whole
			}
			return v != nil
		})
	})
}

// takeOverRows looks for the rows that went among those that other tests have gained, which may be written in another form.
func takeOverRows(all []*matching) {
	var lost, gained []*row
	owner := map[*row]*matching{}
	words := map[*row][]string{}
	partner := map[*row]*row{}
	unpaired := func(m *matching, rows []*row) (found []*row) {
		for _, r := range rows {
			if inTable(r) && m.rowPartner[r] == nil {
				found = append(found, r)
				owner[r] = m
				words[r] = r.At.Strings()
			}
		}
		return found
	}
	tested := map[*row][]string{}
	for _, m := range all {
		lost, gained = append(lost, unpaired(m, m.before.Rows)...), append(gained, unpaired(m, m.after.Rows)...)
		for _, c := range m.before.Checks {
			for _, v := range c.Holds.Subjects() {
				if origin := v.Origin(); origin != nil && owner[c.Row] != nil {
					tested[c.Row] = append(tested[c.Row], origin.Name)
				}
			}
		}
	}
	pairOff(partner, lost, gained, func(r *row) string { return string(r.Kind) }, func(b, a *row) bool {
		missing := slices.DeleteFunc(slices.Clone(words[b]), func(word string) bool { return slices.Contains(words[a], word) })
		return owner[a] != owner[b] && len(words[b]) > 0 && 2*len(missing) <= len(words[b]) &&
			slices.ContainsFunc(tested[b], func(name string) bool { return owner[a].after.Calls(name) > 0 })
	})
	for _, r := range lost {
		owner[r].movedRows[r] = partner[r] != nil
	}
}
