package weakening

import (
	"cmp"
	"regexp"
	"slices"
)

// judge returns the changes of one test, each once.
func (m *matching) judge() (changes []Change) {
	fresh := where(m.after.Checks, func(a *check) bool { return a.Live() && (m.partner[a] == nil || m.partner[a].Key() != a.Key()) })
	fresh = fresh[:min(len(fresh), 500)]
	type told struct {
		what          string
		lost          bool
		before, after site
	}
	seen := map[told]bool{}
	near := m.after.At
	for i, b := range m.before.Checks {
		if !b.Live() || m.moved[b] {
			continue
		}
		var v verdict
		if a := m.partner[b]; a != nil {
			v = m.judgeChanged(b, a)
			near = a.Via
		} else {
			v = m.judgeGone(b, m.before.Checks[i+1:], fresh)
		}
		v.lost = v.lost && !b.Doubtful && !m.before.Partial && !m.after.Partial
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
			Pair: m.pair, Lost: v.lost, What: v.what, File: at.Path(), Line: at.Line(), Before: v.before.Quote(), After: v.after.Quote(),
		})
	}
	return changes
}

// placeOf returns where on the branch to point for code that went: its neighbour, or its helper.
func (m *matching) placeOf(went, near site) site {
	for _, r := range m.before.Rows {
		if other := m.rowPartner[r]; other != nil && r.At.Precedes(went) &&
			inTable(r) && slices.ContainsFunc(m.before.Rows, func(r *row) bool { return r.At == went }) {
			near = other.At
		}
	}
	return near
}

type verdict struct {
	what string
	lost bool
	// once is for a way past many checks, of which the first is quoted.
	once          bool
	before, after site
}

var switchedOff = regexp.MustCompile(`(?i)skip|disable|ignore|broken|todo|pending|flaky`)

func passedBy(b *check, g *guard, lost bool) verdict {
	what := "has a " + g.How + " that can pass by a check"
	switch g.How {
	case "":
		what = "has a condition that can pass by a check"
	case "recover":
		what = "has a recover that swallows a panic"
	}
	return verdict{what: what, lost: lost, once: true, before: b.Via, after: g.At}
}

func inTable(r *row) bool { return r != nil && r.Kind == TableRow }

func (m *matching) judgeChanged(b, a *check) verdict {
	v := verdict{before: b.At, after: a.At}
	rowChanged := inTable(b.Row) && inTable(a.Row) && b.Row.Text != a.Row.Text
	if rowChanged && b.At.Head() == a.At.Head() {
		v.before = b.Row.At
		v.after = a.Row.At
	} else if b.Via.Quote() != a.Via.Quote() {
		v.before = b.Via
		v.after = a.Via
	}
	if !a.Live() {
		return m.judgeDisabled(b, a, v, rowChanged)
	}
	if g, lost := newGuard(b, a); g != nil && (lost || b.Key() == a.Key()) {
		return passedBy(b, g, lost)
	}
	switch {
	case b.Key() == a.Key(), b.Kind == Completes, b.Kind == Succeeds && a.Kind == Succeeds:
	case b.Kind == Compares && a.Kind == Present && sharesSubject(b, a) && !rowChanged &&
		!slices.ContainsFunc(b.Holds.Args, (*value).IsZero):
		v.what = "trades a comparison for a presence check"
		v.lost = true
	case !sharesSubject(b, a) && m.repeats(a):
		v.what = "trades a check for a copy of its neighbour"
		v.lost = true
	case v.before.Quote() != v.after.Quote(), !slices.Equal(b.Constants(), a.Constants()):
		v.what = "expects something else"
	}
	return v
}

// repeats reports whether a check of a plain function stands right beside an old one with the same code.
func (m *matching) repeats(a *check) bool {
	if a.Row != nil || a.Helper != "" || !slices.ContainsFunc(a.Holds.Args, (*value).IsPure) {
		return false
	}
	return slices.ContainsFunc(m.after.Checks, func(c *check) bool {
		return c.At != a.At && c.Key() == a.Key() && m.partner[c] != nil && m.partner[c].Key() == c.Key() && a.At.Adjoins(c.At)
	})
}

// judgeDisabled judges a check that stands on the branch but cannot fail there.
func (m *matching) judgeDisabled(b, a *check, v verdict, rowChanged bool) verdict {
	g := a.Closed()
	switch {
	case a.Logs:
		v.what = "turns a check into a log line"
		v.lost = true
	case g == nil:
		calledOtherwise := a.Helper != "" && b.At.Head() == a.At.Head() && b.Key() != a.Key() && b.Via.Quote() != a.Via.Quote()
		v.what = "has a check that cannot fail"
		v.lost = !rowChanged && (!calledOtherwise || b.Kind == Compares)
	case g.How == "skip" || switchedOff.MatchString(g.At.Head()):
		return passedBy(b, g, true)
	case m.before.Conditions[g.At.Head()] && rowChanged:
		v.what = "expects something else"
	default:
		return passedBy(b, g, g.Sure || g.How == "" && !rowChanged && b.Key() == a.Key())
	}
	return v
}

// newGuard returns a guard that only the branch has, and whether there are more sure ones than before.
func newGuard(b, a *check) (found *guard, lost bool) {
	old := map[string]int{}
	gained := 0
	for _, g := range b.Guards {
		old[g.Holds.Text]++
	}
	kept := map[string]bool{}
	for i, g := range a.Guards {
		if kept[g.Holds.Text] = true; old[g.Holds.Text] > 0 {
			continue
		}
		if g.Sure {
			found = &a.Guards[i]
			gained = gained + 1
		} else if found == nil && g.How != "" && !slices.ContainsFunc(b.Guards, func(o guard) bool { return o.At.Head() == g.At.Head() }) {
			found = &a.Guards[i]
		}
	}
	reworded := false
	for _, g := range b.Guards {
		if !kept[g.Holds.Text] {
			gained--
			reworded = reworded || found != nil && g.At.Head() == found.At.Head()
		}
	}
	if reworded && gained <= 0 {
		return nil, false
	}
	return found, gained > 0
}

// judgeGone judges a check that has no partner.
func (m *matching) judgeGone(b *check, later, fresh []*check) verdict {
	v := verdict{what: "lost a check", lost: true, before: b.At}
	if b.Helper != "" && m.after.Calls(b.Helper) < m.before.Calls(b.Helper) {
		v.before = b.Via
	}
	var went *row
	for r := b.Row; r != nil; r = r.Outer {
		if m.rowPartner[r] == nil && !m.survives(r) {
			went = r
		}
	}
	switch {
	case went != nil:
		v.what = "lost a " + string(went.Kind)
		v.before = went.At
		v.lost = went.IsSubtest || !went.IsData && (b.Kind != Succeeds || !m.onlyPrepares(b, later))
		v.lost = v.lost && !m.movedRows[went] && (b.Kind == Completes || !m.mayBeFolded(b, fresh))
	case b.Kind == Completes:
		if v.what = "lost all its statements"; len(m.after.Checks) > 0 {
			return verdict{}
		}
	case b.Kind == Succeeds && !m.errorDropped(b):
		if m.onlyPrepares(b, later) || m.stillCalled(b) {
			return verdict{}
		}
		v.lost = !m.mayBeFolded(b, fresh)
	case b.Kind == Present && m.implied(b):
		return verdict{}
	case b.Helper != "" && v.before == b.Via && b.Kind != Delegates &&
		!NamesCheck(b.Helper) && m.takesResultsOf(b.Helper):
		v.lost = false
	default:
		v.lost = !m.mayBeFolded(b, fresh) &&
			(b.Row == nil || m.rowPartner[b.Row] == nil || !b.Row.IsData || m.rowPartner[b.Row].Text == b.Row.Text)
	}
	if !v.lost {
		v.what = "may have " + v.what
	}
	return v
}

// survives reports whether a comparison of a row lives on, as when a subtest is written out in its test.
func (m *matching) survives(r *row) bool {
	return r.Kind == Subtest && slices.ContainsFunc(m.before.Checks, func(c *check) bool {
		return c.Row == r && c.Kind != Succeeds && (m.moved[c] || m.partner[c] != nil)
	})
}

// takesResultsOf reports whether the test took results from a helper, which makes that one a part of its set-up.
func (m *matching) takesResultsOf(helper string) bool { return m.before.CallsTaking(helper, 0) == 0 }

func (m *matching) stillCalled(b *check) bool {
	origin := b.ErrorOrigin()
	return origin != nil && m.after.Calls(origin.Name) >= m.before.Calls(origin.Name)
}

// errorDropped reports whether the call is still made, and still returns the error that was checked.
func (m *matching) errorDropped(b *check) bool {
	if !m.stillCalled(b) {
		return false
	}
	origin := b.ErrorOrigin()
	if m.after.CallsTaking(origin.Name, origin.Results) >= m.before.CallsTaking(origin.Name, origin.Results) {
		return origin.Results > 1 || origin.Foreign || m.after.ReturnsError(origin.Name)
	}
	return m.after.CallsTaking(origin.Name, 0) > m.before.CallsTaking(origin.Name, 0) &&
		m.after.ReturnsError(origin.Name)
}

var tidying = regexp.MustCompile(`(?i)^(close|stop|shutdown|clean|remove|reset|flush|init|set|new|open|start)`)

// onlyPrepares reports whether an error is that of a call which only prepares for later checks, or tidies up.
func (m *matching) onlyPrepares(b *check, later []*check) bool {
	origin := b.ErrorOrigin()
	return origin == nil || b.Helper != "" && !NamesCheck(b.Helper) && b.Row == nil || tidying.MatchString(origin.Name) ||
		!m.after.ReturnsError(origin.Name) ||
		slices.ContainsFunc(later, func(c *check) bool {
			again := c.Kind == Succeeds && c.ErrorOrigin() != nil && c.ErrorOrigin().Name == origin.Name
			return c.Live() && !again && (c.Row == b.Row || c.Row == nil) && !NamesCheck(origin.Name)
		})
}

// implied reports whether the branch compares what the base only wanted to be there, or does without it.
func (m *matching) implied(b *check) bool {
	for _, v := range b.Holds.Subjects() {
		if origin := v.Origin(); origin != nil && m.after.Calls(origin.Name) == 0 &&
			(origin.Foreign || b.Helper != "") {
			return true
		}
	}
	return slices.ContainsFunc(m.after.Checks, func(a *check) bool {
		return a.Live() && a.Kind == Compares && sharesSubject(a, b)
	})
}
