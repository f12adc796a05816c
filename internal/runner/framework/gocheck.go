package framework

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// Gocheck is read from its verbose output. The flags that start with gocheck are those that every version has.
var Gocheck = register(Framework{
	Name:    "gocheck",
	Filters: []string{"check.f", "gocheck.f", "check.b", "gocheck.b", "check.exclude"},
	Refused: []string{"check.list", "gocheck.list"},
	Read:    readGocheck,

	filter: gocheckFilter,
	hook:   func(func(string) bool) hook { return hook{body: `set("gocheck.v", "true")`} },
})

func gocheckFilter(s Selection) map[string]string {
	if s.selectsAll() {
		return nil
	}
	filter := "^(" + strings.ReplaceAll(strings.Join(s.Names, "|"), ".", `(\[.*\])?\.`) + ")$"
	if len(filter) > longestFilter {
		filter = s.Run
	}
	return map[string]string{"gocheck.f": filter}
}

var (
	// Neither line need start at the margin: a test's own output may lack its newline.
	gocheckResult = regexp.MustCompile(
		`(PASS|FAIL EXPECTED|FAIL|PANIC|SKIP|MISS): (?:[^:]|:\S)+:\d+: ` +
			`([\pL\pN_]+)(?:\[\S*\])?\.([\pL\pN_]+)(?: \((.*?)\)?)?(?:\t *([\d.]+)s)?\r?\n$`)
	gocheckTotals = regexp.MustCompile(`(OK|OOPS): \d+ passed(, \d+ [\w -]+)*\r?\n$`)
	gocheckRule   = strings.Repeat("-", 70) + "\n"
)

// A gocheckReport follows the output of one binary.
type gocheckReport struct {
	// done holds the cases of the calls of TestingT that printed their totals, and open those of the present one.
	done, open []events.Case
	runner     string
	starts     map[string]int
	// log is that of the last failure. A fixture's goes to the method that it stopped.
	log                 events.Excerpt
	logging, forFixture bool
	fixtureFailed       bool
}

func readGocheck(x Execution) ([]events.Case, error) {
	r := gocheckReport{starts: map[string]int{}}
	lines := events.Lines{Each: func(line []byte) error { r.take(string(line)); return nil }}
	for e := range x.Events {
		if e.Action == events.Run {
			r.starts[e.Test]++
		} else if e.Action == events.Output && e.Test != "" {
			r.runner = e.Test
			if _, err := lines.Write([]byte(e.Output)); err != nil {
				return nil, err
			}
		}
	}
	r.endLog()
	// Without the totals, only a failure is believed.
	all := slices.Concat(r.done, slices.DeleteFunc(r.open, func(c events.Case) bool { return c.End != events.Fail }))
	for i, c := range all {
		all[i].Aborted = c.Aborted || c.End == events.Fail && r.fixtureFailed
	}
	return all, nil
}

func (r *gocheckReport) take(line string) {
	if strings.Contains(line, " passed") && gocheckTotals.MatchString(line) {
		r.endLog()
		r.done = append(r.done, r.open...)
		r.open = nil
		r.log = events.Excerpt{}
	} else if m := gocheckResult.FindStringSubmatch(line); m != nil {
		r.endLog()
		r.result(m[1], m[2], m[3], m[4], m[5])
	} else if line == gocheckRule {
		r.endLog()
	} else if r.logging {
		r.log.Add(line)
	}
}

func (r *gocheckReport) result(label, suite, method, reason, seconds string) {
	r.logging = label == "FAIL" || label == "PANIC"
	r.forFixture = !strings.HasPrefix(method, "Test")
	if r.forFixture {
		if r.logging {
			r.fixtureFailed = true
			r.log.Add(label + ": " + suite + "." + method + "\n")
		}
		return
	}
	c := events.Case{Name: suite + "." + method, Runner: r.runner, Start: max(0, r.starts[r.runner]-1)}
	c.Elapsed, _ = strconv.ParseFloat(seconds, 64) // Only a pass has a time.
	switch label {
	case "PASS", "FAIL EXPECTED":
		c.End = events.Pass
	case "SKIP":
		c.End = events.Skip
		c.Output = reason
	case "FAIL", "PANIC":
		c.End = events.Fail
		c.Aborted = label == "PANIC"
	}
	if !r.logging {
		r.log = events.Excerpt{}
	}
	r.open = append(r.open, c)
}

func (r *gocheckReport) endLog() {
	if r.logging && !r.forFixture {
		r.open[len(r.open)-1].Output = strings.TrimSpace(r.log.String()) + "\n"
		r.log = events.Excerpt{}
	}
	r.logging = false
}
