package weakening

import (
	"go/token"
	"slices"
	"strings"
)

func kindOf(holds *value) checkKind {
	switch {
	case holds.op == token.EQL && holds.args[1].text == "nil" && holds.args[0].isError:
		return succeeds
	case holds.op == token.NEQ && holds.args[1].isZero(), holds.op == token.LSS && holds.args[0].text == "0":
		return present
	case holds.op == 0 && strings.HasSuffix(holds.text, "#1"): // The ok of a map, a cast or a call.
		return present
	}
	return compares
}

// record records a check, with the row and the helper that the walk is in.
func (w *walker) record(c *check, guards []guard) {
	if w.failed {
		return
	}
	c.row = w.row
	c.repeated = w.repeated > 0
	c.via = c.at
	c.guards = slices.DeleteFunc(slices.Clone(guards), func(g guard) bool { return g.holds.is(true) })
	for _, f := range w.frames[min(1, len(w.frames)):] {
		if f.name != "" {
			c.via = f.call
			c.helper = f.name
			break
		}
	}
	w.checks = append(w.checks, c)
	w.steps += len(guards)
	for _, v := range c.holds.subjects() {
		w.checked[v.text] = w.checked[v.text] || !c.logs
		for _, inner := range v.args {
			w.checked[inner.text] = w.checked[inner.text] || !c.logs
		}
	}
}

// assert records a check for each operand of a && b.
func (w *walker) assert(holds *value, at site) {
	for _, part := range holds.split(token.LAND) {
		w.record(&check{kind: kindOf(part), holds: part, at: at}, w.guards)
	}
}

// fail records a failure or a log line as a check. "if got != want { t.Fail() }" becomes the check that got == want.
func (w *walker) fail(at site, logs bool) {
	nearest := len(w.guards) - 1
	if logs && (nearest < 0 || !w.guards[nearest].isBranch()) {
		return
	}

	// Of "got != want && other", the comparison is the check and the rest guards it.
	for i := nearest; i >= 0 && w.guards[i].at == w.guards[nearest].at; i-- {
		if likenessToCheck(w.guards[i].holds) > likenessToCheck(w.guards[nearest].holds) {
			nearest = i
		}
	}

	holds := opaque("unreached")
	guards := w.guards
	if nearest >= 0 && (w.guards[nearest].isBranch() || w.guards[nearest].holds.known == nil) {
		if w.guards[nearest].isBranch() {
			at = w.guards[nearest].at
		}
		holds = not(w.guards[nearest].holds)
		guards = slices.Delete(slices.Clone(guards), nearest, nearest+1)
	}
	for _, part := range holds.split(token.LAND) {
		w.record(&check{kind: kindOf(part), holds: part, at: at, logs: logs}, guards)
	}

	conditional := len(w.guards) > 0 && w.guards[len(w.guards)-1].isBranch()
	if conditional && !logs {
		w.failed = true
	}
}

// printInExample records a print under a condition as a doubtful check. It fails the example, unless the output expects it.
func (w *walker) printInExample(at site) {
	before := len(w.checks)
	w.fail(at, true)
	for _, c := range w.checks[before:] {
		c.logs = false
		c.doubtful = true
	}
}

// likenessToCheck ranks the operands of a condition: the higher, the likelier that the operand is the check.
func likenessToCheck(holds *value) int {
	switch {
	case holds.fromEnvironment:
		return 0
	case holds.op == 0:
		return 1
	case kindOf(holds) == present:
		return 2
	}
	return 3
}

func (w *walker) enterRow(what rowKind, label, text string, at site) *row {
	w.row = &row{kind: what, label: label, text: text, at: at, outer: w.row}
	w.rows = append(w.rows, w.row)
	return w.row
}

func (w *walker) recordCall(c call) {
	if w.blocked() == nil {
		w.calls[callKey{c.name, anyResults}]++
		w.calls[callKey{c.name, c.results}]++
	}
}
