package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

// A pull request's comment holds 65,536 characters, so each part is cut to fit.
const (
	markdownErrors = 10
	markdownOutput = 1500
	markdownRows   = 30
	markdownText   = 320
	// markdownFull is the size from which no row or output is added. The largest, escaped, fits in the rest.
	markdownFull = 45_000
)

var (
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]|~$#!]")
	entities  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "&#64;&#8203;", "://", "&#58;//", "www.", "www&#46;")
	backticks = regexp.MustCompile("`+")
)

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// escape keeps a user's text from being markup, a link or a mention.
func escape(text string) string {
	return entities.Replace(markup.ReplaceAllString(SafeLine(clip(text, markdownText)), `\$0`))
}

// fenced takes a fence that is longer than any in the text.
func fenced(text string) string {
	// Safe comes first: a colour code that it drops can part two runs of backticks.
	text = Safe(text)
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + "text\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}

type markdown struct{ strings.Builder }

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(m, format, args...) }

func (m *markdown) facts(facts []fact) {
	for _, f := range facts {
		if f.text != "" {
			m.printf("- **%s:** %s\n", f.label, escape(f.text))
		}
	}
}

// table escapes its cells, and is left out if it has no rows.
func (m *markdown) table(title string, header []string, rows [][]string) {
	m.tableWithin(markdownFull, title, header, rows)
}

// tableWithin leaves out the rows that would take the page past a size.
func (m *markdown) tableWithin(size int, title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	m.printf("\n### %s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	shown := 0
	for _, row := range rows[:min(len(rows), markdownRows)] {
		line := "|"
		for _, cell := range row {
			line += " " + escape(cell) + " |"
		}
		if m.Len()+len(line) < size {
			m.printf("%s\n", line)
			shown++
		}
	}
	if more := len(rows) - shown; more > 0 {
		m.printf("\nAnd %d more, in the JSON.\n", more)
	}
}

// Markdown renders report.md, for a pull request: what is wrong or unproven comes first.
func Markdown(record *traceability.Record) ([]byte, error) {
	run := &record.Run
	var m markdown
	m.printf("## canonrun: %s\n\n%s.\n\n", run.Verdict, outcomeCounts(run.Counts))
	lacking := lackingFacts(run.Merged)
	m.facts(lacking)
	m.review(run.Review)
	m.facts(facts(record)[len(lacking):])
	m.findings(run.Findings)
	header, parts := partTable(run.Merged)
	m.table("Parts", header, parts)
	m.requirements(record.Traceability.Requirements)
	var unproven [][]string
	for _, row := range record.Traceability.Tests {
		if row.Outcome == inventory.Skipped || row.Outcome == inventory.Flaky || row.Outcome == inventory.Excluded {
			unproven = append(unproven, []string{row.ID, string(row.Outcome), row.Reason})
		}
	}
	slices.SortStableFunc(unproven, func(a, b []string) int { return finding.Natural(a[0], b[0]) })
	m.table("Tests that prove nothing here", []string{"Test", "Outcome", "Why"}, unproven)
	var roles [][]string
	for _, role := range slices.Sorted(maps.Keys(record.Summary.ByRole)) {
		tally := record.Summary.ByRole[role]
		roles = append(roles, []string{role, fmt.Sprint(tally.Declared), fmt.Sprint(tally.Executed), fmt.Sprint(tally.Passed)})
	}
	m.table("Roles", []string{"Role", "Declared", "Executed", "Passed"}, roles)
	return []byte(m.String()), nil
}

// CollectedMarkdown is the report of --collect-only.
func CollectedMarkdown(inv *inventory.Inventory, root string) []byte {
	var m markdown
	verdict, tests, facts := collected(inv, root)
	m.printf("## canonrun: %s\n\n%s.\n\n", verdict, tests)
	m.review(inv.Review)
	m.facts(facts)
	m.findings(inv.Findings)
	return []byte(m.String())
}

func (m *markdown) findings(findings []finding.Finding) {
	var errors, warnings, waived [][]string
	shown := 0
	for _, f := range findings {
		row := []string{string(f.Code), f.Position(), f.Message}
		switch {
		case f.Waiver != nil:
			waived = append(waived, append(row, f.Waiver.Reason))
		case !f.Stops():
			warnings = append(warnings, row)
		case f.Output == "" || shown == markdownErrors || m.Len() >= markdownFull:
			errors = append(errors, row)
		default:
			shown++
			output := clip(events.OutputWithin(f, markdownOutput, markdownErrors), 4*markdownOutput)
			m.printf("\n### %s\n\n%s in %s\n\n%s\n%s\n",
				escape(f.Message), f.Code, escape(cmp.Or(f.Position(), "the root")), fenced(output), escape(f.Remedy))
		}
	}
	m.table("Errors", []string{"Code", "Where", "What"}, errors)
	m.table("Warnings", []string{"Code", "Where", "What"}, warnings)
	m.table("Waived", []string{"Code", "Where", "What", "Reason"}, waived)
}

func (m *markdown) requirements(requirements []traceability.Requirement) {
	var rows [][]string
	for _, r := range openFirst(requirements) {
		var tests []string
		for _, p := range r.Tests {
			tests = append(tests, strings.TrimSuffix(fmt.Sprintf("%s (%s)", p.ID, p.Outcome), " (passed)"))
		}
		id := strings.Repeat("· ", indentOf(r)) + r.ID
		rows = append(rows, []string{id, string(r.State) + basisNote(*r.Requirement), r.Title, finding.Some(tests)})
	}
	m.table("Requirements", []string{"Id", "State", "Title", "Tests"}, rows)
}
