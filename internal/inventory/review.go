package inventory

import "github.com/canonrun/canonrun/internal/gotool/coverage"

// A Review is what a branch did to the suite since its merge base, in the packages that the run selects.
type Review struct {
	// Base is the name that --base gave, and Commit the merge base.
	Base   string `json:"base"`
	Commit string `json:"commit"`

	Added   []Remark `json:"added"`
	Removed []Remark `json:"removed"`
	// Renamed also holds the tests that went to another package.
	Renamed []Remark `json:"renamed"`
	// Weakened holds each thing that a test no longer checks, and each other change to a test that needs a reason.
	Weakened []Remark `json:"weakened"`
	// Expectations holds the changes that need no reason: wanted values, golden files, and losses that are not certain.
	Expectations []Remark `json:"expectations"`
	// Edited holds every test whose code or helpers changed, whatever else is said of it.
	Edited   []Remark `json:"edited,omitempty"`
	Loosened []Remark `json:"loosened"`
	// Dropped holds the requirements that were deleted or retired, each with its id as Test.
	Dropped []Remark `json:"dropped,omitempty"`
	// NotJudged holds the base's tests of which --base-tests could not tell whether the branch breaks them.
	NotJudged []Remark `json:"not_judged,omitempty"`
	// Statements holds, under -cover, those that the branch changed. Only the inventory has them.
	Statements []Statement `json:"statements,omitempty"`
	// Uncovered holds the lines of those that no test ran, and Coverage counts them. Only run.json has these.
	Uncovered []Line          `json:"uncovered,omitzero"`
	Coverage  *coverage.Total `json:"coverage,omitempty"`
	// Reasons holds each reason that the branch gives, whether or not it excuses anything.
	Reasons []Reason `json:"reasons"`
}

// A Remark is one change of a Review.
type Remark struct {
	// Test is the id now, or the last one of a removed test. It is empty for policy, and for a file that no one test owns.
	Test string `json:"test,omitempty"`
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Details says what happened, in words that follow the id.
	Details string `json:"details,omitempty"`
	// Reason is the text of the one that excuses it.
	Reason string `json:"reason,omitempty"`
}

// A Reason says why a branch weakens something.
type Reason struct {
	// What is a test's name, a test pattern, a requirement's id or a path.
	What string `json:"what"`
	Text string `json:"text"`
	// Commit is the one with the trailer. It is empty for a reason in the lock.
	Commit string `json:"commit,omitempty"`
}

// A Line is one of a file under the root.
type Line struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// A Statement is known by where it starts.
type Statement struct {
	// Package is the import path, by which a coverage profile names the file.
	Package string `json:"package"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
}
