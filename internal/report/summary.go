package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// block renders the facts that have a text, and under them a verdict with its counts.
func block(style Style, good bool, verdict, counts string, facts []fact) string {
	return "\n" + factLines(facts) + verdictLine(style, good, verdict, counts)
}

func factLines(facts []fact) string {
	var out strings.Builder
	for _, f := range facts {
		if f.text != "" {
			out.WriteString(f.line())
		}
	}
	return out.String()
}

func verdictLine(style Style, good bool, verdict, counts string) string {
	tint := Red
	if good {
		tint = Green
	}
	return fmt.Sprintf("%s  %s\n", style.Paint(tint, style.Paint(Bold, strings.ToUpper(verdict))), counts)
}

// conclusion ends the text report.
func conclusion(record *traceability.Record) string {
	run := &record.Run
	return block(Style{}, run.Verdict == traceability.Passed, string(run.Verdict), outcomeCounts(run.Counts), allFacts(record))
}

func allFacts(record *traceability.Record) []fact {
	all := append(facts(record), partFacts(record.Run.Merged)...)
	for _, name := range record.Run.Written {
		all = append(all, fact{"written", name})
	}
	return all
}

// Collected is the last thing that --collect-only says.
func Collected(inv *inventory.Inventory, root string, style Style) string {
	verdict, tests, facts := collected(inv, root)
	return reviewSummary(inv.Review, style, "the inventory") + block(style, inv.Admitted, verdict, tests, facts)
}

// collected returns what --collect-only reports in any format: the verdict, the counts of tests, and the facts.
func collected(inv *inventory.Inventory, root string) (verdict, tests string, facts []fact) {
	counts := traceability.Counts{}
	owed := 0
	for i := range inv.Tests {
		if t := &inv.Tests[i]; t.Owed() {
			owed++
		} else {
			counts[t.LeftOut.Outcome]++
		}
	}
	tests = strings.TrimSuffix(fmt.Sprintf("%s: %d to run, %s", finding.Count(len(inv.Tests), "test"), owed, byOutcome(counts)), ", ")

	verdict = "refused"
	if inv.Admitted {
		verdict = "admitted"
	}
	listing := "not checked"
	if inv.ListingChecked {
		listing = "checked against the binaries"
	}

	return verdict, tests, slices.Concat(
		[]fact{{"findings", findingCounts(inv.Findings)}},
		gapFacts(inv.Complete, inv.LockChecked, inv.Profile, inv.OtherProfiles(), inv.Findings),
		needFacts(inv.Needs()),
		[]fact{{"listing", listing + "; no test has run"}, {"root", root}},
	)
}

// outcomeCounts is like "5 tests: 4 passed, 1 skipped".
func outcomeCounts(counts traceability.Counts) string {
	total := 0
	for _, n := range counts {
		total += n
	}
	return strings.TrimSuffix(finding.Count(total, "test")+": "+byOutcome(counts), ": ")
}

func byOutcome(counts traceability.Counts) string {
	var parts []string
	for _, outcome := range inventory.Outcomes() {
		parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
	}
	return joinCounts(parts...)
}
