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
	reviewTerminalRows = 5
	reviewPageRows     = 200
	reviewBase         = 80
	reviewCell         = 400
	// reviewMarkdownBytes leaves the findings a third of markdownFull.
	reviewMarkdownBytes = 4000
)

// A reviewList is one kind of change, as every format shows it.
type reviewList struct {
	// label starts a line of text, and count says how many rows there are.
	label, title, count string
	rows                []reviewRow
}

type reviewRow struct{ subject, where, what, reason string }

// reviewLists returns the lists that have rows, the gravest first.
func reviewLists(r *inventory.Review) []reviewList {
	list := func(label, title, noun, verb string, remarks []inventory.Remark) reviewList {
		l := reviewList{label: label, title: title}
		tests := map[string]bool{}
		for _, remark := range remarks {
			l.rows = append(l.rows, reviewRow{remark.Test, position(remark.File, remark.Line), remark.Details, remark.Reason})
			tests[cmp.Or(remark.Test, remark.File)] = true
		}
		n := len(remarks)
		if noun == "test" {
			n = len(tests) // One test can lose several checks.
		}
		l.count = finding.Count(n, noun) + " " + verb
		return l
	}
	reasons := reviewList{label: "reason", title: "Reasons given", count: finding.Count(len(r.Reasons), "reason") + " given"}
	for _, reason := range r.Reasons {
		where := "the lock"
		if reason.Commit != "" {
			where = fmt.Sprintf("commit %.12s", reason.Commit)
		}
		reasons.rows = append(reasons.rows, reviewRow{subject: reason.What, where: where, reason: reason.Text})
	}
	return slices.DeleteFunc([]reviewList{
		list("weakened", "Tests weakened", "test", "weakened", r.Weakened),
		list("removed", "Tests removed", "test", "removed", r.Removed),
		list("dropped", "Requirements dropped", "requirement", "dropped", r.Dropped),
		list("loosened", "Policy loosened", "setting", "loosened", r.Loosened),
		reasons,
		list("changed", "Expectations changed", "expectation", "changed", r.Expectations),
		list("renamed", "Tests renamed", "test", "renamed", r.Renamed),
		list("added", "Tests added", "test", "added", r.Added),
	}, func(l reviewList) bool { return len(l.rows) == 0 })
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
	rows = make([][]string, len(l.rows))
	for _, column := range []struct {
		name string
		of   func(reviewRow) string
	}{
		{"Name", func(r reviewRow) string { return r.subject }}, {"Where", func(r reviewRow) string { return r.where }},
		{"What", func(r reviewRow) string { return r.what }}, {"Reason", func(r reviewRow) string { return r.reason }},
	} {
		if slices.ContainsFunc(l.rows, func(r reviewRow) bool { return column.of(r) != "" }) {
			header = append(header, column.name)
			for i, r := range l.rows {
				rows[i] = append(rows[i], clip(column.of(r), reviewCell))
			}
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
