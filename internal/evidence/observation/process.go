package observation

import (
	"time"

	"github.com/canonrun/canonrun/internal/reuse/witness"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// A Listing is what one binary holds.
type Listing struct {
	Package string `json:"package"`
	Dir     string `json:"dir"`
	// FromTable says that the binary was not started: Names is the table that go compiled into it, and Exit is zero.
	FromTable bool      `json:"from_table,omitempty"`
	Exit      proc.Exit `json:"exit"`
	// Names is sorted, with repeats.
	Names []string `json:"names"`
	// Output is an excerpt, kept if the listing failed or is not what was declared.
	Output string `json:"output,omitempty"`

	// MayHoldExcluded says that the inventory does not name the tests that the binary has from excluded files.
	MayHoldExcluded bool `json:"-"`
}

// An Origin says when, and on which commit, a result that was carried over came about.
type Origin struct {
	Commit    string    `json:"commit,omitempty"`
	StartedAt time.Time `json:"started_at"`
}

// An Execution is one run of one binary.
type Execution struct {
	Package string `json:"package"`
	Dir     string `json:"dir"`
	// Attempt is 0, or counts the retries.
	Attempt int       `json:"attempt"`
	Exit    proc.Exit `json:"exit"`
	Elapsed float64   `json:"elapsed"`
	// FirstEvent, counted from 0, and Events locate its lines in events.jsonl.
	FirstEvent int `json:"first_event"`
	Events     int `json:"events"`
	// Hung names the top-level tests that ran past --test-timeout, for which canonrun ended the binary.
	Hung []string `json:"hung,omitempty"`
	// Without names the failed tests that it left out, to see whether anything else fails. It then gives no test an outcome.
	// Provisional says that only quarantined tests failed in it, so that another such execution follows.
	Without     []string `json:"without,omitempty"`
	Provisional bool     `json:"provisional,omitempty"`
	// NestsRuns says that its events may hold runs that a test started, and that the binary links a way to start one.
	NestsRuns bool `json:"nests_runs,omitempty"`
	// Calls is read from the package's files only if one of its tests did not end well.
	Calls events.Calls `json:"calls,omitempty"`
	// ReusedFrom is the id of the run that really executed the binary, if this one only carried its events over.
	ReusedFrom string `json:"reused_from,omitempty"`
	// Origin says more of that run.
	Origin Origin `json:"origin,omitzero"`

	// Part is, in a merge, the id of the run that holds it.
	Part string `json:"-"`
	// RetriesOnlyPrinted says that its cases do not count a framework's own retries, which only its output shows.
	RetriesOnlyPrinted bool `json:"-"`
	// Troubled says that the binary or a test that it owed did not end well. No verdict rests on it, or on the fields below.
	Troubled bool `json:"-"`
	// Skips counts the tests, subtests and cases that skipped, and Wavered says that a framework retried a case.
	Skips   int  `json:"-"`
	Wavered bool `json:"-"`
	// Witness is what the binary was seen to read. The files that canonrun itself had it read or write are left out.
	Witness witness.Log `json:"-"`
	// Held counts the events at its end that have not been shown to the user yet.
	Held int `json:"-"`
}
