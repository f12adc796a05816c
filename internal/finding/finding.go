// Package finding defines a problem in the user's project as a value, and
// explains each of its codes.
package finding

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says whether a finding stops the gate.
type Severity string

// The severities. Off never appears on a reported finding.
const (
	Error Severity = "error"
	Warn  Severity = "warn"
	Off   Severity = "off"
)

// A Finding is one problem in the user's project.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// File is relative to the root, with forward slashes.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
	// Test is a test's id, followed by "/name" for a subtest.
	Test    string `json:"test"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// Output is an excerpt of what the test, binary or compiler printed.
	Output string `json:"output,omitempty"`
	// Failures parts the output by the test or subtest that printed it, the failed subtests first.
	Failures []Failure `json:"failures,omitempty"`
	// Waiver is set if one excuses the finding.
	Waiver *Waiver `json:"waiver,omitempty"`
	// Eased says that an error is only a warning, because the run was narrowed. A merge takes that back.
	Eased bool `json:"eased,omitempty"`

	// Since is the number of the first rules that give such a finding, if its code is older. An earlier lock is spared it.
	Since int `json:"-"`
	// Rerun is the command in the remedy, if that is one which runs the test again.
	Rerun string `json:"-"`
	// Bisect is a command that looks for the tests which make this one fail, if their order could explain it.
	Bisect string `json:"-"`
	// Command holds the arguments of the canonrun command that the remedy names, if that alone settles the finding.
	Command string `json:"-"`
	// Firm says that no rule or waiver can excuse this one, whatever its code.
	Firm bool `json:"-"`
	// Unshown says that its output was not shown while the tests ran, whatever the flags.
	Unshown bool `json:"-"`
	// UnknownFlag is the argument that a test binary did not know, if that is the cause.
	UnknownFlag string `json:"-"`
	// Subjects holds the ids of the tests that a finding about several concerns.
	Subjects []string `json:"-"`
}

// A Failure is what went wrong in one test or subtest.
type Failure struct {
	// Name is the full name, such as "TestA/sub".
	Name string `json:"name"`
	// File and Line place the failed check, if that is known.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Message holds the lines of its output that say what went wrong.
	Message string `json:"message"`
	// Unplaced says that canonrun cannot tell which of its messages is the failure.
	Unplaced bool `json:"unplaced,omitempty"`
	// Output is its own log, cut around those lines.
	Output string `json:"-"`
	// Stacks is the end of Output, if the test hung: the goroutines in which it was at work.
	Stacks string `json:"-"`
}

// A Waiver says why a finding is excused.
type Waiver struct {
	Reason  string `json:"reason"`
	Owner   string `json:"owner,omitempty"`
	Expires string `json:"expires,omitempty"`
}

// At places the finding. Line is 0 for a whole file or folder.
func (f Finding) At(file string, line int) Finding {
	f.File = file
	f.Line = line
	return f
}

// About names the test that the finding concerns.
func (f Finding) About(test string) Finding {
	f.Test = test
	return f
}

// Fix replaces the code's general remedy with one for this case.
func (f Finding) Fix(remedy string) Finding {
	return f.FixWith(remedy, "")
}

// FixWith is Fix for a remedy that names a canonrun command. command holds its arguments, such as "lock".
func (f Finding) FixWith(remedy, command string) Finding {
	f.Remedy = remedy
	f.Command = command
	return f
}

// RerunWith makes a command the remedy.
func (f Finding) RerunWith(command string) Finding {
	f.Rerun = command
	f.Remedy = "Rerun: " + command
	return f
}

// Firmly makes it a finding that no rule or waiver can excuse.
func (f Finding) Firmly() Finding {
	f.Firm = true
	return f
}

// Showing attaches output.
func (f Finding) Showing(output string) Finding {
	f.Output = output
	return f
}

// Stops reports whether the finding keeps the gate from passing.
func (f Finding) Stops() bool { return f.Severity == Error && f.Waiver == nil }

// Position is "file:line:col", as far as it is known. The root itself is no position.
func (f Finding) Position() string {
	if f.File == "." {
		return ""
	} else if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, max(f.Column, 1))
}

// AnyStops reports whether some finding keeps the gate from passing.
func AnyStops(findings []Finding) bool { return slices.ContainsFunc(findings, Finding.Stops) }

// Sorted orders findings by position, in place, and drops repeats.
func Sorted(findings []Finding) []Finding {
	order := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Test, b.Test), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b Finding) bool { return order(a, b) == 0 })
}
