package weakening

import "slices"

// judgeGone judges a check of the base that has no partner.
func (m *matching) judgeGone(b *check, fresh []*check) verdict {
	v := verdict{what: "lost a check", lost: true, before: b.at}
	if b.helper != "" && m.after.callsOf(b.helper) < m.before.callsOf(b.helper) {
		v.before = b.via
	}
	// A helper was a part of the set-up if each of its calls was made for the results.
	setUpWent := b.helper != "" && v.before == b.via && m.before.callsTaking(b.helper, 0) == 0

	switch went := m.lostRow(b); {
	case went != nil:
		v.what = "lost a " + string(went.kind)
		v.before = went.at
		mayLiveOn := m.movedRows[went] || b.kind != completes && m.mayBeFolded(b, fresh)
		wasCase := went.isSubtest || !went.isData && (b.kind != succeeds || m.testsOwnCode(b))
		v.lost = wasCase && !mayLiveOn
	case b.kind == completes:
		if len(m.after.checks) > 0 {
			return verdict{}
		}
		v.what = "lost all its statements"
	case b.kind == succeeds && !m.errorDropped(b):
		origin := b.errorOrigin()
		if origin == nil || origin.outside || m.after.callsOf(origin.name) >= m.before.callsOf(origin.name) {
			return verdict{}
		}
		// A call that is made for its other results may only have prepared the checks that remain.
		prepared := origin.yields && m.before.checks[len(m.before.checks)-1] != b
		v.lost = m.testsOwnCode(b) && !prepared && !setUpWent && !m.mayBeFolded(b, fresh)
	case b.kind == present && m.presenceImplied(b):
		return verdict{}
	case setUpWent && b.kind != delegates:
		v.lost = false
	default:
		v.lost = !b.doubtful && !m.mayBeFolded(b, fresh)
	}

	if !v.lost {
		v.what = "may have " + v.what
	}
	return v
}

// lostRow returns the outermost row around a check that the branch no longer has, or nil.
func (m *matching) lostRow(b *check) (went *row) {
	for r := b.row; r != nil; r = r.outer {
		if m.rowPartner[r] == nil && !m.survives(r) {
			went = r
		}
	}
	return went
}

// survives reports whether a check of a subtest lives on, as when the subtest is written out in its test.
func (m *matching) survives(r *row) bool {
	return r.kind == subtestRow && slices.ContainsFunc(m.before.checks, func(c *check) bool {
		livesOn := m.moved[c] || m.partner[c] != nil
		return c.row == r && c.kind != succeeds && livesOn
	})
}

// errorDropped reports whether the call is still made, and still returns the error that was checked.
func (m *matching) errorDropped(b *check) bool {
	origin := b.errorOrigin()
	if origin == nil || m.after.callsOf(origin.name) < m.before.callsOf(origin.name) {
		return false
	}
	takesAsMany := m.after.callsTaking(origin.name, origin.results) >= m.before.callsTaking(origin.name, origin.results)
	return m.after.returnsError(origin.name) || takesAsMany && (origin.results > 1 || origin.outside)
}

// testsOwnCode reports whether a checked error comes from a function of the package under test, which the branch still has.
func (m *matching) testsOwnCode(b *check) bool {
	origin := b.errorOrigin()
	return origin != nil && !origin.outside && !origin.helper && m.after.returnsError(origin.name)
}

// presenceImplied reports whether a presence check has become needless: the branch compares the value, or no longer obtains it.
func (m *matching) presenceImplied(b *check) bool {
	for _, v := range b.holds.subjects() {
		origin := v.origin()
		callWent := origin != nil && m.after.callsOf(origin.name) == 0
		if callWent && (origin.outside || b.helper != "") {
			return true
		}
	}
	return slices.ContainsFunc(m.after.checks, func(a *check) bool {
		return a.canFail() && a.kind == compares && sharesSubject(a, b)
	})
}
