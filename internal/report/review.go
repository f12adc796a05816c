package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// Each list of a review is bounded by itself, so that a long one cannot push another out of sight.
const (
	reviewTerminalRows = 5   // rows of a list in a run's log
	reviewPageRows     = 200 // rows of a list in the HTML and text reports
	reviewBase         = 80  // bytes of the base's name
	reviewCell         = 400 // bytes of a cell

	// reviewMarkdownBytes is the size of one list in Markdown. All lists together leave about a third of markdownFull for the findings.
	reviewMarkdownBytes = 4000
)

// A reviewList is one kind of change, as every format shows it.
type reviewList struct {
	label string // starts each line in a terminal: "removed"
	title string // heads a table: "Tests removed"
	count string // goes in the headline: "2 tests removed"
	rows  []reviewRow
}

type reviewRow struct {
	subject, where, what, reason string
	// file tells apart the tests that share the subject as their id.
	file string
}

func (r reviewRow) cells() [4]string { return [4]string{r.subject, r.where, r.what, r.reason} }

// reviewLists returns the lists that have rows, the gravest first.
func reviewLists(r *inventory.Review) []reviewList {
	lists := []reviewList{
		remarkList("weakened", "Tests weakened", "test", r.Weakened),
		remarkList("removed", "Tests removed", "test", r.Removed),
		remarkList("dropped", "Requirements dropped", "requirement", r.Dropped),
		remarkList("loosened", "Policy loosened", "setting", r.Loosened),
		reasonList(r),
		remarkList("not judged", "Tests of the base not judged", "test", r.NotJudged),
		remarkList("changed", "Expectations changed", "expectation", r.Expectations),
		uncoveredList(r),
		remarkList("edited", "Tests edited", "test", r.Edited),
		remarkList("renamed", "Tests renamed", "test", r.Renamed),
		remarkList("added", "Tests added", "test", r.Added),
	}
	return slices.DeleteFunc(lists, func(l reviewList) bool { return len(l.rows) == 0 })
}

// remarkList has a row for each remark. verb says what happened, and noun to what.
func remarkList(verb, title, noun string, remarks []inventory.Remark) reviewList {
	list := reviewList{label: verb, title: title}
	tests := map[string]bool{}
	for _, remark := range remarks {
		list.rows = append(list.rows, reviewRow{remark.Test, position(remark.File, remark.Line), remark.Details, remark.Reason, remark.File})
		tests[cmp.Or(remark.Test, remark.File)] = true
	}

	count := len(remarks)
	if noun == "test" {
		count = len(tests) // One test can lose several checks.
	}
	list.count = finding.Count(count, noun) + " " + verb
	return list
}

func reasonList(r *inventory.Review) reviewList {
	list := reviewList{label: "reason", title: "Reasons given", count: finding.Count(len(r.Reasons), "reason") + " given"}
	for _, reason := range r.Reasons {
		where := "the lock"
		if reason.Commit != "" {
			where = fmt.Sprintf("commit %.12s", reason.Commit)
		}
		list.rows = append(list.rows, reviewRow{subject: reason.What, where: where, reason: reason.Text})
	}
	return list
}

// reviewHeadline counts all that the lists hold, however little of them is shown.
func reviewHeadline(r *inventory.Review, lists []reviewList) string {
	var counts []string
	for _, l := range lists {
		counts = append(counts, l.count)
	}
	all := cmp.Or(strings.Join(counts, ", "), "no test added, removed or weakened")
	return fmt.Sprintf("Since %s: %s.", clip(r.Base, reviewBase), all)
}

// table returns the list without the columns that no row fills.
func (l reviewList) table() (header []string, rows [][]string) {
	names := [4]string{"Name", "Where", "What", "Reason"}
	var filled [4]bool
	for _, row := range l.rows {
		for column, cell := range row.cells() {
			filled[column] = filled[column] || cell != ""
		}
	}

	rows = make([][]string, len(l.rows))
	for column, name := range names {
		if !filled[column] {
			continue
		}
		header = append(header, name)
		for i, row := range l.rows {
			rows[i] = append(rows[i], clip(row.cells()[column], reviewCell))
		}
	}
	return header, rows
}

// reviewText shows at most limit rows of each list. where says where the rest can be read.
func reviewText(r *inventory.Review, style Style, limit int, where string) string {
	lists := reviewLists(r)
	var out strings.Builder
	out.WriteString(style.Paint(Bold, SafeLine(reviewHeadline(r, lists))) + "\n")
	for _, l := range lists {
		for _, row := range l.rows[:min(len(l.rows), limit)] {
			text := strings.TrimSpace(clip(row.subject, reviewCell) + " " + clip(row.what, reviewCell))
			if row.where != "" {
				text += " (" + clip(row.where, reviewCell) + ")"
			}
			if row.reason != "" {
				text += ": " + clip(row.reason, reviewCell)
			}
			out.WriteString(fact{l.label, text}.line())
		}
		if more := len(l.rows) - limit; more > 0 {
			out.WriteString(fact{l.label, fmt.Sprintf("and %d more, in %s", more, where)}.line())
		}
	}
	return out.String()
}

// reviewSummary is the review as it stands above a verdict in a log.
func reviewSummary(r *inventory.Review, style Style, where string) string {
	if r == nil {
		return ""
	}
	return "\n" + reviewText(r, style, reviewTerminalRows, where)
}

func (m *markdown) review(r *inventory.Review) {
	if r == nil {
		return
	}
	lists := reviewLists(r)
	m.printf("**%s**\n", escape(reviewHeadline(r, lists)))
	for _, l := range lists {
		header, rows := l.table()
		m.tableWithin(m.Len()+reviewMarkdownBytes, l.title, header, rows)
	}
	m.printf("\n")
}
