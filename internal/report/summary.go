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
	"github.com/canonrun/canonrun/internal/observation"
	"github.com/canonrun/canonrun/internal/proof"
	"github.com/canonrun/canonrun/internal/traceability"
)

// block renders a verdict and its counts as a headline, with the facts that have a text under it.
func block(style Style, good bool, verdict, counts string, facts []fact) string {
	tint := Red
	if good {
		tint = Green
	}
	out := fmt.Sprintf("\n%s  %s\n", style.Paint(tint, style.Paint(Bold, strings.ToUpper(verdict))), counts)
	for _, f := range facts {
		if f.text != "" {
			out += fmt.Sprintf("  %-9s %s\n", f.label, SafeLine(f.text))
		}
	}
	return out
}

// gaps says what the run did not cover.
func gaps(complete, lockChecked bool, profile string, others map[string]int, findings []finding.Finding) (all []fact) {
	add := func(label, text string) { all = append(all, fact{label, text}) }
	if !complete {
		add("partial", `the command line can have dropped tests or checks ("complete": false)`)
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(others)) {
		parts = append(parts, fmt.Sprintf("%s in profile %s", finding.Count(others[name], "test"), name))
	}
	if len(parts) > 0 {
		add("profile", profile+"; not run here: "+strings.Join(parts, ", "))
	} else if profile != manifest.DefaultProfile {
		add("profile", profile)
	}
	if !lockChecked && !finding.AnyStops(findings) {
		add("lock", "not checked, as there is no manifest; `canonrun init` writes one")
	}
	return all
}

// needFacts says what the repository leaves out on purpose, and how to run the largest part of it.
func needFacts(needs []inventory.NeedCount) []fact {
	const mostShown = 2
	var parts []string
	rest, command := 0, ""
	for i, n := range needs {
		switch {
		case i >= mostShown:
			rest += n.Tests
		case n.Tests == 1:
			parts = append(parts, "1 test needs "+n.String())
		default:
			parts = append(parts, fmt.Sprintf("%d tests need %s", n.Tests, n.String()))
		}
		if command == "" && n.Platform == "" && n.Experiments == "" {
			command = "canonrun -tags " + n.Tags
		}
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprintf("%d more with other needs", rest))
	}
	if command == "" && len(needs) > 0 && needs[0].Platform == "" {
		command = "canonrun init, which writes a profile for them"
	}
	return []fact{{"left out", strings.Join(parts, "; ")}, {"run them", command}}
}

// A fact is one labelled line about a run.
type fact struct{ label, text string }

// facts says what a reader must know beside the verdict, in every format.
func facts(record *traceability.Record) []fact {
	run := &record.Run
	took := run.FinishedAt.Sub(run.StartedAt).Round(10 * time.Millisecond).String()
	if run.Binaries != (observation.Binaries{}) {
		took += fmt.Sprintf(" with %s; binaries: %d linked, %d kept", toolchains(run.Toolchain), run.Binaries.Linked, run.Binaries.Kept)
	}
	profile := run.Flags.Profile
	if run.Merged != nil {
		profile = strings.Join(run.Merged.ProfilesRun(), ", ")
		took = mergedTime(run.Merged)
	}
	// A merge says in its own words what it lacks.
	all := slices.Concat(
		lackingFacts(run.Merged),
		[]fact{{"findings", findingCounts(run.Findings)}, {"traced", requirementCounts(record.Traceability.Requirements)}},
		gaps(run.Complete || run.Merged != nil, run.LockChecked, profile, run.OtherProfiles, run.Findings),
		needFacts(run.Needs), liveFacts(run.Context), executionFacts(record), reuseFacts(record),
		[]fact{{"time", took}, {"root", run.Root}, {"commit", commit(run.Checkout)}},
	)
	return slices.DeleteFunc(all, func(f fact) bool { return f.text == "" })
}

func liveFacts(c observation.Context) (all []fact) {
	for _, s := range c.Services {
		text := fmt.Sprintf("%s was %s", s.Name, s.State)
		if s.External {
			text = "the user's own " + text
		}
		if s.Attested != "" {
			text += " and attested commit " + s.Attested
		}
		all = append(all, fact{"service", text})
	}
	if c.Canaries != nil {
		var size int64
		for _, surface := range c.Canaries.Surfaces {
			size += surface.Bytes
		}
		all = append(all, fact{"canaries", fmt.Sprintf("%s searched in %d proven encodings over %d bytes: %s",
			finding.Count(len(c.Canaries.Labels), "value"), len(c.Canaries.Proven), size, finding.Count(len(c.Canaries.Hits), "hit"))})
	}
	return all
}

func requirementCounts(requirements []proof.Requirement) string {
	if len(requirements) == 0 {
		return ""
	}
	counts, simulated := map[proof.State]int{}, 0
	for _, r := range requirements {
		counts[r.State]++
		if r.OnlySimulated && r.State == proof.Verified {
			simulated++
		}
	}
	var parts []string
	for _, state := range proof.States() {
		if state == proof.Verified && simulated > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%d only with simulated parts)", counts[state], state, simulated))
		} else {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return finding.Count(len(requirements), "requirement") + ": " + joinCounts(parts...)
}

// Summary is the last thing in a run's log. folder is where the evidence lies.
func Summary(record *traceability.Record, style Style, folder string) string {
	return reviewSummary(record.Run.Review, style, traceability.RunFile) + conclusion(record, style, folder)
}

func conclusion(record *traceability.Record, style Style, folder string) string {
	run := &record.Run
	all := facts(record)
	all = append(all, partFacts(run.Merged)...)
	for _, name := range run.Written {
		all = append(all, fact{"written", name})
	}
	all = append(all, fact{"evidence", folder})
	return block(style, run.Verdict == traceability.Passed, string(run.Verdict), outcomeCounts(run.Counts), all)
}

// Collected is the last thing that --collect-only says.
func Collected(inv *inventory.Inventory, root string, style Style) string {
	verdict, tests, facts := collected(inv, root)
	return reviewSummary(inv.Review, style, "the inventory") + block(style, inv.Admitted, verdict, tests, facts)
}

func collected(inv *inventory.Inventory, root string) (verdict, tests string, facts []fact) {
	counts, owed := traceability.Counts{}, 0
	for i := range inv.Tests {
		if t := &inv.Tests[i]; t.Owed() {
			owed++
		} else {
			counts[t.LeftOut.Outcome]++
		}
	}
	tests = strings.TrimSuffix(fmt.Sprintf("%s: %d to run, %s", finding.Count(len(inv.Tests), "test"), owed, byOutcome(counts)), ", ")
	verdict, listing := "refused", "not checked"
	if inv.Admitted {
		verdict = "admitted"
	}
	if inv.ListingChecked {
		listing = "checked against the binaries"
	}
	return verdict, tests, slices.Concat(
		[]fact{{"findings", findingCounts(inv.Findings)}},
		gaps(inv.Complete, inv.LockChecked, inv.Profile, inv.OtherProfiles(), inv.Findings),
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

func commit(c observation.Checkout) string {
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

// toolchains names the go on PATH, and those that modules chose instead.
func toolchains(t observation.Toolchain) string {
	var switched []string
	for _, file := range slices.Sorted(maps.Keys(t.Switched)) {
		switched = append(switched, fmt.Sprintf("%s by %s", t.Switched[file], file))
	}
	if len(switched) == 0 {
		return t.Version
	}
	return t.Version + ", switched to " + finding.Some(switched)
}
