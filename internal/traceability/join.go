package traceability

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/framework"
	"github.com/canonrun/canonrun/internal/tree"
)

var LeakedProcess = finding.Rule{
	Code: "leaked-process", Severity: finding.Warn,
	What:   "A process outlived the test binary that started it, and canonrun ended it.",
	Why:    "A survivor holds ports and files, and the next run may talk to it.",
	Remedy: "Stop the process and wait for it in t.Cleanup.",
}

// A join gathers the executions of one run.
type join struct {
	inv      *inventory.Inventory
	observed *observation.Observations
	// manifest is empty if the run had none that could be read. dispositions are those of its lock.
	manifest     *manifest.Manifest
	dispositions []manifest.Disposition
	// coverage is nil if the run has no profile.
	coverage *coverage.Profile
	rows     []Row
	folders  map[string]*folder
	// undeclared holds the rows of the cases that no source declares.
	undeclared []*Row
	// missingShards holds, in a merge, those of the group that it lacks.
	missingShards []int
	filter        inventory.Filter
	// whole keeps far more of the tests' output than the sealed reports have.
	whole bool
	// filtersSubtests says that the command line can have left out subtests.
	filtersSubtests bool
	findings        []finding.Finding
	// missingSubtests holds findings that stand unless the run was told to stop.
	missingSubtests []finding.Finding
	// interrupted names the tests that were running when a signal came.
	interrupted []string
}

// A folder holds what concerns one test binary.
type folder struct {
	// owed holds the top-level rows that need an outcome, by name. A name has two where a package and its external tests declare it.
	owed map[string][]*Row
	// leftOut holds the tests that need none, by name.
	leftOut map[string]*inventory.Test
	// starts holds each time that a top-level test began, by name, and firstIn the execution in which it first did.
	starts  map[string][]start
	firstIn map[string]*observation.Execution
	// methods holds the suites' methods that are built, by the name of a runner.
	methods map[string][]*Row
	// cases holds, by name, the rows whose outcomes a framework reports.
	cases map[string][]*Row
	// suites holds how the suites of scenarios ended, by the name of their runner.
	suites map[string][]events.SuiteEnd
	// methodStarts holds, for each start of a method, the rows that it can belong to.
	methodStarts [][]*Row
	// suiteRan says how sure it is that a suite ran, by the name of its type.
	suiteRan map[string]certainty
	// nestsRuns says that a test runs others with testing.RunTests.
	nestsRuns bool
	// raced says that the race detector reported a race, and failed that some test failed.
	raced, failed bool
	// ended says why the binary may not have reached its tests.
	ended string
	// lacksFlag says that it did not know one of the arguments, which a finding says.
	lacksFlag bool
}

func (j *join) folder(dir string) *folder {
	if j.folders[dir] == nil {
		j.folders[dir] = &folder{
			owed: map[string][]*Row{}, leftOut: map[string]*inventory.Test{}, starts: map[string][]start{},
			methods: map[string][]*Row{}, cases: map[string][]*Row{}, suiteRan: map[string]certainty{},
			firstIn: map[string]*observation.Execution{}, suites: map[string][]events.SuiteEnd{},
		}
	}
	return j.folders[dir]
}

func newJoin(inv *inventory.Inventory, observed *observation.Observations) *join {
	if observed.Shard != nil && observed.Plan != nil {
		inv = inv.ForShard(observed.Plan, observed.Shard.Spec)
	}
	j := &join{inv: inv, observed: observed, rows: make([]Row, len(inv.Tests)), folders: map[string]*folder{}}
	for i := range inv.Tests {
		j.rows[i] = j.newRow(&inv.Tests[i])
		j.folder(inv.Tests[i].Dir()).index(&j.rows[i])
	}

	j.filter, _ = inventory.NewFilter(observed.Flags.Run, observed.Flags.Skip) // The gate has checked them.
	j.filter, _ = j.filter.Measuring(observed.Flags.Bench, observed.Flags.Fuzz, observed.Flags.Repeats())
	j.filtersSubtests = j.filter.Deep() || framework.Filtered(observed.Flags.Args)
	return j
}

// index enters a new row in the folder's maps. A test that is left out gets its outcome here.
func (pkg *folder) index(row *Row) {
	t := row.declared
	if !t.Owed() {
		row.Outcome = t.LeftOut.Outcome
		row.Reason = t.LeftOut.Reason
		pkg.leftOut[t.Name] = row.declared
	} else if !t.Kind.Inner() {
		pkg.owed[t.Name] = append(pkg.owed[t.Name], row)
	}

	pkg.nestsRuns = pkg.nestsRuns || t.NestsRuns
	if t.IsCase() && row.Outcome != inventory.Excluded {
		pkg.cases[t.Name] = append(pkg.cases[t.Name], row)
	}
	for _, runner := range t.Runners {
		if row.Outcome != inventory.Excluded {
			pkg.methods[runner] = append(pkg.methods[runner], row)
		}
	}
}

func (j *join) newRow(t *inventory.Test) Row {
	return Row{
		ID: t.ID, Outcome: inventory.NotRun, Package: t.Package, Name: t.Name, Kind: t.Kind, Role: t.Role,
		File: t.File, Line: t.Line, SHA256: j.inv.Sources[t.File], declared: t,
		Level: cmp.Or(t.Level, manifest.Unclassified), Layers: t.Layers, Scope: t.Scope, Real: t.Real, Simulated: t.Simulated,
	}
}

func (j *join) report(f finding.Finding) { j.findings = append(j.findings, f) }

func (j *join) reportSurvivors(dir string, names []string) {
	if len(names) > 0 {
		j.report(LeakedProcess.New("the tests left running: "+finding.Some(slices.Sorted(slices.Values(names)))).At(dir, 0))
	}
}

// reportNotRun names the owed tests that never started, unless the run was told to stop.
func (j *join) reportNotRun() {
	policy := manifest.NewPolicy(j.manifest, j.observed.Flags.Profile, j.observed.StartedAt)
	isFailure := func(f finding.Finding) bool {
		return f.Code == PackageFailed.Code || f.Code == TestFailed.Code && policy.Stops(f)
	}
	stoppedEarly := j.observed.Flags.FailFast && slices.ContainsFunc(j.findings, isFailure)
	if stoppedEarly || j.observed.Signal != "" {
		return
	}

	j.findings = append(j.findings, j.missingSubtests...)
	// At the desk, a binary that does not build or list has an error of its own, and the others run.
	unstartedHaveErrors := j.observed.Flags.Desk && finding.AnyStops(j.inv.Findings)
	afterTimeout := map[string][]*Row{}
	for i := range j.rows {
		row := &j.rows[i]
		if row.Outcome != inventory.NotRun {
			continue
		}
		if slices.Contains(j.missingShards, row.declared.Shard) {
			row.Reason = fmt.Sprintf("shard %d is missing", row.declared.Shard)
			continue
		}

		pkg := j.folder(row.declared.Dir())
		switch why := j.whyNotRun(row); {
		case pkg.lacksFlag, pkg.ended == "" && unstartedHaveErrors:
		case why == timedOut:
			afterTimeout[row.Package] = append(afterTimeout[row.Package], row)
		default:
			j.report(about(row, MissingOutcome, fmt.Sprintf("%s did not run: %s", row.Name, why)))
		}
	}
	for _, rows := range afterTimeout {
		j.report(leftByTimeout(rows))
	}
}

// leftByTimeout is the one finding about the tests of a package that a hang kept from starting.
func leftByTimeout(rows []*Row) finding.Finding {
	var all, ids []string
	for _, row := range rows {
		all = append(all, row.Name)
		ids = append(ids, row.ID)
	}
	f := about(rows[0], MissingOutcome, fmt.Sprintf("%s did not run: %s", finding.Some(all), timedOut))
	if len(rows) > 1 { // A waiver must name them all.
		f = f.About("").At(rows[0].declared.Dir(), 0)
		f.Subjects = ids
	}
	return f.Fix("Mend the test that hung, or raise --timeout.")
}

func (j *join) whyNotRun(row *Row) string {
	pkg := j.folder(row.declared.Dir())
	times := j.filter.Starts(row.Name)
	switch {
	case times > 1 && len(row.Attempts) > 0 && !row.declared.IsCase():
		return fmt.Sprintf("it started fewer than the %d times that --count and --cpu ask for", times)
	case j.filter.Measures(row.Name) && pkg.failed:
		return "go measures nothing in a package after a failure"
	case pkg.ended == "":
		return "its binary was never started"
	}
	return cmp.Or(row.Reason, pkg.ended)
}

// settle gives every row its outcome.
func (j *join) settle() {
	if j.inv.Admitted {
		j.settleMethods()
		j.reportNotRun()
	}
	j.reportInterrupted()
	j.addUndeclared()
	j.markReused()

	if j.observed.Signal == "" {
		for _, dir := range slices.Sorted(maps.Keys(j.observed.Strays)) {
			j.reportSurvivors(dir, j.observed.Strays[dir])
		}
	}
	j.reportUnmatched()

	blocked := j.blocked()
	for i := range j.rows {
		if blocked && j.rows[i].Outcome == inventory.NotRun {
			j.rows[i].Outcome = inventory.Blocked
		}
	}
}

// judged returns all findings of a settled run, with waivers and severities applied. traced holds those about requirements
// and coverage.
func (j *join) judged(traced []finding.Finding) []finding.Finding {
	drifted := admission.Drift(j.changesAfterRun())
	found := slices.Concat(admission.JoinUnknownFlags(j.findings), liveFindings(j.observed.Context), drifted, traced)
	return finding.Sorted(slices.Concat(j.inv.Findings, j.applyPolicy(found)))
}

// single builds the record of a plain run, as merged does for a merge.
func (j *join) single(reader *events.Reader) (*Record, error) {
	if err := j.read(reader); err != nil {
		return nil, err
	}
	j.settle()
	requirements, traced := j.trace(nil, j.ranWhole())
	review := j.withCoverage(j.inv.Review)
	wholePackages := !j.observed.Flags.Selects() && j.observed.Signal == ""
	findings := j.judged(append(traced, j.judgeCoverage(review, j.ranWhole(), wholePackages)...))

	record := j.assemble(j.verdict(findings), j.inv.Complete, findings, requirements)
	record.Run.Review = review
	return record, nil
}

// ranWhole reports whether the suite was admitted, and run with nothing dropped and no interruption.
func (j *join) ranWhole() bool {
	return j.inv.Admitted && j.inv.Complete && j.observed.Signal == ""
}

func (j *join) blocked() bool {
	return !j.inv.Admitted && slices.ContainsFunc(j.inv.Findings, func(f finding.Finding) bool { return f.Code == inventory.BlockedCode })
}

func (j *join) verdict(findings []finding.Finding) Verdict {
	switch {
	case j.observed.Signal != "":
		return Interrupted
	case j.blocked():
		return Blocked
	case !j.inv.Admitted:
		return Refused
	case finding.AnyStops(findings):
		return Failed
	}
	return Passed
}

// changesAfterRun returns the files that changed while the tests ran. It leaves out the input that go saves
// when fuzzing fails, since the failure already names it.
func (j *join) changesAfterRun() []tree.Change {
	corpus := ""
	for dir, pkg := range j.folders {
		for name, starts := range pkg.starts {
			if j.filter.Fuzzes(name) && slices.ContainsFunc(starts, start.failed) {
				corpus = path.Join(dir, "testdata", "fuzz", name)
			}
		}
	}

	return where(j.observed.Rescans.AfterRun, func(c tree.Change) bool {
		return c.Verb != tree.Came || c.Class == tree.GoSource || path.Dir(c.Path) != corpus
	})
}
