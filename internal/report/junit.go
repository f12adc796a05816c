package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int          `xml:"skipped,attr"`
	Cases   []*junitCase `xml:"testcase"`

	seconds float64
	// names counts how often each name of a case has been used.
	names map[string]int
}

type junitCase struct {
	Class      string           `xml:"classname,attr"`
	Name       string           `xml:"name,attr"`
	Time       string           `xml:"time,attr"`
	File       string           `xml:"file,attr,omitempty"`
	Line       int              `xml:"line,attr,omitempty"`
	Properties *[]junitProperty `xml:"properties>property"`
	Skipped    *junitNote       `xml:"skipped"`
	Error      *junitNote       `xml:"error"`
	Failure    *junitNote       `xml:"failure"`
	Flaky      *junitFlaky      `xml:"flakyFailure"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// A junitNote has its reason twice: Jenkins reads the attribute, and GitLab the text.
type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

type junitFlaky struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Trace   string `xml:"stackTrace"`
}

// junitOutput bounds all output in the file: GitLab refuses one over 30 MB.
const junitOutput = 8 << 20

// A junitBuilder collects the cases of junit.xml, in one suite for each package.
type junitBuilder struct {
	suites map[string]*junitSuite
	// room is how many more bytes of output fit in the file.
	room int
	// stop says why the run ended before its tests, or is empty.
	stop string
}

// junitReport renders junit.xml. CI systems show a <testcase> without a child element as green. So every owed test
// that has no result gets an <error>, and so does every other finding that stops the gate.
func junitReport(record *traceability.Record) ([]byte, error) {
	var out bytes.Buffer
	err := writeJUnit(&out, record)
	return out.Bytes(), err
}

func writeJUnit(w io.Writer, record *traceability.Record) error {
	j := junitBuilder{suites: map[string]*junitSuite{}, room: junitOutput, stop: whyStopped(&record.Run)}
	shownRed := j.addTests(record)
	j.addFindings(record, shownRed)
	j.addVerdict(&record.Run)

	// Flush reports any write that failed.
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(j.document()); err != nil {
		return err
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

// whyStopped names the first cause for which a run was refused or blocked. It is empty for any other run.
func whyStopped(run *traceability.Run) string {
	const mostBytes = 300 // Every case repeats it.
	causes := byStanding(causesFirst(run.Findings))["error"]
	stopped := run.Verdict == traceability.Refused || run.Verdict == traceability.Blocked
	if !stopped || len(causes) == 0 {
		return ""
	}

	why := fmt.Sprintf("the run was %s: %s [%s]", run.Verdict, clip(causes[0].Message, mostBytes), causes[0].Code)
	if len(causes) > 1 {
		why += ", and " + finding.Count(len(causes)-1, "more error")
	}
	return why
}

// addTests adds a case for each selected test. It returns the ids of those that got a failure or an error.
func (j *junitBuilder) addTests(record *traceability.Record) (shownRed map[string]bool) {
	byTest := map[string][]finding.Finding{}
	for _, f := range record.Run.Findings {
		explainsFailure := f.Stops() && f.Code != traceability.SkippedTest.Code
		if explainsFailure || f.Code == traceability.FlakyTest.Code || traceability.IsQuarantined(f) {
			byTest[f.Test] = append(byTest[f.Test], f)
		}
	}

	shownRed = map[string]bool{}
	for _, row := range record.Traceability.Tests {
		// Tools that join the files of several shards keep only one case of a name, which must be that of the shard that ran it.
		if row.Outcome == inventory.NotSelected {
			continue
		}
		c := j.caseOf(record, row, byTest[row.ID])
		if c.Failure != nil || c.Error != nil {
			shownRed[row.ID] = true
		}
		j.add(c, elapsed(&row))
	}
	return shownRed
}

// addFindings adds a case for each finding that stops the gate, unless its test is already shown as red.
func (j *junitBuilder) addFindings(record *traceability.Record, shownRed map[string]bool) {
	for _, f := range record.Run.Findings {
		if !f.Stops() || shownRed[f.Test] {
			continue
		}
		j.add(junitCase{
			Class: "canonrun",
			Name:  strings.TrimSpace(fmt.Sprint(f.Code, " ", cmp.Or(f.Test, f.File))),
			File:  repositoryPath(record, f.File),
			Line:  f.Line,
			Error: j.note(string(f.Code), f.Message, []finding.Finding{f}),
		}, 0)
	}
}

// addVerdict adds a case for a run that did not pass for a cause that no finding gives, such as a lacking shard.
func (j *junitBuilder) addVerdict(run *traceability.Run) {
	lacking := lackingFacts(run.Merged)
	explained := finding.AnyStops(run.Findings) && len(lacking) == 0
	if run.Verdict == traceability.Passed || explained {
		return
	}

	message := "the run is " + string(run.Verdict)
	for _, f := range lacking {
		message += ", lacking " + f.text
	}
	j.add(junitCase{Class: "canonrun", Name: "verdict", Error: j.note(string(run.Verdict), message, nil)}, 0)
}

// document returns the suites sorted by name, with their totals.
func (j *junitBuilder) document() junitSuites {
	all := junitSuites{Name: "canonrun"}
	seconds := 0.0
	for _, name := range slices.Sorted(maps.Keys(j.suites)) {
		suite := j.suites[name]
		suite.Time = fmt.Sprintf("%.3f", suite.seconds)

		all.Suites = append(all.Suites, suite)
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Errors += suite.Errors
		seconds += suite.seconds
	}
	all.Time = fmt.Sprintf("%.3f", seconds)
	return all
}

func (j *junitBuilder) caseOf(record *traceability.Record, row traceability.Row, findings []finding.Finding) junitCase {
	c := junitCase{Class: row.Package, Name: row.Name, File: repositoryPath(record, row.File), Line: row.Line}

	var properties []junitProperty
	if covers := SafeLine(strings.Join(row.Covers, ",")); covers != "" {
		properties = append(properties, junitProperty{"requirements", covers})
	}
	if run := SafeLine(row.ReusedFrom); run != "" {
		properties = append(properties, junitProperty{"reused_from", run})
	}
	if len(properties) > 0 {
		c.Properties = &properties
	}

	outcome := strings.TrimSuffix(string(row.Outcome)+": "+row.Reason, ": ")
	message := outcome
	if len(findings) > 0 {
		message = findings[0].Message
	} else if row.Reason == "" && j.stop != "" && j.room > 0 {
		message += ": " + j.stop
		j.room -= 2 * len(j.stop) // A note holds it twice.
	}

	switch row.Outcome {
	case inventory.Passed:
	case inventory.Failed:
		// A forge would fail the job for a failure. A test that only ran a quarantined method has no finding of its own.
		switch excused := quarantined(findings); {
		case len(excused) > 0 && !finding.AnyStops(findings):
			c.Skipped = j.note("quarantined", quarantineText(excused[0]), findings)
		case len(findings) == 0 && record.Run.Verdict == traceability.Passed && row.Kind == inventory.KindScenario:
			c.Skipped = j.note("expected", "it failed, as its test expects", nil)
		case len(findings) == 0 && record.Run.Verdict == traceability.Passed:
			c.Skipped = j.note("quarantined", "it ran a method or spec that is in quarantine", nil)
		default:
			c.Failure = j.note(string(row.Outcome), message, findings)
		}
	case inventory.Flaky:
		note := j.note(string(row.Outcome), message, findings)
		c.Flaky = &junitFlaky{note.Message, note.Type, note.Text}
	case inventory.Unfinished, inventory.NotRun, inventory.Blocked:
		c.Error = j.note(string(row.Outcome), message, findings)
	default:
		c.Skipped = j.note(string(row.Outcome), outcome, nil)
	}
	return c
}

// note holds the findings with their output. Output that no longer fits in the file is cut to a few lines.
func (j *junitBuilder) note(kind, message string, findings []finding.Finding) *junitNote {
	var parts []string
	for _, f := range findings {
		output := f.Output
		if len(output) > j.room {
			output = events.OutputWithin(f, 200, 1)
		}
		j.room -= len(output)
		parts = append(parts, withOutput(f, output))
	}
	return &junitNote{Message: SafeLine(message), Type: kind, Text: Safe(cmp.Or(strings.Join(parts, "\n\n"), message))}
}

// add puts a case in its package's suite. A repeated name gets a number, since GitLab would drop the case.
func (j *junitBuilder) add(c junitCase, seconds float64) {
	s := j.suites[c.Class]
	if s == nil {
		s = &junitSuite{Name: SafeLine(c.Class), names: map[string]int{}}
		j.suites[c.Class] = s
	}

	s.names[c.Name]++
	if s.names[c.Name] > 1 {
		c.Name = fmt.Sprintf("%s (%d)", c.Name, s.names[c.Name])
	}
	c.Class = s.Name
	c.Name = SafeLine(c.Name)
	c.File = SafeLine(c.File)
	c.Time = fmt.Sprintf("%.3f", seconds)

	s.Cases = append(s.Cases, &c)
	s.Tests++
	s.seconds += seconds
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// repositoryPath is what CI systems want: relative to the checkout, not to the root.
func repositoryPath(record *traceability.Record, file string) string {
	if file == "" {
		return ""
	}
	return path.Join(record.Run.Prefix, file)
}
