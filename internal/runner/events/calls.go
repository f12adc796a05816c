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
	if startsIncident(line) {
		return certain
	}
	m := loggedAt.FindStringSubmatch(line)
	if m == nil {
		return ordinary
	}
	lines := c[m[1]] // Another package's file has none.
	number, _ := strconv.Atoi(m[2])
	if _, checks := slices.BinarySearch(lines.Checks, number); checks {
		return certain
	}
	if _, logs := slices.BinarySearch(lines.Logs, number); logs || c == nil {
		return ordinary
	}
	return possible
}

// continues reports whether a line of output belongs to the message before it.
func continues(line string) bool { return strings.HasPrefix(line, "        ") }

// startsIncident reports whether the line is the first of a crash or a data race.
func startsIncident(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "WARNING: DATA RACE")
}

// cutIncident parts output before its first crash or data race.
func cutIncident(output string) (before, incident string) {
	at := 0
	for line := range strings.Lines(output) {
		if startsIncident(line) {
			break
		}
		at += len(line)
	}
	return output[:at], output[at:]
}

// IsIncident reports whether a failure's message tells of a crash or a data race.
func IsIncident(message string) bool {
	_, incident := cutIncident(message)
	return incident != ""
}
