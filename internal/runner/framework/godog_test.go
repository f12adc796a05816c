package framework

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// godogReport is that of one suite of TestA, whose only scenario has two steps with these statuses.
func godogReport(statuses ...string) string {
	var results []string
	for i, status := range statuses {
		results = append(results, fmt.Sprintf(`"s%d":{"Status":%q}`, i, status))
	}
	content := base64.StdEncoding.EncodeToString([]byte("Feature: F\nScenario: a\nGiven x\nThen y\n"))
	return `{"Suite":1,"Stacks":"goroutine 7 [running]:\nexample.test/m.TestA(0x1)\n"}` + "\n" +
		`{"Suite":1,"Ended":true,"Features":[{"URI":"a.feature:2","Content":"` + content + `",` +
		`"Feature":{"children":[{"scenario":{"id":"n","location":{"line":2}}}]},"Pickles":[{"Started":"2026-01-01T00:00:00Z",` +
		`"Pickle":{"id":"p","astNodeIds":["n"],"steps":[{"id":"s0"},{"id":"s1"}]},"Results":{` + strings.Join(results, ",") + `}}]}]}` + "\n"
}

var passedReport = godogReport("passed", "passed")

var godogCases = []struct{ name, report, want string }{
	{"passed", passedReport, "F: a=pass whole"},
	{"undefined", godogReport("passed", "undefined"), "F: a=skip whole"},
	{"a status of the future", godogReport("passed", "retried"), "F: a=skip whole"},
	{"a step without a result", godogReport("passed"), "F: a=skip whole"},
	{"pending, then failed", godogReport("pending", "failed"), "F: a=fail whole"},
	{"ambiguous", godogReport("ambiguous", "skipped"), "F: a=fail whole"},
	{"left out by go", godogReport(), "whole"},
	{"cut short", passedReport[:len(passedReport)-9], "cut"},
	{"on another line", strings.Replace(passedReport, `"line":2`, `"line":3`, 1), "unreported"},
	{"empty", `{"Suite":1}` + "\n" + `{"Suite":1,"Ended":true}`, "empty"},
	{"too old", `{"Unsupported":true}`, "unreported"},
}

func TestGodogReport(t *testing.T) {
	for _, c := range godogCases {
		var got []string
		for _, found := range parseGodog([]byte(c.report), []string{"TestA"}, map[string]int{"TestA": 1}) {
			if found.Suite == "" {
				got = append(got, found.Name+"="+string(found.End))
			} else {
				got = append(got, string(found.Suite))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestGodogRunnerIsFoundInTheStacks(t *testing.T) {
	const (
		main    = "goroutine 1 [chan receive]:\ntesting.(*M).Run(0x1)\nm.TestMain(0x1)\nmain.main()\n\n"
		subtest = "goroutine 9 [running]:\nm.run.func1(0x1)\ncreated by testing.(*T).Run in goroutine 8\n\n"
		testA   = "goroutine 80 [sleep]:\nm.TestA(0x1)\ncreated by testing.(*T).Run in goroutine 1\n\n"
		testB   = "goroutine 8 [chan receive]:\nexample.test/m.TestB(0x1)\ncreated by testing.(*T).Run in goroutine 1\n\n"
	)
	for stacks, want := range map[string]string{
		subtest + main + testA + testB:                           "TestB",
		subtest + main + testA:                                   "",
		"goroutine 1 [running]:\nm.TestMain(0x1)\nmain.main()\n": "TestMain",
	} {
		if got := runnerIn(stacks, map[string]int{"TestA": 1, "TestB": 1}); got != want {
			t.Errorf("got %q, want %q, in\n%s", got, want, stacks)
		}
	}
}

// FuzzGodogReport holds that a scenario is named, has an outcome, and comes only from a suite that ended whole.
func FuzzGodogReport(f *testing.F) {
	for _, c := range godogCases {
		f.Add([]byte(c.report))
	}
	f.Fuzz(func(t *testing.T, report []byte) {
		open := false
		for _, c := range parseGodog(report, []string{"TestA"}, map[string]int{"TestA": 2}) {
			isScenario := c.Suite == ""
			switch {
			case c.Start < 0 || c.Start > 1:
				t.Errorf("no such start: %+v", c)
			case isScenario && (c.Name == "" || c.End == ""):
				t.Errorf("half a scenario: %+v", c)
			case open && !isScenario && c.Suite != events.SuiteWhole:
				t.Errorf("scenarios of a suite that is %s", c.Suite)
			}
			open = isScenario
		}
		if open {
			t.Error("scenarios of no suite")
		}
	})
}
