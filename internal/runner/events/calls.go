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

// A Weight says how likely a line of output is to tell why a test failed.
type Weight int

// The weights.
const (
	Ordinary Weight = iota
	// Possible is that of a call that may log or fail.
	Possible
	Certain
)

// LoggedAt matches how package testing starts what a test logs, with the file's name and the line.
var LoggedAt = regexp.MustCompile(`(?m)^ {4}(?:\S*/)?([^\s/:][^\n/:]*\.go):(\d+): `)

// Weigh takes one line of a test's output.
func (c Calls) Weigh(line string) Weight {
	if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "WARNING: DATA RACE") {
		return Certain
	}
	m := LoggedAt.FindStringSubmatch(line)
	if m == nil {
		return Ordinary
	}
	lines, known := c[m[1]]
	number, _ := strconv.Atoi(m[2])
	if _, checks := slices.BinarySearch(lines.Checks, number); checks {
		return Certain
	}
	if _, logs := slices.BinarySearch(lines.Logs, number); logs || !known {
		return Ordinary
	}
	return Possible
}

// Continues reports whether a line of output belongs to the message before it.
func Continues(line string) bool { return strings.HasPrefix(line, "        ") }
