package events

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Calls says, by the name of a package's file, which lines fail a test and which only log. go prints both alike.
type Calls map[string]CallLines

// CallLines holds sorted line numbers.
type CallLines struct {
	Checks []int `json:"checks,omitempty"`
	Logs   []int `json:"logs,omitempty"`
}

// A weight says how likely a line of output is to tell why a test failed.
type weight int

// The weights.
const (
	ordinary weight = iota
	// possible is that of a call that may log or fail.
	possible
	certain
)

// loggedAt matches how package testing starts what a test logs, with the file's name and the line.
var loggedAt = regexp.MustCompile(`(?m)^ {4}(?:\S*/)?([^\s/:][^\n/:]*\.go):(\d+): `)

// weigh takes one line of a test's output.
func (c Calls) weigh(line string) weight {
	if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "WARNING: DATA RACE") {
		return certain
	}
	m := loggedAt.FindStringSubmatch(line)
	if m == nil {
		return ordinary
	}
	lines, known := c[m[1]]
	number, _ := strconv.Atoi(m[2])
	if _, checks := slices.BinarySearch(lines.Checks, number); checks {
		return certain
	}
	if _, logs := slices.BinarySearch(lines.Logs, number); logs || !known {
		return ordinary
	}
	return possible
}

// continues reports whether a line of output belongs to the message before it.
func continues(line string) bool { return strings.HasPrefix(line, "        ") }
