package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// isEarlier reports whether an earlier release sealed the run, so that today's rules need not give its bytes.
func isEarlier(record *traceability.Record) bool { return record.Run.Rules < finding.CurrentRules }

// CheckConclusion requires the sealed run.json to be the record's, byte for byte. That of an earlier release
// need only belong to the observations, since today's conclusions take the place of its own.
func CheckConclusion(sealed *evidence.Sealed, record *traceability.Record) error {
	if isEarlier(record) {
		_, err := readEarlierRun(sealed, record)
		return err
	}
	want, _ := evidence.Encode(&record.Run) // It was encoded when it was sealed.
	if got, _ := sealed.ReadFile(traceability.RunFile); !bytes.Equal(got, want) {
		return fmt.Errorf("%s is not what the observations give", traceability.RunFile)
	}
	return nil
}

// readEarlierRun returns the sealed run.json. Who made the run, when, and of what is copied from the observations
// under any rules, so a difference there can only be an edit.
func readEarlierRun(sealed *evidence.Sealed, record *traceability.Record) (*traceability.Run, error) {
	stated, err := decodeSealed[traceability.Run](sealed, traceability.RunFile, traceability.RunSchema)
	if err != nil {
		return nil, err
	}
	stated.Rules = cmp.Or(stated.Rules, 1)
	got, _ := evidence.Encode(&stated.Context) // Both were decoded from JSON.
	want, _ := evidence.Encode(&record.Run.Context)
	if !bytes.Equal(got, want) {
		return nil, fmt.Errorf("%s describes another run than the observations do", traceability.RunFile)
	}
	return stated, nil
}

// compareConclusions lists where an earlier release's verdict, outcomes and states are not those of today's record.
func compareConclusions(sealed *evidence.Sealed, today *traceability.Record) ([]string, error) {
	run, err := readEarlierRun(sealed, today)
	if err != nil {
		return nil, err
	}
	rows, err := decodeSealed[traceability.Traceability](sealed, traceability.TraceabilityFile, traceability.TraceabilitySchema)
	if err != nil {
		return nil, err
	}
	return slices.Concat(
		differences(verdictOf(run), verdictOf(&today.Run)),
		differences(outcomesOf(rows), outcomesOf(&today.Traceability)),
		differences(statesOf(rows), statesOf(&today.Traceability)),
	), nil
}

func decodeSealed[T any](sealed *evidence.Sealed, name, schema string) (*T, error) {
	data, err := sealed.ReadFile(name)
	if err != nil {
		return nil, err
	}
	document, err := evidence.Decode[T](data, schema)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return document, nil
}

// conclusions maps the words for a subject to what was concluded of it. A subject that is listed twice has both.
type conclusions map[string]string

func (c conclusions) add(subject, conclusion string) {
	if c[subject] != "" {
		c[subject] += " and "
	}
	c[subject] += conclusion
}

func verdictOf(run *traceability.Run) conclusions {
	verdict := string(run.Verdict)
	if !run.Complete {
		verdict += " (not complete)"
	}
	return conclusions{"the verdict": verdict}
}

func outcomesOf(rows *traceability.Traceability) conclusions {
	outcomes := conclusions{}
	for _, row := range rows.Tests {
		outcomes.add(fmt.Sprintf("test %s in %s", row.ID, row.File), string(row.Outcome))
	}
	return outcomes
}

func statesOf(rows *traceability.Traceability) conclusions {
	states := conclusions{}
	for _, r := range rows.Requirements {
		states.add("requirement "+r.ID, string(r.State))
	}
	return states
}

func differences(sealed, today conclusions) []string {
	subjects := maps.Clone(sealed)
	maps.Copy(subjects, today)

	var lines []string
	for _, subject := range slices.Sorted(maps.Keys(subjects)) {
		was := cmp.Or(sealed[subject], "absent")
		is := cmp.Or(today[subject], "absent")
		if was != is {
			lines = append(lines, fmt.Sprintf("%s was sealed as %s, and is %s by today's rules", subject, was, is))
		}
	}
	return lines
}
