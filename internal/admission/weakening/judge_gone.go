package weakening

import "slices"

// judgeGone judges a check of the base that has no partner. later holds the checks that followed it.
func (m *matching) judgeGone(b *check, later, fresh []*check) verdict {
	v := verdict{what: "lost a check", lost: true, before: b.at}
	if b.helper != "" && m.after.callsOf(b.helper) < m.before.callsOf(b.helper) {
		v.before = b.via
	}
	helperWent := b.helper != "" && v.before == b.via

	switch went := m.lostRow(b); {
	case went != nil:
		v.what = "lost a " + string(went.kind)
		v.before = went.at
		mayLiveOn := m.movedRows[went] || b.kind != completes && m.mayBeFolded(b, fresh)
		v.lost = m.wasCase(went, b, later) && !mayLiveOn
	case b.kind == completes:
		if len(m.after.checks) > 0 {
			return verdict{}
		}
		v.what = "lost all its statements"
	case b.kind == succeeds && !m.errorDropped(b):
		if m.onlyPrepares(b, later) || m.stillCalled(b) {
			return verdict{}
		}
		v.lost = !m.mayBeFolded(b, fresh)
	case b.kind == present && m.presenceImplied(b):
		return verdict{}
	case helperWent && b.kind != delegates && m.wasSetUp(b.helper):
		v.lost = false
	default:
		v.lost = !m.mayBeFolded(b, fresh) && !m.dataChanged(b.row)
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

// wasCase reports whether a row was a case of the test, and neither an item of data nor a step of its set-up.
func (m *matching) wasCase(r *row, b *check, later []*check) bool {
	if r.isSubtest {
		return true
	}
	prepares := b.kind == succeeds && m.onlyPrepares(b, later)
	return !r.isData && !prepares
}

// dataChanged reports whether a row is an item of data that reads otherwise on the branch.
func (m *matching) dataChanged(r *row) bool {
	other := m.rowPartner[r]
	return other != nil && r.isData && other.text != r.text
}

// survives reports whether a check of a subtest lives on, as when the subtest is written out in its test.
func (m *matching) survives(r *row) bool {
	return r.kind == subtestRow && slices.ContainsFunc(m.before.checks, func(c *check) bool {
		livesOn := m.moved[c] || m.partner[c] != nil
		return c.row == r && c.kind != succeeds && livesOn
	})
}

// wasSetUp reports whether a helper was a part of the test's set-up: each of its calls was made for the results.
func (m *matching) wasSetUp(helper string) bool {
	return !namesCheck(helper) && m.before.callsTaking(helper, 0) == 0
}

// stillCalled reports whether the branch makes the call whose error was checked as often as the base did.
func (m *matching) stillCalled(b *check) bool {
	origin := b.errorOrigin()
	return origin != nil && m.after.callsOf(origin.name) >= m.before.callsOf(origin.name)
}

// errorDropped reports whether the call is still made, and still returns the error that was checked.
func (m *matching) errorDropped(b *check) bool {
	if !m.stillCalled(b) {
		return false
	}
	origin := b.errorOrigin()
	if m.after.callsTaking(origin.name, origin.results) >= m.before.callsTaking(origin.name, origin.results) {
		return origin.results > 1 || origin.foreign || m.after.returnsError(origin.name)
	}
	return m.after.callsTaking(origin.name, 0) > m.before.callsTaking(origin.name, 0) &&
		m.after.returnsError(origin.name)
}

// onlyPrepares reports whether a checked error comes from a call that only prepares for later checks, or tidies up.
func (m *matching) onlyPrepares(b *check, later []*check) bool {
	origin := b.errorOrigin()
	if origin == nil || tidying.MatchString(origin.name) || !m.after.returnsError(origin.name) {
		return true
	}
	if b.helper != "" && !namesCheck(b.helper) && b.row == nil {
		return true
	}

	return !namesCheck(origin.name) && slices.ContainsFunc(later, func(c *check) bool {
		again := c.kind == succeeds && c.errorOrigin() != nil && c.errorOrigin().name == origin.name
		sameCase := c.row == b.row || c.row == nil
		return c.canFail() && sameCase && !again
	})
}

// presenceImplied reports whether a presence check has become needless: the branch compares the value, or no longer obtains it.
func (m *matching) presenceImplied(b *check) bool {
	for _, v := range b.holds.subjects() {
		origin := v.origin()
		callWent := origin != nil && m.after.callsOf(origin.name) == 0
		if callWent && (origin.foreign || b.helper != "") {
			return true
		}
	}
	return slices.ContainsFunc(m.after.checks, func(a *check) bool {
		return a.canFail() && a.kind == compares && sharesSubject(a, b)
	})
}
