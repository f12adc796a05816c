package report

import (
	"fmt"
	"strings"

	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// A Check is the answer to one question about a sealed run.
type Check struct {
	Asked bool
	// Note says what holds, if there are no Problems.
	Note     string
	Problems []string
	// Differences holds what an earlier release concluded otherwise than today's rules do. They do not make a run unsound.
	Differences []string
}

// A Verification keeps each answer apart.
type Verification struct {
	Files, Derivation, Source, Signer Check
	// Scenario is set for a recorded scenario, and Record for a run whose observations can be read.
	Scenario *scenario.Scenario
	Record   *traceability.Record
}

// Sound reports whether every question that was asked has a good answer.
func (v Verification) Sound() bool {
	return len(v.Files.Problems)+len(v.Derivation.Problems)+len(v.Source.Problems)+len(v.Signer.Problems) == 0
}

// Passed reports whether sound evidence is of a complete pass.
func (v Verification) Passed() bool {
	if v.Scenario != nil {
		return v.Scenario.Result == scenario.Pass
	}
	if len(v.Derivation.Differences) > 0 {
		return false
	}
	return v.Record.Run.Verdict == traceability.Passed && v.Record.Run.Complete
}

// Text renders the verification.
func (v Verification) Text() string {
	var out strings.Builder
	line := func(label, word, text string) { fmt.Fprintf(&out, "%-11s %-12s %s\n", label, word, SafeLine(text)) }
	check := func(label, how string, c Check) {
		switch {
		case !c.Asked:
			line(label, "not checked", "ask with "+how)
		case len(c.Problems)+len(c.Differences) == 0:
			line(label, "ok", c.Note)
		}
		for _, problem := range c.Problems {
			line(label, "FAILED", problem)
		}
		for _, difference := range c.Differences {
			line(label, "differs", difference)
		}
	}
	check("files", "", v.Files)
	check("derivation", "", v.Derivation)
	check("source", "--source DIR", v.Source)
	check("signer", "--allowed-signers FILE", v.Signer)
	switch {
	case len(v.Files.Problems)+len(v.Derivation.Problems) > 0:
		line("verdict", "unknown", "the evidence is not sound")
	case len(v.Derivation.Differences) > 0:
		line("verdict", "unconfirmed", "either the rules have changed since the run was sealed, or its files were edited; "+
			"`canonrun trace` shows today's conclusions")
	case v.Scenario != nil:
		line("verdict", string(v.Scenario.Result),
			fmt.Sprintf("scenario %s, recorded outside canonrun; commit %s", v.Scenario.Name, v.Scenario.Environment.Commit))
	default:
		run := &v.Record.Run
		text := outcomeCounts(run.Counts) + "; commit " + commit(run.Checkout)
		if !run.Complete {
			text = "but not complete; " + text
		}
		line("verdict", string(run.Verdict), text)
		for _, f := range quarantineFacts(run.Findings) {
			line(f.label, "quarantine", f.text)
		}
		for _, f := range reuseFacts(v.Record) {
			line(f.label, "not afresh", f.text)
		}
	}
	return out.String()
}
