package report

import (
	"fmt"
	"strings"

	"github.com/canonrun/canonrun/internal/traceability"
)

// A Check is the answer to one question about a sealed run.
type Check struct {
	Asked bool
	// Note says what holds, if there are no Problems.
	Note     string
	Problems []string
}

// A Verification keeps each answer apart.
type Verification struct {
	Folder                            string
	Files, Derivation, Source, Signer Check
	// Record is nil if the observations cannot be read.
	Record *traceability.Record
}

// Sound reports whether every question that was asked has a good answer.
func (v Verification) Sound() bool {
	return len(v.Files.Problems)+len(v.Derivation.Problems)+len(v.Source.Problems)+len(v.Signer.Problems) == 0
}

// Text renders the verification.
func (v Verification) Text() string {
	var out strings.Builder
	line := func(label, word, text string) { fmt.Fprintf(&out, "%-11s %-12s %s\n", label, word, SafeLine(text)) }
	for _, c := range []struct {
		label, how string
		Check
	}{{"files", "", v.Files}, {"derivation", "", v.Derivation}, {"source", "--source DIR", v.Source}, {"signer", "--allowed-signers FILE", v.Signer}} {
		switch {
		case !c.Asked:
			line(c.label, "not checked", "ask with "+c.how)
		case len(c.Problems) == 0:
			line(c.label, "ok", c.Note)
		}
		for _, problem := range c.Problems {
			line(c.label, "FAILED", problem)
		}
	}
	switch {
	case len(v.Files.Problems)+len(v.Derivation.Problems) > 0:
		line("verdict", "unknown", "the evidence is not sound")
	case v.Record.Run.Complete:
		line("verdict", string(v.Record.Run.Verdict), outcomeCounts(v.Record.Run.Counts)+"; commit "+commit(v.Record.Run.Checkout))
	default:
		line("verdict", string(v.Record.Run.Verdict), "but not complete; "+outcomeCounts(v.Record.Run.Counts)+"; commit "+commit(v.Record.Run.Checkout))
	}
	return out.String()
}
