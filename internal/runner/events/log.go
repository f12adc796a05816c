package events

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// outputBudget bounds the output that one Log keeps. Past it, a test keeps
	// about shortOutput bytes; the stream itself still has everything.
	outputBudget = 2 << 20
	shortOutput  = 400
	// dumpBudget bounds the goroutines that are kept of a timeout.
	dumpBudget = 4 << 20
	// longName is about the length from which a result line no longer fits the
	// 4 KiB buffer of test2json, although the line that starts the test did.
	longName = 4000
)

// A Test is one start of a test or subtest, and what it reported.
type Test struct {
	// Name is the full name, such as "TestA/sub".
	Name     string
	Parent   *Test
	Children []*Test
	// End is Pass, Fail or Skip, or empty if the test never ended.
	End     Action
	Elapsed float64
	// Output is an excerpt, kept only for a test that did not pass.
	Output string
	// Errors is the part of that which go marks as the messages of failed checks, as it does from Go 1.27 on.
	Errors string
	// Covers holds the values of its t.Attr("covers", ...) calls.
	Covers []string
	// Unstarted says that the end came without a start.
	Unstarted bool
	// ResultLost says that the test's result line came as plain output.
	ResultLost bool
	// FailedLate says that go reported a pass or a skip, and that a goroutine of the test then failed, crashed or raced.
	FailedLate bool
	// Doubted says that such a goroutine may be the test's own, so that a pass proves nothing.
	Doubted bool
	// Parallel says that it called t.Parallel.
	Parallel bool
	// Round counts, for a test with no parent, the calls of m.Run that had ended before it started.
	Round int
	// Case is set if a framework reported it, and CasesLost says why the report of the framework that it ran proves nothing.
	Case      *Case
	CasesLost string
	// Suites holds the end of each suite that it started, if the framework tells them apart.
	Suites []SuiteEnd

	// reported is the worst that a benchmark which is still running has said.
	reported         Action
	output           *Excerpt
	paused, panicked bool
	// lastEnded is the subtest that ended last, if none has started since.
	lastEnded *Test
	// nested says that it has no parent and began while another such test was at work, which m.Run never does.
	nested bool
}

// A Log is what one binary's events add up to. The zero value is ready for Add.
type Log struct {
	// Benchmarks says that the binary was told to run some. Set it before the first Add.
	Benchmarks bool
	// Calls, if it is set before the first Add, has long output cut around the failed checks and not in the middle.
	Calls Calls
	// Stopped says that canonrun ended the binary, so that what follows a SIGQUIT is a dump. Set it before the first Add.
	Stopped bool
	// Tests holds the tests that have no running parent, in the order in which they started.
	Tests []*Test
	// Main is the parent of the cases that TestMain ran, or nil. It has no End.
	Main *Test
	// End is Pass, Fail or Skip for the binary as a whole, or empty if it reported none.
	End Action
	// Output is what belongs to no test.
	Output Excerpt
	// TimedOut says that the binary's own -test.timeout went off.
	TimedOut bool
	// Finished says that package testing printed its final PASS or FAIL, and Raced that it reported a data race.
	Finished, Raced bool
	// AnyFailed says that a test or subtest reported a failure.
	AnyFailed bool
	// RoundFailed says that a call of m.Run other than the last ended in FAIL.
	RoundFailed bool

	// open holds the running tests by resultName, the latest last.
	open      map[string][]*Test
	keptBytes int
	dump      []byte
	// started holds every test by name, from the first case on.
	started map[string][]*Test
	// measuring holds the running benchmarks, the innermost last.
	measuring []*Test
	// incidents holds what may fail a test after its end, and trace the one that is being read.
	incidents []*incident
	trace     *trace
	// working counts the tests of m.Run itself that are neither paused nor ended.
	working, round    int
	saidFail, dumping bool
	// closedInTest says that the last PASS or FAIL came while a test was at work, and so was not that of m.Run itself.
	closedInTest bool
}

// NewLog returns a log with these Calls. With whole, it keeps all output but what is too much for any reader.
func NewLog(calls Calls, whole bool) *Log { return &Log{Calls: calls, Output: Excerpt{whole: whole}} }

// Add takes the next event.
func (l *Log) Add(e Event) {
	// A binary that goes on has only printed the words of a timeout.
	l.dumping = l.dumping && e.Action == Output
	if e.Case != nil {
		l.addCase(e)
		return
	}
	if len(l.measuring) > 0 && l.addToBenchmarks(&e) {
		return
	}
	ends := e.Action == Pass || e.Action == Fail || e.Action == Skip
	switch {
	case e.Action == Output:
		l.addOutput(e)
	case ends && e.Test == "":
		l.End = e.Action
	case ends:
		l.end(e)
	case e.Action == Attr && e.Key == "covers" && l.running(e.Test) != nil:
		l.running(e.Test).Covers = append(l.running(e.Test).Covers, e.Value)
	case (e.Action == Pause || e.Action == Cont) && l.running(e.Test) != nil:
		t := l.running(e.Test)
		l.working -= t.working()
		t.Parallel = true
		t.paused = e.Action == Pause
		l.working += t.working()
	case e.Action == Run:
		roundEnded := l.Finished && !l.closedInTest
		if roundEnded && l.working == 0 && len(l.Tests) > 0 {
			l.round++
			l.RoundFailed = l.RoundFailed || l.saidFail
		}
		if l.trace != nil && !l.trace.isRace { // The binary goes on, so it has not crashed.
			l.trace = nil
		}
		l.Finished = false // An init that printed PASS was not the end.
		if t := l.start(e.Test); l.Benchmarks && strings.HasPrefix(t.Name, "Benchmark") {
			l.measuring = append(l.measuring, t)
		}
	}
}

// resultName is the name under which a test's end arrives: test2json cuts it at
// " (", which the name of a fuzz corpus file may hold.
func resultName(name string) string {
	name, _, _ = strings.Cut(name, " (")
	return name
}

func (l *Log) running(name string) *Test {
	if open := l.open[resultName(name)]; len(open) > 0 {
		return open[len(open)-1]
	}
	return nil
}

// start hangs a subtest under the longest prefix that is running and not
// paused, since a slash in a name does not imply nesting.
func (l *Log) start(name string) *Test {
	t := &Test{Name: name}
	for i := strings.LastIndexByte(name, '/'); i >= 0 && (t.Parent == nil || t.Parent.paused); i = strings.LastIndexByte(name[:i], '/') {
		t.Parent = cmp.Or(l.running(name[:i]), t.Parent)
	}
	if t.Parent == nil {
		t.Round = l.round
		t.nested = l.working > 0
		l.Tests = append(l.Tests, t)
		l.working += t.working()
	} else {
		t.Parent.Children = append(t.Parent.Children, t)
		t.Parent.lastEnded = nil
	}
	if l.open == nil {
		l.open = map[string][]*Test{}
	}
	l.open[resultName(name)] = append(l.open[resultName(name)], t)
	return t
}

func (l *Log) end(e Event) {
	t := l.running(e.Test)
	if t == nil {
		t = l.start(e.Test)
		t.Unstarted = true
	}
	if open := l.open[resultName(e.Test)]; len(open) == 1 {
		delete(l.open, resultName(e.Test))
	} else {
		l.open[resultName(e.Test)] = open[:len(open)-1]
	}
	l.working -= t.working()
	t.End = e.Action
	if t.Parent != nil {
		t.Parent.lastEnded = t
	}
	t.Elapsed = e.Elapsed
	l.AnyFailed = l.AnyFailed || t.End == Fail
	if t.End != Pass {
		l.keepOutput(t)
	}
	t.output = nil
}

func (l *Log) addOutput(e Event) {
	alarm := strings.HasPrefix(e.Output, "panic: test timed out after ")
	l.TimedOut = l.TimedOut || alarm
	if e.closing() {
		l.Finished = true
		l.saidFail = e.Output == "FAIL\n"
		l.closedInTest = l.working > 0
	}
	l.Raced = l.Raced || strings.HasSuffix(e.Output, "WARNING: DATA RACE\n") ||
		strings.HasSuffix(e.Output, "race detected during execution of test\n")
	t := l.running(e.Test)
	panics := strings.HasPrefix(e.Output, "panic: ")
	for above := t; panics && above != nil; above = above.Parent {
		above.panicked = true
	}
	// go gives the dump to whichever test spoke last, which need not be the one that hung.
	quit := l.Stopped && strings.HasSuffix(e.Output, "SIGQUIT: quit\n")
	if l.dumping = l.dumping || alarm || quit; l.dumping && len(l.dump) < dumpBudget {
		l.dump = append(l.dump, e.Output...)
	}
	l.noteIncident(e.Output)
	if t == nil {
		// An example reports its failure before its panic goes on.
		if n := len(l.Tests); n > 0 && panics && strings.HasPrefix(l.Tests[n-1].Name, "Example") {
			l.Tests[n-1].panicked = true
		}
		if !l.dumping {
			l.Output.Add(e.Output)
		}
		return
	}
	if repeatsEvent(e.Output, t.Name) {
		return
	}
	t.ResultLost = t.ResultLost || strings.Contains(e.Output, "\x16--- ") // -test.v=test2json starts a result line with \x16.
	if l.dumping && l.Calls != nil {
		return
	}
	if t.output == nil {
		t.output = &Excerpt{calls: l.Calls, whole: l.Output.whole}
	}
	t.output.Add(e.Output)
	if strings.HasPrefix(e.OutputType, "error") && len(t.Errors) < keptMessage {
		t.Errors += e.Output
	}
}

// Dump is what the binary printed once its timeout had gone off, or canonrun had passed a SIGQUIT on to it.
func (l *Log) Dump() string { return string(l.dump) }

// repeatsEvent reports whether the line only repeats an event of the named test.
func repeatsEvent(line, name string) bool {
	if rest, ok := strings.CutPrefix(line, "=== "); ok {
		_, rest, _ = strings.Cut(rest, " ")
		return strings.TrimSpace(rest) == name || strings.HasPrefix(line, "=== ARTIFACTS "+name+" ")
	}
	if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " "), "--- "); ok {
		_, rest, _ = strings.Cut(rest, ": ")
		return strings.HasPrefix(rest, name+" (")
	}
	return false
}

func (l *Log) keepOutput(t *Test) {
	if t.output == nil {
		return
	}
	t.Output = t.output.String()
	t.output = nil
	if l.keptBytes > max(outputBudget, 8*l.Output.limit()) {
		t.Output = l.Calls.Shorten(t.Output, shortOutput)
	}
	l.keptBytes += len(t.Output)
}

// Close keeps the output of the tests that never ended, and fails those whose goroutines failed later.
// Call it after the last Add.
func (l *Log) Close() {
	for _, root := range l.Tests {
		root.Walk(func(t *Test) {
			if t.End == "" {
				l.keepOutput(t)
				return
			}
			// The parent's own result covers a subtest whose name is too long to report.
			t.Children = slices.DeleteFunc(t.Children, func(c *Test) bool { return c.End == "" && len(c.Name) > longName })
		})
	}
	for _, root := range l.Tests {
		if l.Crashed(root) {
			root.handDownPanic(l.Calls)
		}
	}
	l.blameIncidents()
	l.incidents = nil
	l.open = nil
	l.started = nil
}

// working is what the test adds to Log.working.
func (t *Test) working() int {
	startedByMain := t.Parent == nil && !t.nested
	if startedByMain && !t.paused && t.End == "" {
		return 1
	}
	return 0
}

// MayNest reports whether anything in the log could be a run that a test started, as with testing.RunTests.
func (l *Log) MayNest() bool {
	return l.AnyFailed || slices.ContainsFunc(l.Tests, func(t *Test) bool { return t.nested })
}

// DropNested forgets the tests that another started in a run of its own: that one has judged them.
func (l *Log) DropNested() {
	l.Tests = slices.DeleteFunc(l.Tests, func(t *Test) bool { return t.nested })
}

// Muted reports that the events stop between tests, with no closing line. That is what a test leaves that replaces os.Stdout
// for good: the other test functions still report, but fuzz tests, examples and the closing line do not.
func (l *Log) Muted() bool {
	return !l.Finished && len(l.Tests) > 0 && !slices.ContainsFunc(l.Tests, func(t *Test) bool { return t.End == "" })
}

// Waiting reports whether the test is a parallel one that never had its turn.
func (t *Test) Waiting() bool { return t.paused && t.End == "" }

// Crashed reports whether the test's own panic ended the binary.
func (l *Log) Crashed(t *Test) bool { return !l.Finished && t.panicked && t.End == Fail }

// Walk visits the test, then everything under it.
func (t *Test) Walk(visit func(*Test)) {
	visit(t)
	for _, child := range t.Children {
		child.Walk(visit)
	}
}
