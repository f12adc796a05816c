package weakening

import (
	"slices"
	"strings"
)

// mayBeFolded reports whether a check without a partner may live on in a wider one.
func (m *matching) mayBeFolded(b *check, fresh []*check) bool {
	return slices.ContainsFunc(fresh, func(a *check) bool {
		if !m.mayReplace(b, a) {
			return false
		}
		was := m.partner[a]
		delegatesAnew := a.kind == delegates && m.before.callsOf(a.holds.name) == 0
		wasRepeated := b.repeated || was != nil && was.repeated
		becameLoop := a.repeated && !wasRepeated
		if delegatesAnew || becameLoop || m.covers(b, a) {
			return true
		}

		helperWent := b.helper != "" && m.after.callsOf(b.helper) == 0
		replacesHelper := helperWent && was != nil && was.via == b.via
		return replacesHelper || slices.ContainsFunc(a.holds.subjects(), m.comesFromNewHelper)
	})
}

func (m *matching) comesFromNewHelper(v *value) bool {
	origin := v.origin()
	return origin != nil && origin.helper && m.before.callsOf(origin.name) == 0
}

// covers reports whether a new or changed comparison covers what b looked at.
func (m *matching) covers(b, a *check) bool {
	was := m.partner[a]
	if a.kind != compares || strings.Contains(a.holds.name, "Contain") {
		return false
	}
	rewritten := was == nil || was.holds.op != a.holds.op
	if !sharesSubject(b, a) {
		return rewritten && m.sameCall(b, a)
	}
	return rewritten || !sharesSubject(a, was) || checksLength(was) && !checksLength(a)
}

func checksLength(c *check) bool {
	return slices.ContainsFunc(c.holds.subjects(), func(v *value) bool { return v.name == "len" })
}

// sameCall reports whether a looks at the whole result of a call that the test makes once, and b at that result or a part of it.
func (m *matching) sameCall(b, a *check) bool {
	return slices.ContainsFunc(a.holds.subjects(), func(whole *value) bool {
		once := m.before.callsOf(whole.name) == 1 && m.after.callsOf(whole.name) == 1
		return whole != a.holds && once && slices.ContainsFunc(b.holds.subjects(), func(v *value) bool {
			for v != nil && v.name != whole.name {
				v = v.whole
			}
			return v != nil
		})
	})
}
