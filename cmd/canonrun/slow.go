package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// slowAfter is when a running test is first named. It is named again each time its time has doubled.
const slowAfter = 10 * time.Second

// pulseEvery is the longest that a log stays silent while go works.
const pulseEvery = 30 * time.Second

// A pulse says when a log is next told that a stage goes on.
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
	switch {
	case e.Test == "" || strings.Contains(e.Test, "/"):
	case e.Action == events.Fail:
		t.done = t.done + 1
		t.failed = t.failed + 1
	case e.Action == events.Pass || e.Action == events.Skip:
		t.done++
	}
}

// A stopwatch knows which top-level tests are running. It leaves out
// subtests' names: they are data, and can hold a secret.
type stopwatch map[[2]string]*running

type running struct {
	id    string
	since time.Time
	next  time.Duration
}

func (w stopwatch) see(e events.Event, now time.Time) {
	key := [2]string{e.Package, e.Test}
	switch {
	case e.Test == "" || e.Action == events.Output || strings.Contains(e.Test, "/"):
	case e.Action == events.Run || e.Action == events.Cont:
		w[key] = &running{e.Package + "." + e.Test, now, slowAfter}
	case e.Action == events.Pause || e.Action == events.Pass || e.Action == events.Fail || e.Action == events.Skip:
		delete(w, key)
	}
}

// forget drops the tests of a binary that has ended.
func (w stopwatch) forget(pkg string) {
	for key := range w {
		if key[0] == pkg {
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

// due returns those that are to be named now.
func (w stopwatch) due(now time.Time) []*running {
	due := slices.DeleteFunc(w.oldest(), func(r *running) bool { return now.Sub(r.since) < r.next })
	for _, r := range due {
		r.next *= 2
	}
	return due
}
