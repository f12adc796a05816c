package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

// An Ending is what a command prints once a run is sealed: its Body, and then as the last line its Verdict.
type Ending struct {
	Record *traceability.Record
	Style  Style
	// Folder is where the evidence lies, and Name how a command names the run.
	Folder, Name string
	// Rerun is a command that runs all failures again, or "".
	Rerun string

	// Terminal leaves out the facts that only a log needs, and Brief nearly all, as at the desk.
	Terminal, Brief bool
	// Quiet shows only the start of each error.
	Quiet bool
	// OutputShown says that what failed tests printed has been shown already.
	OutputShown bool
}

func (e Ending) passed() bool { return e.Record.Run.Verdict == traceability.Passed }

// Body holds the findings, the review and the facts.
func (e Ending) Body() string {
	run := &e.Record.Run
	if e.Quiet {
		return quietFindings(run.Findings, e.Style) + failedNames(e.Record.Traceability.Tests) + factLines(quarantineFacts(run.Findings))
	}
	if e.Brief && e.passed() {
		return reviewSummary(run.Review, e.Style, traceability.RunFile) + factLines(quarantineFacts(run.Findings))
	}

	findings := e.findings()
	text := Findings(findings, e.Style, traceability.RunFile) + reviewSummary(run.Review, e.Style, traceability.RunFile)
	if slices.ContainsFunc(findings, events.IsCut) {
		text += fmt.Sprintf("\nSome output was too long to print. `canonrun show %s TEST` has all of it.\n", SafeLine(e.Name))
	}
	return text + "\n" + factLines(e.facts())
}

// findings returns the run's as they are printed.
func (e Ending) findings() []finding.Finding {
	all := slices.Clone(e.Record.Run.Findings)
	for i, f := range all {
		if e.OutputShown && !f.Unshown {
			f = withoutShownOutput(f)
		}
		if e.Brief && f.Rerun != "" && e.rerunsSeveral() {
			f.Remedy = ""
		}
		all[i] = f
	}
	if e.Record.Run.Flags.Short {
		return joinSkips(all)
	}
	return all
}

func (e Ending) rerunsSeveral() bool {
	commands := map[string]bool{}
	for _, f := range e.Record.Run.Findings {
		if f.Rerun != "" && f.Stops() {
			commands[f.Rerun] = true
		}
	}
	if len(commands) == 0 && !e.Brief { // Tests may still lack an outcome.
		return e.Rerun != ""
	}
	return e.Rerun != "" && len(commands) > 1
}

// withoutShownOutput leaves a finding about a running test only the stacks that were picked for it.
func withoutShownOutput(f finding.Finding) finding.Finding {
	shown := finding.Rules{traceability.TestFailed, traceability.PackageFailed, traceability.MissingOutcome, traceability.FlakyTest}
	hasStacks := slices.ContainsFunc(f.Failures, func(failure finding.Failure) bool { return failure.Stacks != "" })
	if _, isShown := shown.Lookup(f.Code); !isShown && !hasStacks {
		return f
	}
	f.Output = ""
	for _, failure := range f.Failures {
		f.Output += failure.Stacks
	}
	f.Failures = nil
	return f
}

// joinSkips makes one warning of those about skipped tests.
func joinSkips(all []finding.Finding) []finding.Finding {
	isSkip := func(f finding.Finding) bool {
		return f.Code == traceability.SkippedTest.Code && standing(f) == "warning"
	}
	others := slices.DeleteFunc(slices.Clone(all), isSkip)
	if len(others) == len(all) {
		return all
	}
	joined := traceability.SkippedTest.New(finding.Count(len(all)-len(others), "skip") + " under -short").Fix("")
	joined.Severity = finding.Warn
	return append(others, joined)
}

func (e Ending) facts() []fact {
	all := quarantineFacts(e.Record.Run.Findings)
	if !e.Brief {
		all = append(allFacts(e.Record), fact{"evidence", e.Folder})
	}
	if e.Terminal {
		all = forTerminal(all, &e.Record.Run)
	}
	all = append(all, orderFacts(e.Record.Run.Findings)...)
	if e.rerunsSeveral() {
		all = append(all, fact{"rerun", e.Rerun})
	}
	return all
}

// forTerminal drops what someone who has just typed the command knows already.
func forTerminal(all []fact, run *traceability.Run) []fact {
	for i, f := range all {
		switch f.label {
		case "root", "lock":
			all[i].text = ""
		case "commit":
			if run.Problem == "" {
				all[i].text = ""
			}
		case "time":
			all[i].text, _, _ = strings.Cut(f.text, "; binaries")
		case "partial":
			if run.Flags.Selects() || len(run.Flags.Packages) > 0 {
				all[i].text = ""
			}
		}
	}
	return all
}

// Verdict counts only what was selected. Where the body leaves the warnings out, it names them.
func (e Ending) Verdict() string {
	run := &e.Record.Run
	counts := maps.Clone(run.Counts)
	if counts[inventory.NotSelected] > 0 {
		delete(counts, inventory.NotSelected)
		delete(counts, inventory.Excluded)
	}

	if e.Brief {
		delete(counts, inventory.CompileOnly)
	}

	text := withQuarantine(outcomeCounts(counts), run.Findings) + otherErrors(run.Findings)
	if run.Verdict == traceability.Passed && counts[inventory.Failed] > 0 && len(quarantined(run.Findings)) == 0 {
		text += "; each failure is a scenario that its test expects to fail"
	}
	if e.Brief && e.passed() && !e.Quiet {
		text += warningsInALine(run.Findings, e.Style)
	}
	return verdictLine(e.Style, e.passed(), string(run.Verdict), text)
}

// otherErrors names the errors that the counts of tests do not tell of.
func otherErrors(findings []finding.Finding) string {
	var codes []string
	for _, group := range groupByCode(byStanding(findings)["error"]) {
		if code := group[0].Code; code != traceability.TestFailed.Code {
			codes = append(codes, fmt.Sprintf("%d %s", len(group), code))
		}
	}
	if len(codes) == 0 {
		return ""
	}
	return "; errors: " + strings.Join(codes, ", ")
}

// warningsInALine gives the first warning, and counts the rest. The counts of tests have told of the skips.
func warningsInALine(findings []finding.Finding, style Style) string {
	warnings := slices.DeleteFunc(byStanding(findings)["warning"], func(f finding.Finding) bool {
		return f.Code == traceability.SkippedTest.Code
	})
	if len(warnings) == 0 {
		return ""
	}

	text := "; " + strings.TrimSuffix(headline(warnings[0], style), "\n")
	if len(warnings) == 1 {
		return text
	}
	var codes []string
	for _, group := range groupByCode(warnings[1:]) {
		codes = append(codes, string(group[0].Code))
	}
	return fmt.Sprintf("%s, and %d more [%s] in `canonrun show`", text, len(warnings)-1, strings.Join(codes, ", "))
}

// NoPackage stands in events for the package of an error that concerns none.
const NoPackage = "canonrun"

// BeyondEvents returns, by import path, the text of all that keeps a run from passing and that no failed test shows.
func BeyondEvents(record *traceability.Record) map[string]string {
	run := &record.Run
	packageIn := map[string]string{}
	for _, row := range record.Traceability.Tests {
		if row.Kind == inventory.KindScenario { // Its folder need not be its package's.
			packageIn[row.File] = row.Package
		} else {
			packageIn[path.Dir(row.File)] = row.Package
		}
	}

	texts := map[string]string{}
	errors := byStanding(run.Findings)["error"]
	for _, f := range errors {
		if f.Code != traceability.TestFailed.Code {
			importPath := cmp.Or(packageIn[f.File], packageIn[path.Dir(f.File)], NoPackage)
			if f.File == "" {
				importPath = NoPackage
			}
			texts[importPath] += strings.TrimPrefix(Findings([]finding.Finding{f}, Style{}, ""), "\n")
		}
	}
	if len(errors) == 0 && run.Verdict != traceability.Passed {
		texts[NoPackage] = "the run was " + string(run.Verdict) + "\n"
	}
	return texts
}
