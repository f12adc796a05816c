package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// pageData is a record as tables of integers, which keeps a large report small.
// A cell is a number, a row of another table (-1 for none), or an index into
// Texts. The top of html/data.js names the columns.
type pageData struct {
	Texts    []string                        `json:"texts"`
	Outcomes []inventory.Outcome             `json:"outcomes"`
	States   []traceability.RequirementState `json:"states"`
	Tables   map[string]table                `json:"tables"`

	// textIndex finds a text's place in Texts.
	textIndex map[string]int
}

// A table holds its rows as JSON, each after a comma. That takes far less memory than lists of numbers.
type table []byte

func (t table) MarshalJSON() ([]byte, error) {
	return slices.Concat(table("["), t[1:], table("]")), nil
}

// add appends a row to the named table.
func (d *pageData) add(name string, cells ...int) {
	t := d.Tables[name]
	t = append(t, ",["...)
	for i, cell := range cells {
		if i > 0 {
			t = append(t, ',')
		}
		t = strconv.AppendInt(t, int64(cell), 10)
	}
	d.Tables[name] = append(t, ']')
}

// text returns the index of s in Texts. Each distinct text is made safe and stored once.
func (d *pageData) text(s string) int {
	i, ok := d.textIndex[s]
	if !ok {
		i = len(d.Texts)
		d.textIndex[s] = i
		d.Texts = append(d.Texts, Safe(s))
	}
	return i
}

// tabulate turns a record into the data that the page's script draws.
func tabulate(record *traceability.Record, rowOf rowLookup) *pageData {
	trace := &record.Traceability
	d := &pageData{
		Texts:     []string{},
		Outcomes:  inventory.Outcomes(),
		States:    traceability.RequirementStates(),
		Tables:    map[string]table{},
		textIndex: make(map[string]int, len(trace.Tests)),
	}

	for i := range trace.Tests {
		d.addTest(i, &trace.Tests[i])
	}

	outline := pageOutline(trace.Requirements)
	for i, above := range placesAbove(outline) {
		d.addRequirement(i, outline[i], above, rowOf)
	}
	requirementOf := requirementFinder(outline)
	for i, f := range causesFirst(record.Run.Findings) {
		d.addFinding(i, f, requirementOf(f), rowOf)
	}
	if review := record.Run.Review; review != nil {
		d.addRemarks("weakenings", review.Weakened, rowOf)
		d.addRemarks("expectations", review.Expectations, rowOf)
		d.addRemarks("edits", review.Edited, rowOf)
	}

	d.addPackages(record)
	d.addRuns(&record.Run)
	d.addPredecessors(-1, trace.Removed)
	return d
}

func (d *pageData) addRemarks(name string, remarks []inventory.Remark, rowOf rowLookup) {
	for _, remark := range remarks {
		row, _ := rowOf(remark.Test, remark.File)
		d.add(name, row, d.text(remark.Details), d.text(remark.Reason))
	}
}

func (d *pageData) addPackages(record *traceability.Record) {
	whyRun := map[string]string{}
	for _, group := range record.Run.NotReused {
		for _, dir := range group.Dirs {
			whyRun[dir] = group.Reason
		}
	}
	for _, p := range record.Traceability.Packages {
		d.add("packages", d.text(p.Package), milliseconds(p.Elapsed), d.text(whyRun[p.Dir]))
	}
}

// addRuns describes the other runs that tests name: those that were reused, and the parts of a merge.
func (d *pageData) addRuns(run *traceability.Run) {
	for _, reused := range run.ReusedRuns {
		d.add("origins", d.text(reused.RunID), d.text(origin(reused)))
	}
	if run.Merged != nil {
		for _, part := range run.Merged.Parts {
			d.add("parts", d.text(part.RunID), d.text(part.Shard), d.text(ownFlags(part)))
		}
	}
}

func (d *pageData) addRequirement(i int, r traceability.OutlineEntry, above int, rowOf rowLookup) {
	t := d.text
	d.add("requirements", t(r.ID), t(string(r.State)), t(r.Title), t(r.Text), t(r.File), r.Line, zeroOrOne(r.OnlySimulated),
		indentOf(r), t(strings.Join(r.Parents, ", ")), zeroOrOne(r.RolledUp), above)

	for _, test := range r.Tests {
		row, subtest := rowOf(test.ID, test.File)
		d.add("proofs", i, row, t(subtest), t(string(test.Outcome)))
	}
}

func (d *pageData) addFinding(i int, f finding.Finding, requirement int, rowOf rowLookup) {
	var waiver finding.Waiver
	if f.Waiver != nil {
		waiver = *f.Waiver
	}

	t := d.text
	row, subtest := rowOf(f.Test, f.File)
	d.add("findings", t(standing(f)), t(string(f.Code)), t(f.Position()), t(f.Message), t(f.Remedy), t(f.Rerun), t(f.Output),
		row, t(subtest), t(waiver.Reason), t(waiver.Owner), t(waiver.Expires), requirement)

	for _, failure := range f.Failures {
		d.add("failures", i, t(failure.Name), t(position(failure.File, failure.Line)), t(failure.Message), zeroOrOne(failure.Stacks != ""))
	}
}

func (d *pageData) addTest(i int, row *traceability.Row) {
	t := d.text
	// An id is stored in two parts, so that the tests of a package share one text for the first.
	prefix := ""
	name := row.ID
	if before, ok := strings.CutSuffix(row.ID, row.Name); ok {
		prefix = before
		name = row.Name
	}

	d.add("tests", t(prefix), t(name), t(string(row.Outcome)), t(row.Reason), t(string(row.Kind)), t(row.Role), t(row.File), row.Line,
		t(row.Level), t(row.Scope), t(strings.Join(row.Real, ", ")), t(strings.Join(row.Simulated, ", ")), t(row.ReusedFrom),
		t(row.Package))

	for _, place := range row.RanIn {
		d.add("places", i, t(place.Profile), t(place.Platform), t(string(place.Outcome)), t(place.RunID))
	}
	for _, a := range row.Attempts {
		d.add("attempts", i, t(string(a.Outcome)), milliseconds(a.Elapsed))
	}
	for _, s := range row.Subtests {
		d.add("subtests", i, t(s.Name), t(string(s.Outcome)), milliseconds(s.Elapsed))
	}
	for _, l := range row.Layers {
		d.add("layers", i, t(l.Layer), t(l.Call), t(l.File), l.Line)
	}
	d.addPredecessors(i, row.Predecessors)
}

func (d *pageData) addPredecessors(row int, list []traceability.Predecessor) {
	for _, p := range list {
		d.add("predecessors", row, d.text(p.ID), d.text(p.File), d.text(string(p.Disposition)), d.text(p.Reason))
	}
}

func zeroOrOne(b bool) int {
	if b {
		return 1
	}
	return 0
}

func milliseconds(seconds float64) int { return int(math.Round(seconds * 1000)) }
