package events

import (
	"strings"
	"unicode"

	"github.com/canonrun/canonrun/internal/inventory"
)

// The actions that canonrun adds to an execution's events once its binary has ended. Their Test is empty.
const (
	// CaseEnded has a Case.
	CaseEnded Action = "canonrun-case"
	// CasesLost has a Case that only names its runner, and in Output what is wrong with the framework's report.
	CasesLost Action = "canonrun-cases-lost"
)

// A SuiteEnd says what became of one suite, of a framework whose tests can start several.
type SuiteEnd string

// The ends of a suite.
const (
	SuiteWhole SuiteEnd = "whole"
	// SuiteEmpty selected no case, and SuiteCut never ended.
	SuiteEmpty SuiteEnd = "empty"
	SuiteCut   SuiteEnd = "cut"
	// SuiteUnreported may have run, but its report cannot be had.
	SuiteUnreported SuiteEnd = "unreported"
)

// A Case is one outcome that a framework reported from inside a test, or from TestMain.
type Case struct {
	// Name is that of its declaration, if it has one.
	Name string `json:",omitempty"`
	// Kind is empty for a spec or a method, which File tells apart.
	Kind inventory.Kind `json:",omitempty"`
	// Subtest is the name under which the framework may have given it to t.Run.
	Subtest string `json:",omitempty"`
	// Suite is set, with the runner alone, in an entry that stands for the end of a suite and not for a case.
	Suite SuiteEnd `json:",omitempty"`
	// End is Pass, Fail or Skip, or empty if something kept the case from running.
	End Action `json:",omitempty"`
	// Runner is the test that ran it, and Start counts the earlier starts of that. A reader that cannot tell leaves them out.
	Runner string `json:",omitempty"`
	Start  int    `json:",omitempty"`
	// File and Line place a case that is not declared. A reader gives the path as compiled or opened; sealed, it is relative to the root.
	File    string  `json:",omitempty"`
	Line    int     `json:",omitempty"`
	Elapsed float64 `json:",omitempty"`
	// Retries counts the attempts that failed before the framework itself tried again and the case passed.
	Retries int `json:",omitempty"`
	// Aborted says that it failed by a panic or a timeout, or that its suite failed outside its cases too.
	Aborted bool `json:",omitempty"`
	// LeftOut says that it skipped because of a filter in the code.
	LeftOut bool `json:",omitempty"`
	// Output explains a failure, even one before a retry, or is the reason for a skip. Sealed, it is the event's own Output.
	Output string `json:"-"`
}

// CaseName is the one level that stands for a case in a subtest's name.
func CaseName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, name)
}

// addCase hangs a case under its runner, as if it were a subtest.
func (l *Log) addCase(e Event) {
	if l.started == nil {
		l.started = map[string][]*Test{}
		for _, root := range l.Tests {
			root.Walk(func(t *Test) { l.started[t.Name] = append(l.started[t.Name], t) })
		}
	}
	if e.Case.Runner == inventory.MainName && l.Main == nil {
		l.Main = &Test{Name: inventory.MainName}
		l.started[inventory.MainName] = []*Test{l.Main}
	}
	starts := l.started[e.Case.Runner]
	if e.Case.Start < 0 || e.Case.Start >= len(starts) {
		return
	}
	runner := starts[e.Case.Start]
	if e.Action == CasesLost {
		runner.CasesLost = e.Output
		return
	}
	if e.Case.Suite != "" {
		runner.Suites = append(runner.Suites, e.Case.Suite)
		return
	}
	t := &Test{Name: runner.Name + "/" + CaseName(e.Case.Name), Parent: runner, End: e.Case.End, Elapsed: e.Case.Elapsed, Case: e.Case}
	runner.Children = append(runner.Children, t)
	if t.End != Pass || e.Case.Retries > 0 {
		t.output = &Excerpt{whole: l.Output.whole}
		t.output.Add(e.Output)
		l.keepOutput(t)
	}
}
