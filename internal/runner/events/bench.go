package events

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var procsSuffix = regexp.MustCompile(`-\d+$`)

// addToBenchmarks reports whether it has taken the event. A benchmark reports no pass, and may report a failure or a skip
// once for each measurement, so it ends only when the binary goes on to something that is not under it.
func (l *Log) addToBenchmarks(e *Event) bool {
	if e.Action == Run || e.closing() {
		l.leaveBenchmarks(e.Test)
		return false
	}
	t := l.benchmark(e.Test)
	if t == nil {
		return false
	}
	e.Test = t.Name
	switch e.Action {
	case Fail:
		// Past the first measurement, package testing tells neither the parent nor the exit status.
		for ; t != nil; t = t.Parent {
			t.reported = Fail
		}
	case Skip:
		t.reported = cmp.Or(t.reported, Skip)
	default:
		return e.Output == t.Name+"\n" || e.Output == "--- FAIL: "+t.Name+"\n"
	}
	return true
}

// benchmark finds a running one by its name, to which a measurement adds GOMAXPROCS.
func (l *Log) benchmark(name string) *Test {
	for _, t := range slices.Backward(l.measuring) {
		if t.Name == name || t.Name == procsSuffix.ReplaceAllString(name, "") {
			return t
		}
	}
	return nil
}

// leaveBenchmarks ends those that the named one is not under.
func (l *Log) leaveBenchmarks(next string) {
	for i, t := range slices.Backward(l.measuring) {
		if strings.HasPrefix(next, t.Name+"/") {
			return
		}
		l.end(Event{Action: cmp.Or(t.reported, Pass), Test: t.Name})
		l.measuring = l.measuring[:i]
	}
}

// Measurement reports whether the event is output that go test shows of benchmarks and fuzzing without -v.
func (e Event) Measurement() bool {
	switch {
	case e.Action != Output || strings.HasPrefix(e.Output, "=== ") || e.Output == e.Test+"\n":
		return false
	case strings.HasPrefix(e.Test, "Fuzz"):
		return strings.HasPrefix(e.Output, "fuzz: ")
	}
	return e.Test == "" || strings.HasPrefix(e.Test, "Benchmark")
}
