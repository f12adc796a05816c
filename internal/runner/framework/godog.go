package framework

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/gherkin"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// Godog is read from the results that godog stores for its formatters. The hook copies them into a report, a line of JSON at a time.
var Godog = register(Framework{
	Name:    "godog",
	Filters: []string{"godog.tags", "godog.t", "godog.paths"},
	Read:    readGodog,

	hook: godogHookFor,
})

func godogHookFor(links func(importPath string) bool) hook {
	// Before v0.12, godog shows its results to no formatter but its own. Those versions have no such package, or older messages.
	if !links("github.com/cucumber/godog/formatters") || links("github.com/cucumber/messages-go/v10") {
		return hook{body: `canonrun_os.WriteFile(request.Report, []byte("{\"Unsupported\":true}\n"), 0666)`}
	}
	return hook{imports: godogImports, body: godogBody, declarations: godogDeclarations}
}

const godogImports = `
	canonrun_io "io"
	canonrun_reflect "reflect"
	canonrun_runtime "runtime"
	canonrun_strings "strings"
	canonrun_sync "sync"
	_ "unsafe"

	canonrun_godog "github.com/cucumber/godog"
`

// godogBody wraps each registered formatter, since a suite's options are out of reach and no flag need be bound to them.
// Only godog's own call gets the wrapper: other code may count on the formatter's type.
const godogBody = `
	canonrun_report = request.Report
	for _, entry := range canonrun_formatters {
		build := entry.build
		entry.build = func(suite string, out canonrun_io.Writer) canonrun_godog.Formatter {
			if _, file, _, _ := canonrun_runtime.Caller(1); !canonrun_strings.HasSuffix(file, "/formatters/fmt_multi.go") {
				return build(suite, out)
			}
			return &canonrun_formatter{Formatter: build(suite, out), canonrun_base: canonrun_base{canonrun_godog.NewBaseFmt(suite, out)}}
		}
	}
`

// godogDeclarations hold from v0.12.0 to v0.16.0, and name no type of Cucumber's messages, whose import path changes.
// Should the list of formatters lose its name, the variable stays empty and there is no report.
const godogDeclarations = `
//go:linkname canonrun_formatters github.com/cucumber/godog/formatters.registeredFormatters
var canonrun_formatters []*struct {
	name, description string
	build             canonrun_godog.FormatterFunc
}

var (
	canonrun_report string
	canonrun_lock   canonrun_sync.Mutex
	canonrun_count  int
	// It holds the storage of each running suite, which may have several formatters.
	canonrun_running canonrun_sync.Map
)

// The base lies deeper than the formatter, so it provides only SetStorage, whose parameter has a type internal to godog.
type canonrun_base struct{ *canonrun_godog.BaseFmt }

type canonrun_formatter struct {
	canonrun_godog.Formatter
	canonrun_base
	suite int
}

func canonrun_write(line map[string]interface{}) {
	canonrun_lock.Lock()
	defer canonrun_lock.Unlock()
	data, _ := canonrun_json.Marshal(line)
	if file, err := canonrun_os.OpenFile(canonrun_report, canonrun_os.O_WRONLY|canonrun_os.O_CREATE|canonrun_os.O_APPEND, 0666); err == nil {
		file.Write(append(data, '\n'))
		file.Close()
	}
}

func (f *canonrun_formatter) TestRunStarted() {
	if set := canonrun_reflect.ValueOf(f.Formatter).MethodByName("SetStorage"); set.IsValid() {
		storage := canonrun_reflect.ValueOf(f.Storage)
		if set.Type().NumIn() == 1 && set.Type().In(0) == storage.Type() {
			set.Call([]canonrun_reflect.Value{storage})
		}
	}
	if _, second := canonrun_running.LoadOrStore(f.Storage, true); !second {
		canonrun_lock.Lock()
		canonrun_count++
		f.suite = canonrun_count
		canonrun_lock.Unlock()
		stacks := make([]byte, 1<<20)
		canonrun_write(map[string]interface{}{"Suite": f.suite, "Stacks": string(stacks[:canonrun_runtime.Stack(stacks, true)])})
	}
	f.Formatter.TestRunStarted()
}

func (f *canonrun_formatter) Summary() {
	defer f.Formatter.Summary()
	if f.suite == 0 {
		return
	}
	canonrun_running.Delete(f.Storage)
	started := map[string]interface{}{}
	for _, result := range f.Storage.MustGetPickleResults() {
		started[result.PickleID] = result.StartedAt
	}
	var features []interface{}
	for _, feature := range f.Storage.MustGetFeatures() {
		var pickles []interface{}
		for _, pickle := range feature.Pickles {
			results := map[string]interface{}{}
			for _, result := range f.Storage.MustGetPickleStepResultsByPickleID(pickle.Id) {
				problem := ""
				if result.Err != nil {
					problem = result.Err.Error()
				}
				results[result.PickleStepID] = map[string]interface{}{"Status": result.Status.String(), "Error": problem, "Ended": result.FinishedAt}
			}
			pickles = append(pickles, map[string]interface{}{"Pickle": pickle, "Started": started[pickle.Id], "Results": results})
		}
		features = append(features, map[string]interface{}{
			"URI": feature.Uri, "Content": feature.Content, "Feature": feature.Feature, "Pickles": pickles,
		})
	}
	canonrun_write(map[string]interface{}{"Suite": f.suite, "Ended": true, "Features": features})
}
`

// A godogLine says that a suite started, that one ended, or that godog is too old to tell.
type godogLine struct {
	Suite int
	// Stacks holds all goroutines at the start, the suite's own first.
	Stacks      string
	Ended       bool
	Features    []godogFeature
	Unsupported bool
}

type godogFeature struct {
	URI     string
	Content []byte
	Feature gherkinNode
	// Pickles holds the scenarios that the suite's paths and tags select.
	Pickles []godogPickle
}

// A gherkinNode is any part of a document, as godog's own parser read it.
type gherkinNode struct {
	ID, Language                  string
	Location                      struct{ Line int }
	Rule, Scenario                *gherkinNode
	Children, Examples, TableBody []gherkinNode
}

type godogPickle struct {
	Pickle struct {
		ID, Name string
		// AstNodeIDs ends with the id of the scenario, or of its row of examples.
		AstNodeIDs []string
		Steps      []struct{ ID, Text string }
	}
	Started *time.Time
	// Results holds those of the steps, by id.
	Results map[string]struct {
		Status, Error string
		Ended         time.Time
	}
}

// A godogSuite is one call of TestSuite.Run.
type godogSuite struct {
	runner string
	end    godogLine
}

func readGodog(x Execution) ([]events.Case, error) {
	data, err := os.ReadFile(x.Report)
	if errors.Is(err, fs.ErrNotExist) { // No suite started.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseGodog(data, x.Runners, startsOf(x)), nil
}

// startsOf counts how often each top-level test began.
func startsOf(x Execution) map[string]int {
	starts := map[string]int{}
	for e := range x.Events {
		if e.Action == events.Run && !strings.Contains(e.Test, "/") {
			starts[e.Test]++
		}
	}
	return starts
}

// parseGodog passes over a line that it cannot decode, which leaves its suite without an end or without a start.
func parseGodog(data []byte, runners []string, starts map[string]int) (found []events.Case) {
	var suites []*godogSuite
	running := map[int]*godogSuite{}
	total := map[string]int{}
	for text := range bytes.Lines(data) {
		var line godogLine
		switch err := json.Unmarshal(text, &line); {
		case err != nil:
		case line.Unsupported:
			for _, name := range runners {
				found = append(found, events.Case{Runner: name, Suite: events.SuiteUnreported})
			}
			return found
		case !line.Ended:
			suite := &godogSuite{runner: runnerIn(line.Stacks, starts)}
			suites = append(suites, suite)
			running[line.Suite] = suite
			total[suite.runner]++
		case running[line.Suite] != nil:
			running[line.Suite].end = line
		}
	}

	done := map[string]int{}
	for _, suite := range suites {
		// Under --count, each start of a test runs the same number of suites.
		start := done[suite.runner] * starts[suite.runner] / total[suite.runner]
		done[suite.runner]++
		for _, c := range suite.cases() {
			c.Runner = suite.runner
			c.Start = start
			found = append(found, c)
		}
	}
	return found
}

var (
	stackFunction = regexp.MustCompile(`(?m)^\S*?\.(Test[\pL\pN_]*)[.(]`)
	stackCreator  = regexp.MustCompile(`(?m)^created by .* in (goroutine \d+)$`)
)

// runnerIn returns the test that the first goroutine works for, or "". It is named in that one's stack, or in an ancestor's.
func runnerIn(stacks string, starts map[string]int) (runner string) {
	goroutines := strings.Split(stacks, "\n\n")
	stack := goroutines[0]
	for range goroutines {
		isMain := strings.Contains(stack, "\nmain.main()")
		if isMain && strings.Contains(stack, "\ntesting.(*M).Run(") {
			break
		} else if isMain {
			return inventory.MainName
		}
		for _, match := range stackFunction.FindAllStringSubmatch(stack, -1) {
			if starts[match[1]] > 0 {
				runner = match[1] // The outermost stands.
			}
		}

		creator := stackCreator.FindStringSubmatch(stack)
		i := slices.IndexFunc(goroutines, func(g string) bool { return creator != nil && strings.HasPrefix(g, creator[1]+" ") })
		if i < 0 {
			break
		}
		stack = goroutines[i]
	}
	return runner
}

// cases returns the suite's scenarios, and last the entry that says how the suite ended.
func (s *godogSuite) cases() (found []events.Case) {
	if !s.end.Ended {
		return []events.Case{{Suite: events.SuiteCut}}
	}
	end := events.SuiteEmpty
	ids := map[string]bool{}
	for _, feature := range s.end.Features {
		names := feature.names()
		for _, p := range feature.Pickles {
			nodes := p.Pickle.AstNodeIDs
			// With both Paths and FeatureContents godog gives two scenarios one id, and so mixes up their results.
			if len(nodes) == 0 || names[nodes[len(nodes)-1]].Name == "" || ids[p.Pickle.ID] {
				return []events.Case{{Suite: events.SuiteUnreported}}
			}
			ids[p.Pickle.ID] = true
			end = events.SuiteWhole

			if c, ran := p.outcome(); ran {
				scenario := names[nodes[len(nodes)-1]]
				c.Kind = inventory.KindScenario
				c.Name = scenario.Name
				c.Subtest = p.Pickle.Name
				c.File = lineSuffix.ReplaceAllString(feature.URI, "")
				c.Line = scenario.Line
				found = append(found, c)
			}
		}
	}
	return append(found, events.Case{Suite: end})
}

// lineSuffix is how a path asks for one scenario of a file.
var lineSuffix = regexp.MustCompile(`:\d+$`)

// names returns the scenarios as the inventory names them, by the ids that godog gave their nodes. Lines join the two.
func (f godogFeature) names() map[string]gherkin.Scenario {
	scenarios, _ := gherkin.Parse(f.Content, f.Feature.Language) // The caller misses the names.
	atLine := map[int]gherkin.Scenario{}
	for _, s := range scenarios {
		atLine[s.Line] = s
	}

	names := map[string]gherkin.Scenario{}
	var walk func(n *gherkinNode)
	walk = func(n *gherkinNode) {
		if n == nil {
			return
		}
		names[n.ID] = atLine[n.Location.Line]
		walk(n.Rule)
		walk(n.Scenario)
		for _, child := range slices.Concat(n.Children, n.Examples, n.TableBody) {
			walk(&child)
		}
	}
	walk(&f.Feature)
	return names
}

// outcome is a pass only if every step passed. ran is false for a scenario whose subtest go left out.
func (p godogPickle) outcome() (c events.Case, ran bool) {
	switch {
	case p.Started == nil:
		return events.Case{End: events.Skip, Output: "its suite stopped at a failure before it"}, true
	case len(p.Pickle.Steps) == 0:
		return events.Case{End: events.Skip, Output: "it has no steps"}, true
	case len(p.Results) == 0:
		return c, false
	}

	c.End = events.Pass
	for _, step := range p.Pickle.Steps {
		result := p.Results[step.ID]
		c.Elapsed = max(c.Elapsed, result.Ended.Sub(*p.Started).Round(time.Millisecond).Seconds())
		switch result.Status {
		case "passed":
		case "failed", "ambiguous":
			c.End = events.Fail
			c.Output = fmt.Sprintf("the step %q failed: %s\n", step.Text, cmp.Or(result.Error, "a hook before it failed"))
			return c, true
		default:
			if c.End == events.Pass {
				c.End = events.Skip
				c.Output = fmt.Sprintf("the step %q is %s", step.Text, cmp.Or(result.Status, "without a result"))
			}
		}
	}
	return c, true
}
