package framework

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// Ginkgo is read from the JSON report that every version of v2 writes when its suite ends.
var Ginkgo = register(Framework{
	Name: "ginkgo",
	Filters: []string{
		"ginkgo.focus", "ginkgo.skip", "ginkgo.focus-file", "ginkgo.skip-file", "ginkgo.label-filter", "ginkgo.sem-ver-filter",
	},
	Refused: []string{"ginkgo.dry-run", "ginkgo.dryRun"},
	Flags:   ginkgoFlags,
	Read:    readGinkgo,
})

const ginkgoReportFlag = "-ginkgo.json-report"

var startAnchor = regexp.MustCompile(`\\.|\[\^|\^`)

// ginkgoFlags allows for the suite's description, which Ginkgo puts before a spec's text when it matches a filter.
func ginkgoFlags(report string, s Selection) []string {
	afterDescription := func(pattern string) string {
		return startAnchor.ReplaceAllStringFunc(pattern, func(part string) string {
			if part == "^" {
				return " "
			}
			return part
		})
	}
	flags := []string{ginkgoReportFlag + "=" + report}
	if s.Run != "" {
		flags = append(flags, "-ginkgo.focus="+afterDescription(s.Run))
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
	return append(flags, "-ginkgo.skip="+skip)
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
	Failure                                       struct {
		Message, ForwardedPanic string
		Location                ginkgoPlace
	}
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
	suite, err := openGinkgo(x)
	if err != nil {
		return nil, err
	}
	// Ginkgo gives no reason for a spec that it never started.
	unstarted := events.Case{End: events.Skip, Output: "a filter in the suite's code leaves it out", LeftOut: true}
	for _, s := range suite.SpecReports {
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
			c.Output = s.failure()
		}
		c.Name = cmp.Or(s.text(), "(no text)")
		c.File = s.LeafNodeLocation.FileName
		c.Line = s.LeafNodeLocation.LineNumber
		c.Elapsed = s.RunTime.Round(time.Millisecond).Seconds()
		found = append(found, c)
	}
	return found, nil
}

// failure ends with the message, placed as t.Error would place it.
func (s ginkgoSpec) failure() string {
	var out events.Excerpt
	if logged := s.CapturedStdOutErr + s.CapturedGinkgoWriterOutput; logged != "" {
		out.Add(strings.TrimSuffix(logged, "\n") + "\n")
	}
	message := strings.TrimSpace(cmp.Or(s.Failure.Message, s.State) + "\n" + s.Failure.ForwardedPanic)
	at := s.Failure.Location
	out.Add(fmt.Sprintf("    %s:%d: %s\n", path.Base(at.FileName), at.LineNumber, strings.ReplaceAll(message, "\n", "\n        ")))
	return out.String()
}

func openGinkgo(x Execution) (ginkgoSuite, error) {
	name := x.ginkgoReport()
	data, err := os.ReadFile(name)
	if err != nil {
		return ginkgoSuite{}, errors.New("there is no report from Ginkgo, so RunSpecs was not called or did not end")
	}
	var suites []ginkgoSuite
	if err := json.Unmarshal(data, &suites); err != nil || len(suites) != 1 {
		return ginkgoSuite{}, errors.New("the report from Ginkgo is cut short, or is not that of one suite")
	}
	if suites[0].SuiteConfig.DryRun {
		return ginkgoSuite{}, errors.New("the suite's code asks Ginkgo for a dry run, in which every spec passes unrun")
	}
	if info, err := os.Stat(name); name != x.Report && (err != nil || info.ModTime().Before(x.Began)) {
		return ginkgoSuite{}, errors.New("the report from Ginkgo is that of an earlier run")
	}
	return suites[0], nil
}

// ginkgoReport is where the report goes. The user's own flag comes last, and so wins.
func (x Execution) ginkgoReport() string {
	name := x.Report
	for i, arg := range x.Args {
		flag, value, joined := strings.Cut(arg, "=")
		if flag != ginkgoReportFlag && flag != "-"+ginkgoReportFlag {
			continue
		}
		if name = value; !joined && i+1 < len(x.Args) {
			name = x.Args[i+1]
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(x.Folder, name)
		}
	}
	return name
}
