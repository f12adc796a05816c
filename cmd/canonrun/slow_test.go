package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/runner/events"
)

func TestPulseBeatsNowAndThen(t *testing.T) {
	p := newPulse(time.Unix(0, 0))
	var beats []int64
	for second := range int64(100) {
		if p.due(time.Unix(second, 0)) {
			beats = append(beats, second)
		}
	}
	if want := []int64{10, 40, 70}; !slices.Equal(beats, want) {
		t.Errorf("got lines after %v seconds, want %v", beats, want)
	}
}

func TestWatchNamesSlowTests(t *testing.T) {
	w := stopwatch{}
	at := func(second int) time.Time { return time.Unix(int64(second), 0) }
	see := func(second int, action events.Action, pkg, test string) {
		w.see(events.Event{Action: action, Package: pkg, Test: test}, at(second))
	}
	expect := func(second int, want string) {
		t.Helper()
		var ids []string
		for _, r := range w.due(at(second)) {
			ids = append(ids, r.id)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("after %ds: got %q, want %q", second, got, want)
		}
	}
	see(0, events.Run, "p", "TestWaits")
	see(0, events.Pause, "p", "TestWaits")
	see(0, events.Run, "p", "TestSlow")
	see(0, events.Run, "p", "TestSlow/secret")
	see(1, events.Run, "a", "TestCrashes")
	expect(9, "")
	expect(11, "p.TestSlow a.TestCrashes")
	expect(19, "")
	w.forget("a")
	expect(21, "p.TestSlow")
	see(35, events.Pass, "p", "TestSlow")
	see(35, events.Cont, "p", "TestWaits")
	expect(44, "")
	expect(45, "p.TestWaits")
}
