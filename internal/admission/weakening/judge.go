package weakening

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// judge returns the changes of one test, each once.
func (m *matching) judge() (changes []Change) {
	// fresh holds the checks that are new or changed. A check that went may have been folded into one of them.
	fresh := where(m.after.checks, func(a *check) bool { return a.canFail() && (m.partner[a] == nil || m.partner[a].key() != a.key()) })
	fresh = fresh[:min(len(fresh), 500)]

	seen := map[verdict]int{}
	unreached := where(m.after.checks, m.isInDeadLoop)
	// Code that went is placed at the check before it, and a row at the row before it.
	near := m.after.at
	var nearRow site
	for _, b := range m.before.checks {
		if !b.canFail() || m.moved[b] {
			continue
		}
		var v verdict
		if a := m.partnerOf(b, unreached); a != nil {
			v = m.judgeChanged(b, a)
			near = a.via
			nearRow = cmp.Or(a.row, new(row)).at
		} else {
			v = m.judgeGone(b, fresh)
		}
		if b.doubtful || m.before.partial || m.after.partial {
			v.lost = false
		}

		if v.what == "" {
			continue
		}
		if i, again := seen[v]; again {
			for !strings.HasPrefix(b.row.subtest(), changes[i].Subtest) {
				changes[i].Subtest, _ = path.Split(strings.TrimSuffix(changes[i].Subtest, "/"))
			}
			continue
		}
		seen[v] = len(changes)
		at := cmp.Or(v.after, near)
		if inTable(b.row) && v.before == b.row.at {
			at = cmp.Or(v.after, nearRow, near)
		}
		const most = 1 << 14
		changes = append(changes, Change{
			Pair: m.pair, Lost: v.lost, What: v.what, File: at.path(), Line: at.line(), AtLine: !v.before.exists(),
			Before: v.before.code(most), After: v.after.code(most), Subtest: b.row.subtest(), From: []string{cmp.Or(v.before, b.at).path()},
		})
	}
	return changes
}

// isInDeadLoop reports whether a check of the branch stands in a loop that is no longer reached. Such a loop has no rows.
func (m *matching) isInDeadLoop(a *check) bool {
	wasDead := m.partner[a] != nil && !m.partner[a].canFail()
	return a.repeated && firstClosed(a.guards) != nil && !wasDead
}

// partnerOf returns b's partner, or else the unreached check that has b's code and belongs to no other row, or nil.
func (m *matching) partnerOf(b *check, unreached []*check) *check {
	for _, a := range unreached[:min(len(unreached), 500)] {
		if m.partner[b] == nil && a.at.head() == b.at.head() && strings.HasPrefix(b.row.subtest(), m.rowPartner[a.row].subtest()) {
			return a
		}
	}
	return m.partner[b]
}

// judgeMain reports a TestMain that no longer leaves m.Run to other code, such as a check for leaked goroutines.
func (m *matching) judgeMain() []Change {
	was, _ := m.before.reader.readTest(Ref{File: m.pair.Before.File, Name: "TestMain"}) // Both files have been read.
	is, _ := m.after.reader.readTest(Ref{File: m.pair.After.File, Name: "TestMain"})
	if len(is.handsOver) >= len(was.handsOver) || path.Dir(m.pair.Before.File) != path.Dir(m.pair.After.File) {
		return nil
	}
	call := was.handsOver[0]
	change := Change{Pair: m.pair, Lost: true, What: "lost a check of TestMain", File: call.path(), Before: call.quote()}
	change.From = []string{call.path()}
	if is.at.exists() {
		change.File = is.at.path()
		change.Line = is.at.line()
	}
	if len(where(is.checks, (*check).isWritten)) > len(where(was.checks, (*check).isWritten)) {
		change.Lost = false
		change.What = "may have " + change.What
	}
	return []Change{change}
}

// A verdict says what became of one check of the base.
type verdict struct {
	// what is empty if there is nothing to report.
	what string
	lost bool
	// before is zero for a new guard, which is then reported once for all the checks that it bypasses.
	before, after site
}

// bypasses says in words what each kind of new guard does.
var bypasses = map[string]string{
	"skip": "now skips", "return": "now returns before a check", "continue": "now goes to the next round before a check",
	"break": "now breaks off before a check", "recover": "now swallows panics", "": "now has a condition around a check",
}

// bypassed is the verdict on a check that a new guard can bypass.
func bypassed(g *guard, lost bool) verdict {
	return verdict{what: bypasses[g.how], lost: lost, after: g.at}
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
		return bypassed(g, lost)
	}

	switch {
	case b.key() == a.key(), b.kind == completes, b.kind == succeeds && a.kind == succeeds:
	case !rowChanged && onlyWantsPresence(b, a):
		v.what = "now only checks that a value is set"
		v.lost = true
	case !sharesSubject(b, a) && m.copiesNeighbour(a):
		v.what = "replaced a check with a copy of its neighbour"
		v.lost = true
	case v.before.quote() != v.after.quote(), !slices.Equal(b.constants(), a.constants()):
		v.what = "now expects something else"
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
	g := firstClosed(a.guards)
	switch {
	case a.logs:
		v.what = "now only logs where it used to fail"
		v.lost = true
	case g == nil:
		sameHelperCode := a.helper != "" && b.at.head() == a.at.head()
		calledOtherwise := sameHelperCode && b.key() != a.key() && b.via.quote() != a.via.quote()
		v.what = "now has a check that cannot fail"
		v.lost = !rowChanged && (!calledOtherwise || b.kind == compares)
	case g.how == "skip" || g.sure:
		return bypassed(g, true)
	case rowChanged:
		v.what = "now expects something else"
	default:
		onlyWrapped := g.isBranch() && (b.key() == a.key() || a.repeated)
		return bypassed(g, onlyWrapped)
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
