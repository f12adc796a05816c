// Package history sums up each test over many sealed runs.
package history

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/inventory"
)

// Schema names what `canonrun history --json` prints.
const Schema = "canonrun-history/v1"

// A History is what some runs say of their tests.
type History struct {
	Schema string `json:"schema"`
	// Runs counts those that were read.
	Runs int `json:"runs"`
	// Tests holds each that was executed, the one that failed most often first.
	Tests []Test `json:"tests"`
}

// A Test is the sum of one test's executions. A result that was carried over is none, and nor is a skip.
type Test struct {
	ID     string `json:"id"`
	Runs   int    `json:"runs"`
	Failed int    `json:"failed"`
	// Flaky says that the same code both passed and failed.
	Flaky bool `json:"flaky"`
	// Slower is set if it has become so.
	Slower *Slowdown `json:"slower,omitempty"`
	// Recent holds its outcomes in the last runs that executed it, the newest last.
	Recent []inventory.Outcome `json:"recent"`
}

// A Slowdown gives the median seconds of a test's older passes, and of its newest.
type Slowdown struct {
	Before float64 `json:"before"`
	Now    float64 `json:"now"`
}

// A sample is one test in one run. There are millions, so it is small.
type sample struct {
	// run and code are positions in the Reader's lists.
	run, code      int32
	passed, failed uint16
	seconds        float32
}

const recentRuns = 10

// History sums up the runs that were read.
func (r *Reader) History() *History {
	h := &History{Schema: Schema, Runs: len(r.started), Tests: []Test{}}
	for _, id := range slices.Sorted(maps.Keys(r.samples)) {
		h.Tests = append(h.Tests, sum(id, r.samples[id], r.started))
	}
	slices.SortStableFunc(h.Tests, func(a, b Test) int { return cmp.Compare(b.Failed, a.Failed) })
	return h
}

func sum(id string, samples []sample, started []time.Time) Test {
	slices.SortStableFunc(samples, func(a, b sample) int { return started[a.run].Compare(started[b.run]) })
	t := Test{ID: id}
	passed := map[int32]bool{}
	failed := map[int32]bool{}
	var seconds []float64
	for _, s := range samples {
		t.Runs += int(s.passed) + int(s.failed)
		t.Failed += int(s.failed)
		passed[s.code] = passed[s.code] || s.passed > 0
		failed[s.code] = failed[s.code] || s.failed > 0
		t.Flaky = t.Flaky || passed[s.code] && failed[s.code]
		if s.failed == 0 {
			seconds = append(seconds, float64(s.seconds))
		}
	}

	for _, s := range samples[max(0, len(samples)-recentRuns):] {
		t.Recent = append(t.Recent, s.outcome())
	}
	t.Slower = slowdown(seconds)
	return t
}

func (s sample) outcome() inventory.Outcome {
	switch {
	case s.failed == 0:
		return inventory.Passed
	case s.passed == 0:
		return inventory.Failed
	}
	return inventory.Flaky
}

// A test has become slower if its newest passes take slowerBy times as long as the others, and slowerSeconds more.
const (
	newestPasses  = 3
	slowerBy      = 1.5
	slowerSeconds = 0.1
)

// slowdown takes the times of a test's passes, the newest last. It needs at least as many older ones as newest.
func slowdown(seconds []float64) *Slowdown {
	newest := min(newestPasses, len(seconds)/2)
	if newest < 2 { // One slow run may be the machine's doing.
		return nil
	}
	split := len(seconds) - newest
	s := &Slowdown{Before: median(seconds[:split]), Now: median(seconds[split:])}
	if s.Now < slowerBy*s.Before || s.Now < s.Before+slowerSeconds {
		return nil
	}
	return s
}

// median takes the lower of two, in whole milliseconds.
func median(values []float64) float64 {
	slices.Sort(values)
	return math.Round(1000*values[(len(values)-1)/2]) / 1000
}
