package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// slowAfter is when a running test is first named. It is named again each time its time has doubled.
const slowAfter = 10 * time.Second

// pulseEvery is the longest that a log stays silent while go works.
const pulseEvery = 30 * time.Second

// A pulse times the lines such as "still building", which stand in for the status line where there is no terminal.
type pulse struct{ next time.Time }

func newPulse(now time.Time) pulse { return pulse{now.Add(slowAfter)} }

func (p *pulse) due(now time.Time) bool {
	if now.Before(p.next) {
		return false
	}
	p.next = now.Add(pulseEvery)
	return true
}

// A tally counts the top-level tests that have ended, and those of them that failed.
type tally struct{ done, failed int }

func (t *tally) see(e events.Event) {
	if !isTopLevel(e) {
		return
	}
	switch e.Action {
	case events.Fail:
		t.done++
		t.failed++
	case events.Pass, events.Skip:
		t.done++
	}
}

// isTopLevel reports whether an event is about a test, and not about a subtest or the package.
func isTopLevel(e events.Event) bool { return e.Test != "" && !strings.Contains(e.Test, "/") }

// A stopwatch knows which top-level tests are running. It leaves out
// subtests' names: they are data, and can hold a secret.
type stopwatch map[testKey]*running

type testKey struct{ pkg, test string }

type running struct {
	id    string
	since time.Time
	// next is how long it must have run to be named next.
	next time.Duration
}

func (w stopwatch) see(e events.Event, now time.Time) {
	if !isTopLevel(e) {
		return
	}
	key := testKey{e.Package, e.Test}
	switch e.Action {
	case events.Run, events.Cont:
		w[key] = &running{id: e.Package + "." + e.Test, since: now, next: slowAfter}
	case events.Pause, events.Pass, events.Fail, events.Skip:
		delete(w, key)
	}
}

// forget drops the tests of a binary that has ended.
func (w stopwatch) forget(pkg string) {
	for key := range w {
		if key.pkg == pkg {
			delete(w, key)
		}
	}
}

// oldest returns the running tests, the one that started first in front.
func (w stopwatch) oldest() []*running {
	all := make([]*running, 0, len(w))
	for _, r := range w {
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b *running) int { return cmp.Or(a.since.Compare(b.since), cmp.Compare(a.id, b.id)) })
	return all
}

// due returns the tests that are to be named as slow now, and doubles the time at which each is named next.
func (w stopwatch) due(now time.Time) []*running {
	due := slices.DeleteFunc(w.oldest(), func(r *running) bool { return now.Sub(r.since) < r.next })
	for _, r := range due {
		r.next *= 2
	}
	return due
}

// failureAfter is how long a binary must go on after a failure for that to be told at once. Else its end tells soon enough.
const failureAfter = time.Second

func (w stopwatch) seeFailure(e events.Event, now time.Time) {
	if isTopLevel(e) && e.Action == events.Fail {
		w[testKey{e.Package, e.Test}] = &running{id: e.Package + "." + e.Test, since: now, next: failureAfter}
	}
}

// takeDue is due for tests that are named only once.
func (w stopwatch) takeDue(now time.Time) []*running {
	due := w.due(now)
	maps.DeleteFunc(w, func(_ testKey, r *running) bool { return slices.Contains(due, r) })
	return due
}
