package traceability

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/events"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner"
)

// A join gathers the executions of one run.
type join struct {
	inv  *inventory.Inventory
	seen *Observations
	// manifest and lock are empty if the run had none that could be read.
	manifest *manifest.Manifest
	lock     *manifest.Lock
	rows     []Row
	// owed holds the rows that need an outcome, by folder and name. A name has
	// two where both a package and its external tests declare it.
	owed map[string]map[string][]*Row
	// methods holds the rows of suites' methods that are built, by folder and the name of a runner.
	methods map[string]map[string][]*Row
	// methodStarts holds, for each start of a method, the rows that it can belong to.
	methodStarts [][]*Row
	// nestsRuns marks the folders in which a test runs others with testing.RunTests.
	nestsRuns map[string]bool
	// deep says that the command line can have left out subtests.
	deep bool
	// ended says, by folder, why a binary may not have reached its tests.
	ended    map[string]string
	findings []finding.Finding
	// lost holds findings about subtests that never started, which stand unless the run was told to stop.
	lost []finding.Finding
}

func newJoin(inv *inventory.Inventory, seen *Observations) *join {
	j := &join{
		inv: inv, seen: seen, rows: make([]Row, len(inv.Tests)), owed: map[string]map[string][]*Row{}, ended: map[string]string{},
		methods: map[string]map[string][]*Row{}, nestsRuns: map[string]bool{},
	}
	for i, t := range inv.Tests {
		row := &j.rows[i]
		*row = Row{
			ID: t.ID, Outcome: inventory.NotRun, Package: t.Package, Name: t.Name, Kind: t.Kind, Role: t.Role,
			File: t.File, Line: t.Line, SHA256: inv.Sources[t.File], declared: &inv.Tests[i],
			Level: cmp.Or(t.Level, manifest.Unclassified), Layers: t.Layers, Scope: t.Scope, Real: t.Real, Simulated: t.Simulated,
		}
		if !t.Owed() {
			row.Outcome, row.Reason = t.LeftOut.Outcome, t.LeftOut.Reason
		}
		if j.owed[t.Dir()] == nil {
			j.owed[t.Dir()], j.methods[t.Dir()] = map[string][]*Row{}, map[string][]*Row{}
		}
		if t.Kind != inventory.KindMethod && t.Owed() {
			j.owed[t.Dir()][t.Name] = append(j.owed[t.Dir()][t.Name], row)
		}
		j.nestsRuns[t.Dir()] = j.nestsRuns[t.Dir()] || t.NestsRuns
		for _, runner := range t.Runners {
			if row.Outcome != inventory.Excluded {
				j.methods[t.Dir()][runner] = append(j.methods[t.Dir()][runner], row)
			}
		}
	}
	filter, err := inventory.NewFilter(seen.Flags.Run, seen.Flags.Skip)
	j.deep = err == nil && filter.Deep()
	return j
}

func (j *join) report(f finding.Finding) { j.findings = append(j.findings, f) }

// add accounts for one execution.
func (j *join) add(x runner.Execution, log *events.Log) {
	starts := map[string][]*events.Test{}
	for _, t := range log.Tests {
		starts[t.Name] = append(starts[t.Name], t)
	}
	for _, name := range slices.Sorted(maps.Keys(starts)) {
		j.addTest(x, name, starts[name])
	}
	j.ended[x.Dir] = howItEnded(x, log)
	if f, failed := j.packageFailure(x, log); failed && !x.Exit.Stopped {
		j.report(f)
	}
	if !x.Exit.Stopped {
		j.reportSurvivors(x.Dir, x.Exit.Survivors)
	}
}

func (j *join) addTest(x runner.Execution, name string, starts []*events.Test) {
	rows := j.owed[x.Dir][name]
	if len(rows) == 0 && j.nestsRuns[x.Dir] && x.Exit.OK() {
		return // One of the package's tests ran it, and has judged it.
	} else if len(rows) == 0 {
		j.report(finding.New(finding.UnexpectedOutcome, fmt.Sprintf("the binary of %s reported %s, which it was not to run", x.Package, name)).
			At(x.Dir, 0).About(x.Package + "." + name).Showing(trail(starts[0])))
		return
	}
	if len(starts) > len(rows) {
		j.report(about(rows[0], finding.UnexpectedOutcome, fmt.Sprintf("%s ran %d times", name, len(starts))))
	}
	outcome := inventory.Passed
	if len(starts) < len(rows) {
		outcome = inventory.NotRun
	}
	for _, t := range starts {
		outcome = worse(outcome, outcomeOf(t))
		owners := j.assign(rows, t)
		noteAttrs(owners, t)
		j.judge(owners, t, x)
	}
	// Namesakes cannot be told apart, so each takes the worst.
	for _, row := range rows {
		row.Outcome = outcome
		for _, t := range starts {
			row.take(t)
		}
	}
}

func (row *Row) take(t *events.Test) {
	row.Attempts = append(row.Attempts, Attempt{Outcome: outcomeOf(t), Elapsed: t.Elapsed})
	if outcomeOf(t) == inventory.Skipped {
		row.Reason = skipReason(t)
	}
	t.Walk(func(sub *events.Test) {
		if sub != t {
			row.Subtests = append(row.Subtests, Subtest{Name: sub.Name[len(t.Name)+1:], Outcome: outcomeOf(sub), Elapsed: sub.Elapsed})
		}
	})
	slices.SortStableFunc(row.Subtests, func(a, b Subtest) int { return strings.Compare(a.Name, b.Name) })
}

func outcomeOf(t *events.Test) inventory.Outcome {
	switch t.End {
	case events.Fail:
		return inventory.Failed
	case events.Skip:
		return inventory.Skipped
	case events.Pass:
		if len(t.Children) > 0 && !slices.ContainsFunc(t.Children, func(c *events.Test) bool { return outcomeOf(c) != inventory.Skipped }) {
			return inventory.Skipped
		}
		return inventory.Passed
	}
	return inventory.Unfinished
}

func worse(a, b inventory.Outcome) inventory.Outcome {
	order := []inventory.Outcome{inventory.Passed, inventory.Skipped, inventory.Flaky, inventory.NotRun, inventory.Unfinished, inventory.Failed}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

func (j *join) reportSurvivors(dir string, names []string) {
	if len(names) > 0 {
		j.report(finding.New(finding.LeakedProcess, "the tests left running: "+finding.Some(slices.Sorted(slices.Values(names)))).At(dir, 0))
	}
}

// reportNotRun names the owed tests that never started, unless the run was told to stop.
func (j *join) reportNotRun() {
	stoppedEarly := j.seen.Flags.FailFast && slices.ContainsFunc(j.findings, func(f finding.Finding) bool {
		return f.Code == finding.TestFailed || f.Code == finding.PackageFailed
	})
	if stoppedEarly || j.seen.Signal != "" {
		return
	}
	j.findings = append(j.findings, j.lost...)
	for i := range j.rows {
		if row := &j.rows[i]; row.Outcome == inventory.NotRun {
			why, started := j.ended[path.Dir(row.File)]
			if why = cmp.Or(row.Reason, why); !started {
				why = "its binary was never started"
			}
			j.report(about(row, finding.MissingOutcome, fmt.Sprintf("%s did not run: %s", row.Name, why)))
		}
	}
}

func (j *join) record() *Record {
	if j.inv.Admitted {
		j.settleMethods()
		j.reportNotRun()
	}
	if j.seen.Signal == "" {
		for _, dir := range slices.Sorted(maps.Keys(j.seen.Strays)) {
			j.reportSurvivors(dir, j.seen.Strays[dir])
		}
	}
	for i, blocked := 0, j.blocked(); blocked && i < len(j.rows); i++ {
		if j.rows[i].Outcome == inventory.NotRun {
			j.rows[i].Outcome = inventory.Blocked
		}
	}
	j.findings = append(j.findings, liveFindings(j.seen.Context)...)
	requirements, unknown := traceRequirements(j.inv.Requirements, j.rows)
	if j.findings = append(j.findings, unknown...); j.inv.Admitted && j.inv.Complete && j.seen.Signal == "" {
		j.findings = append(j.findings, unverified(requirements, true)...)
	}
	findings := finding.Sorted(slices.Concat(j.inv.Findings, j.applyPolicy(slices.Concat(j.findings, admission.Drift(j.seen.Rescans.AfterRun)))))
	removed := j.linkPredecessors()
	return &Record{
		Run: Run{
			Schema: RunSchema, Verdict: j.verdict(findings), Complete: j.inv.Complete,
			Counts: countOutcomes(j.rows), OtherProfiles: j.inv.OtherProfiles(), LockChecked: j.inv.LockChecked,
			Findings: findings, Context: j.seen.Context,
		},
		Traceability: Traceability{
			Schema: TraceabilitySchema, Complete: j.inv.Complete, LayersAre: layersAre,
			Tests: j.rows, Requirements: requirements, Packages: packageTimes(j.seen.Executions), Removed: removed,
		},
		Tree: j.tree(), Copies: j.copies(),
		Summary: summarize(j.rows, j.inv.Complete),
	}
}

func (j *join) blocked() bool {
	return !j.inv.Admitted && slices.ContainsFunc(j.inv.Findings, func(f finding.Finding) bool { return f.Code == finding.Blocked })
}

func (j *join) verdict(findings []finding.Finding) Verdict {
	switch {
	case j.seen.Signal != "":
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
