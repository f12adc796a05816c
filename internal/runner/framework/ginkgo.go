package framework

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// Ginkgo is read from the report that its hook writes as JSON when the suite ends.
var Ginkgo = register(Framework{
	Name: "ginkgo",
	Filters: []string{
		"ginkgo.focus", "ginkgo.skip", "ginkgo.focus-file", "ginkgo.skip-file", "ginkgo.label-filter", "ginkgo.sem-ver-filter",
	},
	Refused: []string{"ginkgo.dry-run", "ginkgo.dryRun"},
	Read:    readGinkgo,

	filter: ginkgoFilter,
	hook:   ginkgoHookFor,
})

func ginkgoHookFor(links func(importPath string) bool) hook {
	h := hook{imports: `canonrun_ginkgo "github.com/onsi/ginkgo/v2"`, body: ginkgoHook}
	if links("github.com/onsi/ginkgo/v2/extensions/globals") {
		h.body += ginkgoResetHook
	}
	return h
}

// ginkgoHook holds for every version of v2. Ginkgo's own JSON report would fail the suite if it could not be written, as when a
// report entry holds a func. This one leaves out the entries, which are its only values of the user's, and never fails a suite.
const ginkgoHook = `
	canonrun_ginkgo.ReportAfterSuite("canonrun", func(report canonrun_ginkgo.Report) {
		report.SpecReports = append(report.SpecReports[:0:0], report.SpecReports...)
		for i := range report.SpecReports {
			report.SpecReports[i].ReportEntries = nil
		}
		data, _ := canonrun_json.Marshal(report)
		canonrun_os.WriteFile(request.Report, data, 0666)
	})
`

// ginkgoResetHook asks for Ginkgo's own report as well, since a flag outlives a reset of Ginkgo's globals and a node does not.
// Where the nodes live, it drops the entries that would keep that report from being written.
const ginkgoResetHook = `
	set("ginkgo.json-report", request.Report)
	canonrun_ginkgo.ReportAfterSuite("canonrun", func(report canonrun_ginkgo.Report) {
		for i, spec := range report.SpecReports {
			if _, err := canonrun_json.Marshal(spec.ReportEntries); err != nil {
				report.SpecReports[i].ReportEntries = nil
			}
		}
	})
`

var startAnchor = regexp.MustCompile(`\\.|\[\^|\^`)

// ginkgoFilter allows for the suite's description, which Ginkgo puts before a spec's text when it matches a filter.
func ginkgoFilter(s Selection) map[string]string {
	afterDescription := func(pattern string) string {
		return startAnchor.ReplaceAllStringFunc(pattern, func(part string) string {
			if part == "^" {
				return " "
			}
			return part
		})
	}
	flags := map[string]string{}
	if s.Run != "" {
		flags["ginkgo.focus"] = afterDescription(s.Run)
	}
	if s.Skip == "" {
		return flags
	}
	// The pattern could match the description, and so every spec. Whole texts cannot.
	var texts []string
	for _, name := range s.Others {
		if !s.selects(name) && !slices.ContainsFunc(s.Names, func(kept string) bool { return strings.HasSuffix(kept, " "+name) }) {
			texts = append(texts, regexp.QuoteMeta(name))
		}
	}
	skip := " (" + strings.Join(texts, "|") + ")$"
	if len(s.Others) == 0 || len(skip) > longestFilter {
		skip = afterDescription(s.Skip)
	}
	flags["ginkgo.skip"] = skip
	return flags
}

type ginkgoSuite struct {
	SuiteSucceeded bool
	SuiteConfig    struct{ DryRun bool }
	SpecReports    []ginkgoSpec
}

type ginkgoSpec struct {
	ContainerHierarchyTexts                       []string
	LeafNodeType, LeafNodeText, State             string
	LeafNodeLocation                              ginkgoPlace
	RunTime                                       time.Duration
	CapturedGinkgoWriterOutput, CapturedStdOutErr string
	NumAttempts, MaxMustPassRepeatedly            int
	Failure                                       ginkgoFailure
	// AdditionalFailures holds, except in early versions, the failures of the attempts before the last.
	AdditionalFailures []struct{ Failure ginkgoFailure }
}

type ginkgoFailure struct {
	Message, ForwardedPanic string
	Location                ginkgoPlace
}

type ginkgoPlace struct {
	FileName   string
	LineNumber int
}

// text is Ginkgo's FullText. Old versions keep the space of an empty container, which would give a spec two names.
func (s ginkgoSpec) text() string {
	texts := append(slices.Clone(s.ContainerHierarchyTexts), s.LeafNodeText)
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

func readGinkgo(x Execution) ([]events.Case, error) {
	suite, err := openGinkgo(x.Report)
	if err != nil {
		return nil, err
	}
	// Ginkgo gives no reason for a spec that it never started.
	unstarted := events.Case{End: events.Skip, Output: "a filter in the suite's code leaves it out", LeftOut: true}
	failedOutsideSpecs := false
	for _, s := range suite.SpecReports {
		if s.LeafNodeType != "It" && s.State != "passed" && s.State != "skipped" {
			failedOutsideSpecs = true
		}
		if strings.HasSuffix(s.LeafNodeType, "BeforeSuite") && s.State == "skipped" {
			unstarted = events.Case{End: events.Skip, Output: s.Failure.Message}
		}
	}
	var found []events.Case
	for _, s := range suite.SpecReports {
		var c events.Case
		switch idle := s.State == "pending" || s.State == "skipped" && s.Failure.Message == ""; {
		case s.LeafNodeType != "It", idle && (Filtered(x.Args) || !x.Selection.selects(s.text())):
			continue
		case s.State == "passed":
			c.End = events.Pass
			c.Retries, c.Output = s.retries()
		case s.State == "pending":
			c.End = events.Skip
			c.Output = "it is pending"
		case idle && suite.SuiteSucceeded:
			c = unstarted
		case idle:
			c.End = events.Skip
			c.Output = "a filter in the suite's code, or a failure before it, leaves it out"
		case s.State == "skipped":
			c.End = events.Skip
			c.Output = s.Failure.Message
		default:
			c.End = events.Fail
			c.Output = s.explain(s.Failure)
			c.Aborted = s.State != "failed" || failedOutsideSpecs
		}
		c.Name = cmp.Or(s.text(), "(no text)")
		c.File = s.LeafNodeLocation.FileName
		c.Line = s.LeafNodeLocation.LineNumber
		c.Elapsed = s.RunTime.Round(time.Millisecond).Seconds()
		found = append(found, c)
	}
	return found, nil
}

// retries returns how often a spec that passed had failed before, and the first of those failures.
// Under MustPassRepeatedly, a further attempt follows only a pass.
func (s ginkgoSpec) retries() (count int, output string) {
	if s.NumAttempts < 2 || s.MaxMustPassRepeatedly > 0 {
		return 0, ""
	}
	if len(s.AdditionalFailures) > 0 {
		output = s.explain(s.AdditionalFailures[0].Failure)
	}
	return s.NumAttempts - 1, output
}

// explain ends with the failure's message, placed as t.Error would place it.
func (s ginkgoSpec) explain(failure ginkgoFailure) string {
	var out events.Excerpt
	if logged := s.CapturedStdOutErr + s.CapturedGinkgoWriterOutput; logged != "" {
		out.Add(strings.TrimSuffix(logged, "\n") + "\n")
	}
	message := strings.TrimSpace(cmp.Or(failure.Message, s.State) + "\n" + failure.ForwardedPanic)
	at := failure.Location
	out.Add(fmt.Sprintf("    %s:%d: %s\n", path.Base(at.FileName), at.LineNumber, strings.ReplaceAll(message, "\n", "\n        ")))
	return out.String()
}

func openGinkgo(report string) (ginkgoSuite, error) {
	data, err := os.ReadFile(report)
	if err != nil {
		return ginkgoSuite{}, errors.New("there is no report from Ginkgo, so RunSpecs was not called or did not end")
	}
	// Ginkgo's own report is a list of one suite.
	data = bytes.Trim(bytes.TrimSpace(data), "[]")
	var suite ginkgoSuite
	if err := json.Unmarshal(data, &suite); err != nil {
		return ginkgoSuite{}, errors.New("the report from Ginkgo is cut short")
	}
	if suite.SuiteConfig.DryRun {
		return ginkgoSuite{}, errors.New("the suite's code asks Ginkgo for a dry run, in which every spec passes unrun")
	}
	return suite, nil
}
