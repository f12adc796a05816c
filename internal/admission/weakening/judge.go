package weakening

import (
	"cmp"
	"slices"
)

// judge returns the changes of one test, each once.
func (m *matching) judge() (changes []Change) {
	// fresh holds the checks that are new or changed. A check that went may have been folded into one of them.
	fresh := where(m.after.checks, func(a *check) bool { return a.canFail() && (m.partner[a] == nil || m.partner[a].key() != a.key()) })
	fresh = fresh[:min(len(fresh), 500)]

	type told struct {
		what          string
		lost          bool
		before, after site
	}
	seen := map[told]bool{}
	near := m.after.at
	for i, b := range m.before.checks {
		if !b.canFail() || m.moved[b] {
			continue
		}
		var v verdict
		if a := m.partner[b]; a != nil {
			v = m.judgeChanged(b, a)
			near = a.via
		} else {
			v = m.judgeGone(b, m.before.checks[i+1:], fresh)
		}
		if b.doubtful || m.before.partial || m.after.partial {
			v.lost = false
		}

		key := told{v.what, v.lost, v.before, v.after}
		if v.once {
			key.before = site{}
		}
		if v.what == "" || seen[key] {
			continue
		}
		seen[key] = true
		at := cmp.Or(v.after, m.placeOf(v.before, near))
		changes = append(changes, Change{
			Pair: m.pair, Lost: v.lost, What: v.what, File: at.path(), Line: at.line(), Before: v.before.quote(), After: v.after.quote(),
		})
	}
	return changes
}

// placeOf returns where on the branch to point for code that went: for a row, at the row before it, and otherwise at near.
func (m *matching) placeOf(went, near site) site {
	if !slices.ContainsFunc(m.before.rows, func(r *row) bool { return r.at == went }) {
		return near
	}
	for _, r := range m.before.rows {
		if other := m.rowPartner[r]; other != nil && inTable(r) && r.at.precedes(went) {
			near = other.at
		}
	}
	return near
}

// A verdict says what became of one check of the base.
type verdict struct {
	// what is empty if there is nothing to report.
	what string
	lost bool
	// once marks a guard that bypasses many checks. It is reported for the first of them only.
	once          bool
	before, after site
}

// bypassed is the verdict on a check that a new guard can bypass.
func bypassed(b *check, g *guard, lost bool) verdict {
	what := "has a " + g.how + " that can pass by a check"
	switch g.how {
	case "":
		what = "has a condition that can pass by a check"
	case "recover":
		what = "has a recover that swallows a panic"
	}
	return verdict{what: what, lost: lost, once: true, before: b.via, after: g.at}
}

func inTable(r *row) bool { return r != nil && r.kind == tableRow }

// judgeChanged judges a check b of the base that has the partner a on the branch.
func (m *matching) judgeChanged(b, a *check) verdict {
	v := verdict{before: b.at, after: a.at}
	rowChanged := inTable(b.row) && inTable(a.row) && b.row.text != a.row.text
	if rowChanged && b.at.head() == a.at.head() {
		v.before = b.row.at
		v.after = a.row.at
	} else if b.via.quote() != a.via.quote() {
		v.before = b.via
		v.after = a.via
	}
	if !a.canFail() {
		return m.judgeDisabled(b, a, v, rowChanged)
	}
	if g, lost := newGuard(b, a); g != nil && (lost || b.key() == a.key()) {
		return bypassed(b, g, lost)
	}

	switch {
	case b.key() == a.key(), b.kind == completes, b.kind == succeeds && a.kind == succeeds:
	case !rowChanged && onlyWantsPresence(b, a):
		v.what = "trades a comparison for a presence check"
		v.lost = true
	case !sharesSubject(b, a) && m.copiesNeighbour(a):
		v.what = "trades a check for a copy of its neighbour"
		v.lost = true
	case v.before.quote() != v.after.quote(), !slices.Equal(b.constants(), a.constants()):
		v.what = "expects something else"
	}
	return v
}

// onlyWantsPresence reports whether b compared a value with another, and a only wants it not to be zero.
func onlyWantsPresence(b, a *check) bool {
	comparedValues := b.kind == compares && !slices.ContainsFunc(b.holds.args, (*value).isZero)
	return comparedValues && a.kind == present && sharesSubject(b, a)
}

// copiesNeighbour reports whether a check of a plain function stands right beside an unchanged check that says the same.
func (m *matching) copiesNeighbour(a *check) bool {
	if a.row != nil || a.helper != "" || !slices.ContainsFunc(a.holds.args, (*value).isPure) {
		return false
	}
	return slices.ContainsFunc(m.after.checks, func(c *check) bool {
		isCopy := c.at != a.at && c.key() == a.key()
		unchanged := m.partner[c] != nil && m.partner[c].key() == c.key()
		return isCopy && unchanged && a.at.adjoins(c.at)
	})
}

// judgeDisabled judges a check that stands on the branch but cannot fail there.
func (m *matching) judgeDisabled(b, a *check, v verdict, rowChanged bool) verdict {
	g := a.closedGuard()
	switch {
	case a.logs:
		v.what = "turns a check into a log line"
		v.lost = true
	case g == nil:
		sameHelperCode := a.helper != "" && b.at.head() == a.at.head()
		calledOtherwise := sameHelperCode && b.key() != a.key() && b.via.quote() != a.via.quote()
		v.what = "has a check that cannot fail"
		v.lost = !rowChanged && (!calledOtherwise || b.kind == compares)
	case g.how == "skip" || switchedOff.MatchString(g.at.head()):
		return bypassed(b, g, true)
	case m.before.conditions[g.at.head()] && rowChanged:
		v.what = "expects something else"
	default:
		onlyWrapped := g.isBranch() && !rowChanged && b.key() == a.key()
		return bypassed(b, g, g.sure || onlyWrapped)
	}
	return v
}

// newGuard returns a guard that only the branch has. lost says that the branch gained more sure guards than it dropped guards.
func newGuard(b, a *check) (found *guard, lost bool) {
	old := map[string]int{}
	gained := 0
	for _, g := range b.guards {
		old[g.holds.text]++
	}
	kept := map[string]bool{}
	for i, g := range a.guards {
		kept[g.holds.text] = true
		if old[g.holds.text] > 0 {
			continue
		}
		if g.sure {
			found = &a.guards[i]
			gained++
		} else if found == nil && !g.isBranch() && !slices.ContainsFunc(b.guards, func(o guard) bool { return o.at.head() == g.at.head() }) {
			found = &a.guards[i]
		}
	}

	reworded := false
	for _, g := range b.guards {
		if !kept[g.holds.text] {
			gained--
			reworded = reworded || found != nil && g.at.head() == found.at.head()
		}
	}
	if reworded && gained <= 0 {
		return nil, false
	}
	return found, gained > 0
}
