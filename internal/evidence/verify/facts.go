package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
)

// CheckConclusion requires the sealed run.json to be that of the record, which was replayed by the run's own rules:
// byte for byte in a run of this edition, and in its facts in any other.
func CheckConclusion(sealed *evidence.Sealed, record *traceability.Record) error {
	if record.Run.Edition != report.Edition {
		return checkFacts(sealed, traceability.RunFile, traceability.RunSchema, record.Run, runFacts)
	}
	want, _ := evidence.Encode(&record.Run) // It was encoded when it was sealed.
	if got, _ := sealed.ReadFile(traceability.RunFile); !bytes.Equal(got, want) {
		return fmt.Errorf("%s is not what the observations give", traceability.RunFile)
	}
	return nil
}

// compareFacts names each derived JSON file whose facts are not the record's.
func compareFacts(sealed *evidence.Sealed, record *traceability.Record) (problems []string) {
	for _, err := range []error{
		checkFacts(sealed, traceability.RunFile, traceability.RunSchema, record.Run, runFacts),
		checkFacts(sealed, traceability.TraceabilityFile, traceability.TraceabilitySchema, record.Traceability, rowFacts),
		checkFacts(sealed, traceability.SummaryFile, traceability.SummarySchema, record.Summary, summaryFacts),
	} {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	return problems
}

func checkFacts[T any](sealed *evidence.Sealed, name, schema string, replayed T, facts func(T) T) error {
	data, err := sealed.ReadFile(name)
	if err != nil {
		return err
	}
	stated, err := evidence.Decode[T](data, schema)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if !sameJSON(facts(*stated), facts(replayed)) {
		return fmt.Errorf("%s states other facts than the observations give", name)
	}
	return nil
}

func sameJSON[T any](a, b T) bool {
	first, errA := evidence.Encode(&a)
	second, errB := evidence.Encode(&b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// runFacts, rowFacts and summaryFacts return a copy of a document without its prose. Every other field counts as a fact.
func runFacts(run traceability.Run) traceability.Run {
	run.Rules = cmp.Or(run.Rules, 1)
	run.Findings = slices.Clone(run.Findings)
	for i := range run.Findings {
		f := &run.Findings[i]
		f.Message = ""
		f.Remedy = ""
		f.Output = ""
		f.Failures = nil
	}
	// The findings of one place were sorted by their messages, which may have changed.
	key := func(f finding.Finding) string {
		return fmt.Sprintln(f.Position(), f.Code, f.Test, f.Severity, f.Waiver)
	}
	slices.SortStableFunc(run.Findings, func(a, b finding.Finding) int { return cmp.Compare(key(a), key(b)) })
	if run.Merged != nil {
		run.Merged = new(*run.Merged)
		run.Merged.Lacking = make([]string, len(run.Merged.Lacking))
		run.Merged.Parts = slices.Clone(run.Merged.Parts)
		for i := range run.Merged.Parts {
			run.Merged.Parts[i].Elapsed = 0 // The first edition does not state it.
		}
	}
	return run
}

func rowFacts(rows traceability.Traceability) traceability.Traceability {
	rows.LayersAre = ""
	rows.Tests = slices.Clone(rows.Tests)
	for i := range rows.Tests {
		rows.Tests[i].Reason = ""
		// Editions differ in the order of subtests.
		rows.Tests[i].Subtests = slices.SortedStableFunc(slices.Values(rows.Tests[i].Subtests), func(a, b traceability.Subtest) int {
			return cmp.Compare(a.Name, b.Name)
		})
	}
	return rows
}

func summaryFacts(summary traceability.Summary) traceability.Summary {
	summary.LayersAre = ""
	return summary
}

// otherConclusion replays a run by today's rules. It says what they conclude, unless that is what the run's own did.
func otherConclusion(sealed *evidence.Sealed, own *traceability.Record) string {
	inv, observed, err := traceability.Observed(sealed)
	var today *traceability.Record
	if err == nil {
		observed.Rules = finding.CurrentRules
		today, err = traceability.ReplayObserved(sealed, inv, observed)
	}
	if err != nil {
		return "today's rules cannot judge the run: " + err.Error()
	}
	today.Run.Rules = own.Run.Rules // The number itself is no conclusion.
	if sameJSON(runFacts(today.Run), runFacts(own.Run)) && sameJSON(rowFacts(today.Traceability), rowFacts(own.Traceability)) {
		return ""
	}
	return fmt.Sprintf("today's rules (%d) conclude otherwise than the run's (%d): %s, with %s",
		finding.CurrentRules, own.Run.Rules, today.Run.Verdict, finding.Count(len(today.Run.Findings), "finding"))
}
