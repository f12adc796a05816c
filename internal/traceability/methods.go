package traceability

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// assign gives each node of a start its row, and the methods that ran their outcomes. rows holds the test's declarations.
func (j *join) assign(pkg *folder, rows []*Row, root *node) {
	root.row, root.top = rows[0], root
	if len(rows) == 1 {
		j.checkSubtests(rows[0], root)
	}
	methods := pkg.methods[root.Name]
	findCandidates(root, where(methods, func(row *Row) bool { return !row.declared.IsCase() }))
	var skip *node
	for _, n := range root.subtree {
		if n != root {
			n.row = n.parent.row
			n.top = n.parent.top
			n.inSuites = slices.Clip(n.parent.inSuites)
		}
		if n.Case != nil {
			j.takeMethod(pkg, n, j.rowsOfCase(pkg, n, rows[0]))
		} else if n != root {
			// A method's own subtests are none of its suite's methods.
			j.takeMethod(pkg, n, where(n.candidates, func(row *Row) bool {
				return !slices.Contains(n.inSuites, suiteOf(row)) && !holdsSuite(n, row, methods)
			}))
		}
		if n.End == events.Skip && len(n.inSuites) == 0 && (skip == nil || len(skip.Children) == 0 && len(n.Children) > 0) {
			skip = n
		}
	}
	for _, row := range methods {
		row.skippedAbove = cmp.Or(row.skippedAbove, skip)
		if len(row.Attempts) == 0 && row.Outcome == inventory.NotRun && root.End != "" {
			row.Reason = root.Name + " ended without running it"
			if row.declared.IsCase() {
				row.Reason = root.Name + " ended with no whole report of " + row.declared.Framework + " that has it"
			}
		}
	}
}

// takeMethod counts a subtest as a start of each method that it can be.
func (j *join) takeMethod(pkg *folder, n *node, methods []*Row) {
	if len(methods) == 0 {
		return
	}
	n.row, n.top, pkg.methodStarts = methods[0], n, append(pkg.methodStarts, methods)
	for _, row := range methods {
		if len(row.Attempts) == 0 {
			row.Outcome = inventory.Passed
			row.Reason = ""
		}
		row.Outcome, n.inSuites = inventory.Worse(row.Outcome, n.outcome), append(n.inSuites, suiteOf(row))
		row.take(n)
		pkg.suiteRan[suiteOf(row)] = max(pkg.suiteRan[suiteOf(row)], perhaps)
	}
	if len(methods) == 1 {
		pkg.suiteRan[suiteOf(n.row)] = surely
		j.checkSubtests(n.row, n)
	}
}

// A certainty says whether a suite ran. A start that could be a method of several suites shows only that each perhaps did.
type certainty int

const (
	perhaps certainty = iota + 1
	surely
)

// holdsSuite reports whether a subtest only has a method's name: all the methods of that suite ran below it.
func holdsSuite(n *node, method *Row, methods []*Row) bool {
	below := map[*Row]bool{}
	for _, sub := range n.subtree[1:] {
		for _, row := range sub.candidates {
			below[row] = true
		}
	}
	notBelow := func(row *Row) bool { return suiteOf(row) == suiteOf(method) && !below[row] }
	return len(below) > 1 && below[method] && !slices.ContainsFunc(methods, notBelow)
}

func suiteOf(method *Row) string {
	suite, _, _ := strings.Cut(method.Name, ".")
	return suite
}

// settleMethods explains the methods that never started, where something does.
func (j *join) settleMethods() {
	for _, pkg := range j.folders {
		if !j.filtersSubtests {
			pkg.countNamesakes()
		}
	}
	for i := range j.rows {
		row := &j.rows[i]
		if !row.Kind.Inner() || row.Outcome != inventory.NotRun {
			continue
		}
		pkg := j.folder(row.declared.Dir())
		skip := row.skippedAbove
		switch absent := pkg.absentRunner(row); {
		case row.declared.IsCase() && len(row.Attempts) > 0:
			row.Reason = cmp.Or(row.Reason, "a failure before it kept it from running")
		case j.filtersSubtests && !row.declared.IsCase():
			row.Outcome = inventory.NotSelected
			row.Reason = "--run or --skip leaves it out"
		case j.filtersSubtests && j.mayLeaveOut(row):
			row.Outcome = inventory.NotSelected
			row.Reason = "--run, --skip or a filter of its framework leaves it out"
		// A skip beside a suite that surely ran does not explain what the suite left out.
		case skip != nil && (len(skip.Children) > 0 || len(row.Attempts) > 0 || pkg.suiteRan[suiteOf(row)] < surely):
			row.Outcome = inventory.Skipped
			row.Reason = strings.TrimSuffix(skip.Name+" skipped: "+skipReason(skip), ": ")
		case absent != nil && pkg.suiteRan[suiteOf(row)] < perhaps:
			row.Outcome = absent.LeftOut.Outcome
			row.Reason = absent.Name + " runs its suite, and " + absent.LeftOut.Reason
		}
	}
}

// absentRunner returns a runner of the method that is left out, or nil.
// Tests that share code can each seem to run the suites of all, so the method's suite may belong to that one alone.
func (pkg *folder) absentRunner(method *Row) *inventory.Test {
	for _, name := range method.declared.Runners {
		if pkg.leftOut[name] != nil && len(pkg.owed[name]) == 0 {
			return pkg.leftOut[name]
		}
	}
	return nil
}

// countNamesakes is for suites that run under one test and share a method's name. go's output does
// not say which of them ran it, so if there are fewer starts than owed methods, none of them counts as passed.
func (pkg *folder) countNamesakes() {
	// namesakes holds the owed methods of each name, and says of each whether a start could have been another's.
	starts := map[string]int{}
	namesakes := map[string]map[*Row]bool{}
	for _, rows := range pkg.methodStarts {
		name := rows[0].declared.RunsAs()[0]
		if starts[name] == 0 {
			namesakes[name] = map[*Row]bool{}
		}
		starts[name]++
		for _, row := range rows {
			if row.declared.Owed() && pkg.absentRunner(row) == nil && row.declared.RunsAs()[0] == name {
				namesakes[name][row] = namesakes[name][row] || len(rows) > 1
			}
		}
	}
	for name, rows := range namesakes {
		for row, ambiguous := range rows {
			if ambiguous && starts[name] < len(rows) && row.Outcome == inventory.Passed {
				row.Outcome = inventory.NotRun
				row.Reason = fmt.Sprintf("%d suites have a %s and only %d ran one, and go does not say which",
					len(rows), name, starts[name])
			}
		}
	}
}

var repeatMark = regexp.MustCompile(`(?:#\d\d+)+(/|$)`)

// unnumbered takes off the numbers that go gives to repeated names.
func unnumbered(name string) string {
	if !strings.Contains(name, "#") {
		return name
	}
	return repeatMark.ReplaceAllString(name, "$1")
}

func (n *node) ownName() string { return unnumbered(n.Name[len(n.parent.Name)+1:]) }

// findCandidates gives each subtest the methods that its own name can stand for. Nearly all
// runners end the name with the method's; only if no subtest is named so are looser forms tried.
func findCandidates(root *node, methods []*Row) {
	if len(methods) == 0 {
		return
	}
	byName := map[string][]*Row{}
	found := false
	for _, row := range methods {
		for _, name := range row.declared.RunsAs() {
			byName[name] = append(byName[name], row)
		}
	}
	for _, n := range root.subtree[1:] {
		name := n.ownName()
		n.candidates = byName[name[strings.LastIndexAny(name, "/.:")+1:]]
		found = found || len(n.candidates) > 0
	}
	if !found {
		findByWords(root, methods)
	}
}

// word parts a name at separators, digits and capitals.
var word = regexp.MustCompile(`\p{Lu}\p{Ll}+|\p{Ll}+|\pN+|\pL`)

// findByWords finds the longest name of a reflection runner's method among a
// subtest's words, in any letter case, as in get_user or memory-GetUser/v2.
func findByWords(root *node, methods []*Row) {
	folded := func(words []string) string { return strings.ToLower(strings.Join(words, "")) }
	byName := map[string][]*Row{}
	longest := 0
	for _, row := range methods {
		if names := row.declared.RunsAs(); row.declared.DropsPrefix {
			name := folded(word.FindAllString(names[len(names)-1], -1))
			byName[name] = append(byName[name], row)
			longest = max(longest, len(name))
		}
	}
	for _, n := range root.subtree[1:] {
		words := word.FindAllString(n.ownName(), -1)
		best := ""
		for first := range words {
			for name, i := "", first; i < len(words) && len(name) < longest; i++ {
				name += folded(words[i : i+1])
				if len(name) > len(best) && byName[name] != nil {
					best = name
					n.candidates = byName[name]
				}
			}
		}
	}
}
