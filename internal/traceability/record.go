// Package traceability joins a run's observations into rows, findings and the
// one verdict. The join is a pure function of the stored files: it reads no
// clock, environment or process, so that it can be replayed anywhere.
package traceability

import (
	"cmp"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// The files that are derived from the observations, and their schemas.
const (
	RunFile          = "run.json"
	TraceabilityFile = "traceability.json"
	SummaryFile      = "inventory-summary.json"

	RunSchema          = "canonrun-run/v1"
	TraceabilitySchema = "canonrun-traceability/v1"
	SummarySchema      = "canonrun-inventory-summary/v1"
)

// A Verdict is the one conclusion of a run.
type Verdict string

// The verdicts.
const (
	Passed      Verdict = "passed"
	Failed      Verdict = "failed"
	Refused     Verdict = "refused"
	Blocked     Verdict = "blocked"
	Interrupted Verdict = "interrupted"
	// Incomplete is that of a merge that lacks a part.
	Incomplete Verdict = "incomplete"
)

// A Record is everything that is derived from a run's observations.
type Record struct {
	Run          Run
	Traceability Traceability
	Summary      Summary

	// Tree and Copies are what a verifier holds other files to.
	Tree   Tree
	Copies []Copy
}

// A Tree is the sources as the run saw them.
type Tree struct {
	Sources, Links map[string]string
	Manifest       *manifest.Manifest
	// Incidental holds the files that are no sources, and that the run itself wrote.
	Incidental []string
	// Scan says what the run could not read.
	Scan tree.Scan
}

// A Copy is a file of the run that must be one of its sources.
type Copy struct{ Name, SHA256 string }

// Run is run.json.
type Run struct {
	Schema  string  `json:"schema"`
	Verdict Verdict `json:"verdict"`
	// Complete is false if the command line can have dropped tests or checks.
	Complete bool `json:"complete"`
	// Counts has every outcome, and adds up to the number of declared tests.
	Counts Counts `json:"counts"`
	// OtherProfiles counts the excluded tests that belong to each other profile.
	OtherProfiles map[string]int `json:"other_profiles"`
	// Needs counts the excluded tests that a repository with no manifest leaves out on purpose.
	Needs []inventory.NeedCount `json:"needs,omitempty"`
	// Written holds the files that changed as --allow-writes lets them.
	Written []string `json:"written,omitempty"`
	// Reused counts the rows that were carried over from an earlier run.
	Reused int `json:"reused,omitempty"`
	// ReusedRuns holds the runs that executed those.
	ReusedRuns []ReusedRun `json:"reused_runs,omitempty"`
	// NotReused says why --reuse ran the other packages.
	NotReused []NotReused `json:"not_reused,omitempty"`
	// LockChecked is false where there is no manifest.
	LockChecked bool              `json:"lock_checked"`
	Findings    []finding.Finding `json:"findings"`
	Coverage    *coverage.Total   `json:"coverage,omitempty"`
	Merged      *Merged           `json:"merged,omitempty"`
	// Review is nil without --base.
	Review *inventory.Review `json:"review,omitempty"`
	observation.Context
}

// Counts maps each outcome to its number of tests.
type Counts map[inventory.Outcome]int

// Traceability is traceability.json.
type Traceability struct {
	Schema   string `json:"schema"`
	Complete bool   `json:"complete"`
	// LayersAre reminds a reader that layers are inferred from a test's own calls.
	LayersAre    string        `json:"layers_are"`
	Tests        []Row         `json:"tests"`
	Requirements []Requirement `json:"requirements"`
	// Scenarios were recorded outside canonrun, and merged in.
	Scenarios []Scenario `json:"scenarios"`
	// Packages says where the time went.
	Packages []Package `json:"packages"`
	// Removed holds the tests that left with no successor.
	Removed []Predecessor `json:"removed"`
}

// A Package is the time that one package's binary ran.
type Package struct {
	Package string  `json:"package"`
	Dir     string  `json:"dir"`
	Elapsed float64 `json:"elapsed"`
}

// A Row is what became of one declared test.
type Row struct {
	ID      string            `json:"id"`
	Outcome inventory.Outcome `json:"outcome"`
	// Reason says why a test was left out or skipped.
	Reason  string         `json:"reason,omitempty"`
	Package string         `json:"package"`
	Name    string         `json:"name"`
	Kind    inventory.Kind `json:"kind"`
	Role    string         `json:"role"`
	File    string         `json:"file"`
	Line    int            `json:"line"`
	// SHA256 is that of the file.
	SHA256    string            `json:"sha256"`
	Level     string            `json:"level"`
	Layers    []inventory.Layer `json:"layers"`
	Scope     string            `json:"scope"`
	Real      []string          `json:"real"`
	Simulated []string          `json:"simulated"`
	Covers    []string          `json:"covers"`
	// Predecessors holds what the test was before, the latest first.
	Predecessors []Predecessor `json:"predecessors"`
	Attempts     []Attempt     `json:"attempts"`
	Subtests     []Subtest     `json:"subtests"`
	// ReusedFrom is the id of the run that really executed the test, if that was an earlier one.
	ReusedFrom string `json:"reused_from,omitempty"`
	// RanIn says, in a merged run, where the test was owed an outcome.
	RanIn []Sighting `json:"ran_in,omitempty"`

	declared *inventory.Test
	links    []attrLink
	// unprovenElsewhere holds, in a merge, what it left unproven in the parts where it had trouble.
	unprovenElsewhere []attrLink
	// cut says that some of its subtests can have been kept from running.
	cut bool
	// doubted says that a goroutine which may be its own went wrong.
	doubted bool
	// skippedAbove is a skip that may have kept a method's suite from running.
	skippedAbove *node
	// lastAttempt is the latest attempt that has reported a case.
	lastAttempt int
}

func byIDAndFile(a, b Row) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File)) }

// A Predecessor is a test that the lock says has left.
type Predecessor struct {
	ID          string        `json:"id"`
	File        string        `json:"file"`
	Disposition manifest.Fate `json:"disposition"`
	Reason      string        `json:"reason"`
}

// A Subtest hangs under its test, and is never counted as one.
type Subtest struct {
	// Name is what follows the test's own name and a slash.
	Name    string            `json:"name"`
	Outcome inventory.Outcome `json:"outcome"`
	Elapsed float64           `json:"elapsed"`
	// Cut says that some of its own subtests can have been kept from running.
	Cut bool `json:"-"`
}

// An Attempt is one start of a test.
type Attempt struct {
	Outcome inventory.Outcome `json:"outcome"`
	Elapsed float64           `json:"elapsed"`
}
