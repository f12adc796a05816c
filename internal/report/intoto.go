package report

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
)

type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     testResult `json:"predicate"`
}

type resource struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

type testResult struct {
	Result        string     `json:"result"`
	Configuration []resource `json:"configuration"`
	PassedTests   []string   `json:"passedTests"`
	WarnedTests   []string   `json:"warnedTests"`
	FailedTests   []string   `json:"failedTests"`
	// The predicate has no place for a test that proved nothing, so the rest is an extension.
	Canonrun struct {
		Verdict  traceability.Verdict           `json:"verdict"`
		Complete bool                           `json:"complete"`
		Profile  string                         `json:"profile"`
		Unproven map[inventory.Outcome][]string `json:"unproven"`
		Reused   int                            `json:"reused,omitempty"`
	} `json:"canonrun"`
}

// inToto renders an unsigned statement about the run and its subjects, and about its commit if the tree was clean.
func inToto(record *traceability.Record, sums []byte) ([]byte, error) {
	return evidence.Encode(&statement{
		Type:          "https://in-toto.io/Statement/v1",
		Subject:       inTotoSubjects(&record.Run, sums),
		PredicateType: "https://in-toto.io/attestation/test-result/v0.1",
		Predicate:     inTotoPredicate(record),
	})
}

func inTotoSubjects(run *traceability.Run, sums []byte) []resource {
	subjects := []resource{hashedResource(evidence.SumsFile, fmt.Sprintf("%x", sha256.Sum256(sums)))}
	if run.Commit != "" && len(run.Dirty) == 0 {
		subjects = append(subjects, resource{"source", map[string]string{"gitCommit": run.Commit}})
	}
	for _, built := range run.Subjects {
		subjects = append(subjects, hashedResource(built.Name, built.SHA256))
	}
	return subjects
}

func hashedResource(name, sum string) resource {
	return resource{Name: name, Digest: map[string]string{"sha256": sum}}
}

func inTotoResult(run *traceability.Run) string {
	notWaived := func(f finding.Finding) bool { return f.Waiver == nil }
	switch {
	case run.Verdict != traceability.Passed:
		return "FAILED"
	case !run.Complete || slices.ContainsFunc(run.Findings, notWaived):
		return "WARNED"
	}
	return "PASSED"
}

func inTotoPredicate(record *traceability.Record) testResult {
	run := &record.Run
	p := testResult{Result: inTotoResult(run)}
	for _, name := range []string{manifest.LockName, manifest.FileName, "go.mod", "go.work"} {
		if sum := record.Tree.Sources[name]; sum != "" {
			p.Configuration = append(p.Configuration, hashedResource(name, sum))
		}
	}

	p.Canonrun.Verdict = run.Verdict
	p.Canonrun.Complete = run.Complete
	p.Canonrun.Profile = run.Flags.Profile
	p.Canonrun.Reused = run.Reused
	p.Canonrun.Unproven = map[inventory.Outcome][]string{}

	for _, row := range record.Traceability.Tests {
		switch row.Outcome {
		case inventory.Passed:
			p.PassedTests = append(p.PassedTests, row.ID)
		case inventory.Flaky:
			p.WarnedTests = append(p.WarnedTests, row.ID)
		case inventory.Failed, inventory.Unfinished:
			p.FailedTests = append(p.FailedTests, row.ID)
		default:
			p.Canonrun.Unproven[row.Outcome] = append(p.Canonrun.Unproven[row.Outcome], row.ID)
		}
	}
	return p
}
