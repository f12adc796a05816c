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
	names   map[string]int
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

type junit struct {
	suites map[string]*junitSuite
	room   int
}

// junitReport renders junit.xml. A case with no child is green, so every owed test
// without a pass, and every other finding that stops the gate, is an error.
func junitReport(record *traceability.Record) ([]byte, error) {
	var out bytes.Buffer
	err := writeJUnit(&out, record)
	return out.Bytes(), err
}

func writeJUnit(w io.Writer, record *traceability.Record) error {
	j := junit{suites: map[string]*junitSuite{}, room: junitOutput}
	byTest := map[string][]finding.Finding{}
	for _, f := range record.Run.Findings {
		if f.Stops() && f.Code != traceability.SkippedTest.Code || f.Code == traceability.FlakyTest.Code {
			byTest[f.Test] = append(byTest[f.Test], f)
		}
	}
	reported := map[string]bool{}
	for _, row := range record.Traceability.Tests {
		// The run that selects it reports it, and readers that join shards keep only one case of a name.
		if row.Outcome != inventory.NotSelected {
			c := j.caseOf(record, row, byTest[row.ID])
			reported[row.ID] = reported[row.ID] || c.Failure != nil || c.Error != nil
			j.add(c, elapsed(&row))
		}
	}
	for _, f := range record.Run.Findings {
		if f.Stops() && !reported[f.Test] {
			j.add(junitCase{
				Class: "canonrun", Name: strings.TrimSpace(fmt.Sprint(f.Code, " ", cmp.Or(f.Test, f.File))),
				File: repositoryPath(record, f.File), Line: f.Line, Error: j.note(string(f.Code), f.Message, []finding.Finding{f}),
			}, 0)
		}
	}
	if run := record.Run; run.Verdict != traceability.Passed && !finding.AnyStops(run.Findings) {
		message := "the run is " + string(run.Verdict)
		for _, f := range lackingFacts(run.Merged) {
			message += ", lacking " + f.text
		}
		j.add(junitCase{Class: "canonrun", Name: "verdict", Error: j.note(string(run.Verdict), message, nil)}, 0)
	}
	all := junitSuites{Name: "canonrun"}
	seconds := 0.0
	for _, name := range slices.Sorted(maps.Keys(j.suites)) {
		s := j.suites[name]
		s.Time = fmt.Sprintf("%.3f", s.seconds)
		seconds = seconds + s.seconds
		all.Suites = append(all.Suites, s)
		all.Tests = all.Tests + s.Tests
		all.Failures = all.Failures + s.Failures
		all.Errors = all.Errors + s.Errors
	}
	all.Time = fmt.Sprintf("%.3f", seconds)
	out := bufio.NewWriterSize(w, 64<<10) // Flush reports a failed write.
	_, _ = out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	err := encoder.Encode(all)
	_ = out.WriteByte('\n')
	return cmp.Or(err, out.Flush())
}

func (j *junit) caseOf(record *traceability.Record, row traceability.Row, findings []finding.Finding) junitCase {
	c := junitCase{Class: row.Package, Name: row.Name, File: repositoryPath(record, row.File), Line: row.Line}
	properties := []junitProperty{{"requirements", SafeLine(strings.Join(row.Covers, ","))}, {"reused_from", SafeLine(row.ReusedFrom)}}
	if properties = slices.DeleteFunc(properties, func(p junitProperty) bool { return p.Value == "" }); len(properties) > 0 {
		c.Properties = &properties
	}
	outcome := strings.TrimSuffix(string(row.Outcome)+": "+row.Reason, ": ")
	message := outcome
	if len(findings) > 0 {
		message = findings[0].Message
	}
	switch row.Outcome {
	case inventory.Passed:
	case inventory.Failed:
		c.Failure = j.note(string(row.Outcome), message, findings)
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

func (j *junit) note(kind, message string, findings []finding.Finding) *junitNote {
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

// add numbers a repeated name, which GitLab would drop.
func (j *junit) add(c junitCase, seconds float64) {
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
	s.Tests = s.Tests + 1
	s.seconds = s.seconds + seconds
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func elapsed(row *traceability.Row) (seconds float64) {
	for _, attempt := range row.Attempts {
		seconds += attempt.Elapsed
	}
	return seconds
}

// repositoryPath is what CI systems want: relative to the checkout, not to the root.
func repositoryPath(record *traceability.Record, file string) string {
	if file == "" {
		return ""
	}
	return path.Join(record.Run.Prefix, file)
}
