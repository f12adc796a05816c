package events

import (
	"regexp"
	"strings"
)

// A goroutine can outlive the test that started it. If it then fails, panics or races, go has already reported that test
// as passed. This file reads from the binary's output which test it was.

var (
	// usedAfterEnd matches the panics of package testing for a T whose test has ended. Fail names the outermost test that has
	// ended, so the T may be that of one of its subtests. The name is empty if all tests have ended.
	usedAfterEnd = regexp.MustCompile(`(?:(?:Fail|Log) in goroutine|(?:Output|Write) called) after (.*?) has completed`)
	// testFrame matches a line of a stack that names a test function, or a function literal in one.
	testFrame = regexp.MustCompile(`^(?:  |created by )?(?:[^\s(]*/)?[^\s/.]+\.((?:Test|Fuzz|Example|Benchmark)[\pL\pN_]*)(?:[.(-]| in |$)`)
)

// An incident is a crash, a data race, or a use of a T after its test has ended.
type incident struct {
	// tests holds the names of the tests that it points to.
	tests []string
	// started is how many top-level tests had started by then.
	started int
	output  Excerpt
}

// A trace is an incident whose stacks are being read.
type trace struct {
	incident
	isRace, inStack bool
	// outermost is the last test function that the current stack has named. Any before it were only called by that one.
	outermost string
}

// noteIncident takes each line of output.
func (l *Log) noteIncident(line string) {
	if strings.Contains(line, " has completed") {
		// The panic may have been recovered, as net/http does, and so stand anywhere in a line.
		if m := usedAfterEnd.FindStringSubmatch(line); m != nil && m[1] != "" {
			named := incident{tests: []string{m[1]}}
			named.output.Add(line)
			l.incidents = append(l.incidents, &named)
			l.trace = nil
			return
		}
	}

	isRace := strings.HasSuffix(line, "WARNING: DATA RACE\n")
	isCrash := strings.Contains(line, "panic: ") || strings.Contains(line, "fatal error: ")
	if isRace || isCrash && !l.dumping {
		l.trace = &trace{incident: incident{started: len(l.Tests)}, isRace: isRace}
	}
	if l.trace == nil {
		return
	}

	l.trace.output.Add(line)
	if l.trace.isRace {
		l.readRace(strings.TrimSuffix(line, "\n"))
	} else {
		l.readCrash(strings.TrimSuffix(line, "\n"))
	}
}

// readRace reads the stacks of both accesses, and those that created their goroutines.
func (l *Log) readRace(line string) {
	l.trace.noteFrame(line)
	ended := strings.HasPrefix(line, "==========")
	if line == "" || ended {
		l.trace.endStack()
	}
	if ended {
		l.keepTrace()
	}
}

// readCrash reads the first stack, which is that of the goroutine that crashed.
func (l *Log) readCrash(line string) {
	t := l.trace
	switch {
	case !t.inStack:
		t.inStack = goroutineID.MatchString(line)
	case line == "" || strings.HasPrefix(line, "created by testing."):
		l.trace = nil // It is the main goroutine, or that of a test which is still running.
	case strings.HasPrefix(line, "created by "):
		t.noteFrame(line)
		t.endStack()
		l.keepTrace()
	default:
		t.noteFrame(line)
	}
}

func (t *trace) noteFrame(line string) {
	if m := testFrame.FindStringSubmatch(line); m != nil {
		t.outermost = m[1]
	}
}

func (t *trace) endStack() {
	if t.outermost != "" {
		t.tests = append(t.tests, t.outermost)
	}
	t.outermost = ""
}

func (l *Log) keepTrace() {
	l.incidents = append(l.incidents, &l.trace.incident)
	l.trace = nil
}

// blameIncidents fails the tests that the incidents point to. An incident that points to none casts doubt on every test before it.
func (l *Log) blameIncidents() {
	binaryFailed := l.End == Fail || l.saidFail
	if len(l.incidents) == 0 || !binaryFailed { // A binary that passes has only printed the words.
		return
	}

	latest := map[string]*Test{}
	for _, root := range l.Tests {
		root.Walk(func(t *Test) { latest[t.Name] = t })
	}

	doubted := 0
	for _, in := range l.incidents {
		blamed := false
		for _, name := range in.tests {
			if t := latest[name]; t != nil {
				t.failLate(in.output.String())
				blamed = true
			}
		}
		if !blamed {
			doubted = max(doubted, in.started)
		}
	}
	for _, t := range l.Tests[:doubted] {
		t.doubt()
	}
}

// failLate fails the test and its parents, where they have ended otherwise. The goroutine may be that of any of its subtests.
func (t *Test) failLate(output string) {
	t.doubt()
	for above := t; above != nil; above = above.Parent {
		if above.End == Pass || above.End == Skip {
			above.End = Fail
			above.FailedLate = true
			above.Output += output
			output = ""
		}
	}
}

func (t *Test) doubt() {
	if !t.Doubted {
		t.Walk(func(below *Test) { below.Doubted = true })
	}
}

// handDownPanic gives a panic to the subtest in which it happened. go prints it under the top-level test, after it has failed that
// subtest and each one above it. Those look like subtests that had failed just before, so the panic stays where that is in doubt.
func (t *Test) handDownPanic(calls Calls) {
	before, incident := cutIncident(t.Output)
	m := createdIn.FindStringSubmatch(firstStack(incident))
	inTopLevel := m == nil || m[1] == "1" || strings.Contains(firstStack(incident), "."+t.Name+"(")
	if inTopLevel {
		return
	}

	var chain []*Test
	for sub := t.lastEnded; sub != nil && sub.End == Fail; sub = sub.lastEnded {
		chain = append(chain, sub)
	}
	if len(chain) == 0 {
		return
	}
	innermost := chain[len(chain)-1]
	hasOwnFailure := innermost.Errors != "" || calls.HasFailedCheck(innermost.Output)
	if len(chain) == 1 || !hasOwnFailure {
		innermost.Output += incident
		t.Output = before
	}
}
