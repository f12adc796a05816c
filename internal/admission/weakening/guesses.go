package weakening

import "regexp"

// The patterns in this file guess what code means from the names that its author chose.

// wantsError matches a condition that asks whether an error was expected.
var wantsError = regexp.MustCompile(`(?i)err|fail|valid|ok\b`)

// wantedList matches a list that holds expected values, and no cases.
var wantedList = regexp.MustCompile(`(?i)\b(want|expect|exp\b|golden)|[a-z]\.[a-z]`)

// switchedOff matches a condition that disables a case.
var switchedOff = regexp.MustCompile(`(?i)skip|disable|ignore|broken|todo|pending|flaky`)

// tidying matches a function that sets up or cleans up.
var tidying = regexp.MustCompile(`(?i)^(close|stop|shutdown|clean|remove|reset|flush|init|set|new|open|start)`)

var checkingName = regexp.MustCompile(`^(?i:assert|check|verify|require|expect|ensure|validate|compare|equal)|^(Test|Run)`)

// namesCheck reports whether a function is named as one that checks.
func namesCheck(function string) bool { return checkingName.MatchString(function) }
