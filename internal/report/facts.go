package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
)

// A fact is one labelled line about a run.
type fact struct{ label, text string }

func (f fact) line() string { return fmt.Sprintf("  %-9s %s\n", f.label, SafeLine(f.text)) }

// facts says what a reader must know beside the verdict, in every format.
func facts(record *traceability.Record) []fact {
	run := &record.Run
	took := roundedTime(run.FinishedAt.Sub(run.StartedAt).Seconds())
	if run.Binaries != (observation.Binaries{}) {
		took += fmt.Sprintf(" with %s; binaries: %d linked, %d kept", toolchains(run.Toolchain), run.Binaries.Linked, run.Binaries.Kept)
	}
	profile := run.Flags.Profile
	if run.Merged != nil {
		profile = strings.Join(run.Merged.ProfilesRun(), ", ")
		took = mergedTime(run.Merged)
	}

	// A merge names what it lacks, so it needs no general line about being partial.
	partial := !run.Complete && run.Merged == nil
	all := slices.Concat(
		lackingFacts(run.Merged),
		quarantineFacts(run.Findings),
		[]fact{{"findings", findingCounts(run.Findings)}, {"traced", requirementCounts(record.Traceability.Requirements)}},
		gapFacts(!partial, run.LockChecked, profile, run.OtherProfiles, run.Findings),
		needFacts(run.Needs),
		serviceFacts(run.Context),
		canaryFacts(run.Context),
		executionFacts(record),
		reuseFacts(record),
		notReusedFacts(run.NotReused),
		[]fact{{"time", took}, {"root", run.Root}, {"commit", commit(run.Checkout)}},
	)
	return slices.DeleteFunc(all, func(f fact) bool { return f.text == "" })
}

// gapFacts says what the run did not cover.
func gapFacts(complete, lockChecked bool, profile string, others map[string]int, findings []finding.Finding) (all []fact) {
	add := func(label, text string) { all = append(all, fact{label, text}) }
	if !complete {
		add("partial", `this run alone does not prove the whole suite ("complete": false)`)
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

// needFacts counts the tests that need build tags, an experiment or another platform, and suggests a command that runs some.
func needFacts(needs []inventory.NeedCount) []fact {
	const mostShown = 2
	var parts []string
	rest := 0
	command := ""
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

func serviceFacts(c observation.Context) (all []fact) {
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
	return all
}

func canaryFacts(c observation.Context) []fact {
	if c.Canaries == nil {
		return nil
	}

	var size int64
	for _, surface := range c.Canaries.Surfaces {
		size += surface.Bytes
	}
	text := fmt.Sprintf("%s searched in %d proven encodings over %d bytes: %s",
		finding.Count(len(c.Canaries.Labels), "value"), len(c.Canaries.Proven), size, finding.Count(len(c.Canaries.Hits), "hit"))
	return []fact{{"canaries", text}}
}

func requirementCounts(requirements []traceability.Requirement) string {
	if len(requirements) == 0 {
		return ""
	}
	counts := map[traceability.RequirementState]int{}
	simulated := 0
	for _, r := range requirements {
		counts[r.State]++
		if r.OnlySimulated && r.State == traceability.StateVerified {
			simulated++
		}
	}

	var parts []string
	for _, state := range traceability.RequirementStates() {
		if state == traceability.StateVerified && simulated > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%d only with simulated parts)", counts[state], state, simulated))
		} else {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return finding.Count(len(requirements), "requirement") + ": " + joinCounts(parts...)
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

// slowEnough is the time, in seconds, from which a test is worth naming among the slowest.
const slowEnough = 0.25

// executionFacts says how the tests were run: shards, merges, coverage, order and time.
func executionFacts(record *traceability.Record) (all []fact) {
	run := &record.Run
	if run.Shard != nil {
		text := run.Shard.String() + "; `canonrun merge` joins the shards"
		if run.Verdict == traceability.Passed && record.Summary.Total.Executed+run.Counts[inventory.Skipped] == 0 {
			text = run.Shard.String() + " is empty: the plan gives it no test to run"
		}
		all = append(all, fact{"shard", text})
	}

	if m := run.Merged; m != nil {
		text := finding.Count(len(m.Parts), "run")
		if n := len(record.Traceability.Scenarios); n > 0 {
			text += " and " + finding.Count(n, "scenario") + ", recorded outside canonrun"
		}
		all = append(all, fact{"merged", text})
		if len(m.RanNowhere) > 0 {
			all = append(all, fact{"nowhere", finding.Count(len(m.RanNowhere), "test") + " ran nowhere: " + finding.Some(m.RanNowhere)})
		}
	}

	all = append(all, coverageFacts(record)...)
	if run.Flags.Shuffle != "" {
		all = append(all, fact{"shuffle", "seed " + run.Flags.Shuffle})
	}
	return append(all, fact{"slowest", slowest(record.Traceability.Tests)})
}

// slowest names the three tests that took longest, of those that are slow enough to mention.
func slowest(rows []traceability.Row) string {
	var slow []*traceability.Row
	for i := range rows {
		if elapsed(&rows[i]) >= slowEnough {
			slow = append(slow, &rows[i])
		}
	}
	slices.SortStableFunc(slow, func(a, b *traceability.Row) int { return cmp.Compare(elapsed(b), elapsed(a)) })

	var names []string
	for _, row := range slow[:min(len(slow), 3)] {
		names = append(names, fmt.Sprintf("%s.%s %.2fs", path.Base(row.Package), row.Name, elapsed(row)))
	}
	return strings.Join(names, ", ")
}
