package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
)

// A block is a headline with labelled lines under it.
type block struct {
	strings.Builder
	style Style
}

func (b *block) headline(tint Tint, word string, details ...string) {
	b.WriteString("\n" + b.style.Paint(tint, b.style.Paint(Bold, strings.ToUpper(word))))
	for _, detail := range details {
		if detail != "" {
			b.WriteString("  " + detail)
		}
	}
	b.WriteString("\n")
}

func (b *block) line(label, text string) {
	if text != "" {
		fmt.Fprintf(b, "  %-9s %s\n", label, SafeLine(text))
	}
}

// scope says what the run did not cover.
func (b *block) scope(complete, lockChecked bool, profile string, others map[string]int, findings []finding.Finding) {
	if !complete {
		b.line("partial", `the command line can have dropped tests or checks ("complete": false)`)
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(others)) {
		parts = append(parts, fmt.Sprintf("%s in profile %s", finding.Count(others[name], "test"), name))
	}
	if len(parts) > 0 {
		b.line("profile", profile+"; not run here: "+strings.Join(parts, ", "))
	} else if profile != manifest.DefaultProfile {
		b.line("profile", profile)
	}
	if !lockChecked && !finding.AnyStops(findings) {
		b.line("lock", "not checked, as there is no manifest; `canonrun init` writes one")
	}
}

// Summary is the last thing in a run's log. folder is where the evidence lies.
func Summary(record *traceability.Record, style Style, folder string) string {
	run := &record.Run
	b := block{style: style}
	tint := Red
	if run.Verdict == traceability.Passed {
		tint = Green
	}
	b.headline(tint, string(run.Verdict), outcomeCounts(run.Counts))
	b.line("findings", findingCounts(run.Findings))
	b.scope(run.Complete, run.LockChecked, run.Flags.Profile, run.OtherProfiles, run.Findings)
	took := run.FinishedAt.Sub(run.StartedAt).Round(10 * time.Millisecond).String()
	if run.Binaries != (traceability.Binaries{}) {
		took += fmt.Sprintf(" with %s; binaries: %d linked, %d kept", run.Toolchain.Version, run.Binaries.Linked, run.Binaries.Kept)
	}
	b.line("time", took)
	b.line("root", run.Root)
	b.line("commit", commit(run.Checkout))
	b.line("evidence", folder)
	return b.String()
}

// Collected is the last thing that --collect-only says.
func Collected(inv *inventory.Inventory, root string, style Style) string {
	b := block{style: style}
	counts, owed := traceability.Counts{}, 0
	for i := range inv.Tests {
		if t := &inv.Tests[i]; t.Owed() {
			owed++
		} else {
			counts[t.LeftOut.Outcome]++
		}
	}
	tests := fmt.Sprintf("%s: %s", finding.Count(len(inv.Tests), "test"), strings.Join(append([]string{fmt.Sprint(owed, " to run")}, outcomeParts(counts)...), ", "))
	if inv.Admitted {
		b.headline(Green, "admitted", tests)
	} else {
		b.headline(Red, "refused", tests)
	}
	b.line("findings", findingCounts(inv.Findings))
	b.scope(inv.Complete, inv.LockChecked, inv.Profile, inv.OtherProfiles(), inv.Findings)
	if inv.ListingChecked {
		b.line("listing", "checked against the binaries; no test has run")
	} else {
		b.line("listing", "not checked; no test has run")
	}
	b.line("root", root)
	return b.String()
}

// outcomeCounts is like "5 tests: 4 passed, 1 skipped".
func outcomeCounts(counts traceability.Counts) string {
	total := 0
	for _, n := range counts {
		total += n
	}
	return strings.TrimSuffix(finding.Count(total, "test")+": "+strings.Join(outcomeParts(counts), ", "), ": ")
}

func outcomeParts(counts traceability.Counts) []string {
	var parts []string
	for _, outcome := range inventory.Outcomes() {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	return parts
}

func commit(c tree.Checkout) string {
	switch {
	case c.Problem != "":
		return "unknown: " + c.Problem
	case c.Commit == "":
		return "none"
	case c.Branch != "":
		return c.Attested() + " on " + c.Branch
	}
	return c.Attested()
}
