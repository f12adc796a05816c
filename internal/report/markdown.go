package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

// Markdown renders report.md, for a pull request: what is wrong or unproven comes first.
func Markdown(record *traceability.Record) ([]byte, error) {
	run := &record.Run
	var m markdown
	m.printf("## canonrun: %s\n\n%s.\n\n", run.Verdict, outcomeCounts(run.Counts))

	// The review goes between what a merge lacks, which facts lists first, and the other facts.
	lacking := lackingFacts(run.Merged)
	m.facts(lacking)
	m.review(run.Review)
	m.facts(facts(record)[len(lacking):])

	m.findings(run.Findings)
	header, parts := partTable(run.Merged)
	m.table("Parts", header, parts)
	m.requirements(record.Traceability.Requirements, waiverNotes(run.Findings))
	m.unprovenTests(record.Traceability.Tests)
	m.roles(&record.Summary)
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

func (m *markdown) requirements(requirements []traceability.Requirement, waived map[string]string) {
	var rows [][]string
	for _, r := range unprovenFirst(requirements) {
		var tests []string
		for _, p := range r.Tests {
			tests = append(tests, strings.TrimSuffix(fmt.Sprintf("%s (%s)", p.ID, p.Outcome), " (passed)"))
		}
		id := strings.Repeat("· ", indentOf(r)) + r.ID
		rows = append(rows, []string{id, string(r.State) + basisNote(*r.Requirement) + waived[r.ID], r.Title, finding.Some(tests)})
	}
	m.table("Requirements", []string{"Id", "State", "Title", "Tests"}, rows)
}

func (m *markdown) unprovenTests(tests []traceability.Row) {
	var rows [][]string
	for _, test := range tests {
		if test.Outcome == inventory.Skipped || test.Outcome == inventory.Flaky || test.Outcome == inventory.Excluded {
			rows = append(rows, []string{test.ID, string(test.Outcome), test.Reason})
		}
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return finding.Natural(a[0], b[0]) })
	m.table("Tests that prove nothing here", []string{"Test", "Outcome", "Why"}, rows)
}

func (m *markdown) roles(summary *traceability.Summary) {
	var rows [][]string
	for _, role := range slices.Sorted(maps.Keys(summary.ByRole)) {
		tally := summary.ByRole[role]
		rows = append(rows, []string{role, fmt.Sprint(tally.Declared), fmt.Sprint(tally.Executed), fmt.Sprint(tally.Passed)})
	}
	m.table("Roles", []string{"Role", "Declared", "Executed", "Passed"}, rows)
}
