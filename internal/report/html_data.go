package report

import (
	"cmp"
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
	Texts    []string             `json:"texts"`
	Outcomes []inventory.Outcome  `json:"outcomes"`
	States   []traceability.State `json:"states"`
	Tables   map[string]table     `json:"tables"`

	known map[string]int
}

// A table holds its rows as JSON, each after a comma. That takes far less memory than lists of numbers.
type table []byte

func (t table) MarshalJSON() ([]byte, error) {
	return slices.Concat(table("["), t[1:], table("]")), nil
}

func (d *pageData) add(name string, cells ...int) {
	t := d.Tables[name]
	t = append(t, ",["...)
	for _, cell := range cells {
		t = append(strconv.AppendInt(t, int64(cell), 10), ',')
	}
	d.Tables[name] = append(t[:len(t)-1], ']')
}

// text stores each distinct text once, made safe.
func (d *pageData) text(s string) int {
	i, ok := d.known[s]
	if !ok {
		i = len(d.Texts)
		d.known[s], d.Texts = i, append(d.Texts, Safe(s))
	}
	return i
}

func tabulate(record *traceability.Record) *pageData {
	d := &pageData{Texts: []string{}, Outcomes: inventory.Outcomes(), States: traceability.States()}
	d.Tables = map[string]table{}
	d.known = make(map[string]int, len(record.Traceability.Tests))
	trace := &record.Traceability
	t := d.text
	for i := range trace.Tests {
		d.addTest(i, &trace.Tests[i])
	}
	rowOf := rowFinder(trace.Tests)
	number := map[bool]int{true: 1}
	for i, r := range pageOutline(trace.Requirements) {
		d.add("requirements", t(r.ID), t(string(r.State)), t(r.Title), t(r.Text), t(r.File), r.Line, number[r.OnlySimulated],
			indentOf(r), t(strings.Join(r.Parents, ", ")), number[r.RolledUp])
		for _, p := range r.Tests {
			row, subtest := rowOf(p.ID, p.File)
			d.add("proofs", i, row, t(subtest), t(string(p.Outcome)))
		}
	}
	for i, f := range causesFirst(record.Run.Findings) {
		waiver := cmp.Or(f.Waiver, &finding.Waiver{})
		row, subtest := rowOf(f.Test, f.File)
		d.add("findings", t(standing(f)), t(string(f.Code)), t(f.Position()), t(f.Message), t(f.Remedy), t(f.Rerun), t(f.Output),
			row, t(subtest), t(waiver.Reason), t(waiver.Owner), t(waiver.Expires))
		for _, failure := range f.Failures {
			d.add("failures", i, t(failure.Name), t(position(failure.File, failure.Line)), t(failure.Message))
		}
	}
	for _, remark := range cmp.Or(record.Run.Review, &inventory.Review{}).Weakened {
		row, _ := rowOf(remark.Test, remark.File)
		d.add("weakenings", row, t(remark.Details), t(remark.Reason))
	}
	for _, p := range trace.Packages {
		d.add("packages", t(p.Package), milliseconds(p.Elapsed))
	}
	d.addPredecessors(-1, trace.Removed)
	return d
}

func (d *pageData) addTest(i int, row *traceability.Row) {
	t := d.text
	// The tests of a package share the start of their ids.
	prefix := ""
	name := row.ID
	if before, ok := strings.CutSuffix(row.ID, row.Name); ok {
		prefix = before
		name = row.Name
	}
	d.add("tests", t(prefix), t(name), t(string(row.Outcome)), t(row.Reason), t(string(row.Kind)), t(row.Role), t(row.File), row.Line,
		t(row.Level), t(row.Scope), t(strings.Join(row.Real, ", ")), t(strings.Join(row.Simulated, ", ")), t(row.ReusedFrom))
	for _, place := range row.RanIn {
		d.add("places", i, t(place.Profile), t(place.Platform), t(string(place.Outcome)))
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

// rowFinder returns a function that splits the id of a test or subtest into a
// row and the rest. Files for different platforms may declare one id: it takes
// the declaration in file, else the one that ran.
func rowFinder(rows []traceability.Row) func(id, file string) (row int, rest string) {
	byID := make(map[string]int, len(rows))
	byPlace := make(map[[2]string]int, len(rows))
	for i := range rows {
		if _, seen := byID[rows[i].ID]; !seen || len(rows[i].Attempts) > 0 {
			byID[rows[i].ID] = i
		}
		byPlace[[2]string{rows[i].ID, rows[i].File}] = i
	}
	return func(id, file string) (int, string) {
		for end := len(id); end > 0; end = strings.LastIndexByte(id[:end], '/') {
			if i, ok := byPlace[[2]string{id[:end], file}]; ok {
				return i, id[end:]
			}
			if i, ok := byID[id[:end]]; ok {
				return i, id[end:]
			}
		}
		return -1, id
	}
}

func milliseconds(seconds float64) int { return int(math.Round(seconds * 1000)) }
