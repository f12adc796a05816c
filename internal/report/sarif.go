package report

import (
	"net/url"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results    []sarifResult    `json:"results"`
	Properties *sarifProperties `json:"properties,omitempty"`
}

type sarifProperties struct {
	Reused int `json:"reused"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifResult struct {
	RuleID       string             `json:"ruleId"`
	RuleIndex    int                `json:"ruleIndex"`
	Level        string             `json:"level"`
	Message      sarifText          `json:"message"`
	Locations    [1]sarifLocation   `json:"locations"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

// A sarifLocation has no column: SARIF counts characters where Go counts bytes, and the source is not at hand.
type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
}

// sarifMarkup escapes the markup that SARIF allows even in plain text: [links] and {placeholders}.
var sarifMarkup = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// failureMessages is what the first failed checks said, without the logs around them.
func failureMessages(f finding.Finding) string {
	f.Output = ""
	f.Failures = slices.Clone(f.Failures)
	for i := range f.Failures {
		f.Failures[i].Output = f.Failures[i].Message
	}
	return events.OutputWithin(f, annotationOutput, annotationFailures)
}

// sarifReport renders the findings as SARIF 2.1.0.
func sarifReport(record *traceability.Record) ([]byte, error) {
	var run sarifRun
	if record.Run.Reused > 0 {
		run.Properties = &sarifProperties{record.Run.Reused}
	}
	driver := &run.Tool.Driver
	driver.Name = "canonrun"
	driver.Version = record.Run.Canonrun

	for _, f := range record.Run.Findings {
		index := slices.IndexFunc(driver.Rules, func(r sarifRule) bool { return r.ID == string(f.Code) })
		if index < 0 {
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRuleOf(f, record.Run.Flags.Strict))
		}
		run.Results = append(run.Results, sarifResultOf(record, f, index))
	}
	return evidence.Encode(&sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

// sarifRuleOf describes the rule of a finding. Under --strict it leaves out the general advice, which may offer a reason.
func sarifRuleOf(f finding.Finding, strict bool) sarifRule {
	rule, _ := rulebook.All.Lookup(f.Code)
	if strict {
		return sarifRule{ID: string(f.Code), Short: sarifText{rule.What}, Full: sarifText{rule.What}, Help: sarifText{Safe(f.Remedy)}}
	}
	return sarifRule{
		ID:    string(f.Code),
		Short: sarifText{rule.What},
		Full:  sarifText{rule.What + " " + rule.Why},
		Help:  sarifText{rule.Remedy},
	}
}

func sarifResultOf(record *traceability.Record, f finding.Finding, ruleIndex int) sarifResult {
	result := sarifResult{RuleID: string(f.Code), RuleIndex: ruleIndex, Level: "warning"}
	result.Message.Text = sarifMarkup.Replace(Safe(withOutput(f, failureMessages(f))))

	switch {
	case f.Waiver != nil:
		// GitHub's code scanning ignores suppressions, and fails a pull request's check on an error.
		result.Level = "note"
		result.Suppressions = []sarifSuppression{{Kind: "external", Justification: SafeLine(f.Waiver.Reason)}}
	case f.Severity == finding.Error:
		result.Level = "error"
	}

	at := &result.Locations[0].Physical
	at.Artifact.URI = (&url.URL{Path: repositoryPath(record, sarifFile(&record.Run, f))}).String()
	at.Region.StartLine = max(f.Line, 1)
	return result
}

// sarifFile returns the file to show a finding in. GitHub wants one for every result, even if the finding has no position.
func sarifFile(run *traceability.Run, f finding.Finding) string {
	switch {
	case f.Position() != "":
		return f.File
	case run.LockChecked:
		return manifest.FileName
	}
	return "go.mod"
}
