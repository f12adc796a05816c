package report

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// Scenario returns the files of a sealed scenario: its JSON, and Markdown that leaves out free data and clips long descriptions.
func Scenario(s *scenario.Scenario) ([]evidence.Document, error) {
	var m markdown
	m.printf("# Scenario %s: %s\n\nRecorded outside canonrun, which checked only its form.\n\n", s.Name, s.Result)

	commit := s.Environment.Commit
	if s.Environment.Branch != "" {
		commit += " on " + s.Environment.Branch
	}
	m.facts([]fact{
		{"covers", strings.Join(s.Covers, ", ")},
		{"commit", commit},
		{"against", s.Environment.BaseURL},
		{"time", s.StartedAt.UTC().Format(time.RFC3339) + " to " + s.FinishedAt.UTC().Format(time.RFC3339)},
		{"nonce", s.Nonce},
	})

	for _, a := range s.Assertions {
		result := scenario.Fail
		if a.Pass {
			result = scenario.Pass
		}
		m.printf("\n## %s: %s\n\n%s\n\n%s", escape(a.ID), result, "Checked: "+escape(a.Description),
			fenced("expected: "+verbatim(a.Expected)+"\nobserved: "+verbatim(a.Observed)))
	}

	for _, name := range slices.Sorted(maps.Keys(s.Excerpts)) {
		var lines []string
		for _, line := range s.Excerpts[name] {
			lines = append(lines, verbatim(line))
		}
		m.printf("\n## Excerpt: %s\n\n%s", escape(name), fenced(strings.Join(lines, "\n")))
	}

	data, err := evidence.Encode(s)
	return []evidence.Document{
		evidence.NewDocument(scenario.File, data), evidence.NewDocument(scenario.MarkdownFile, []byte(m.String())),
	}, err
}

// verbatim returns a JSON string without its quotes, and any other value as JSON on one line.
func verbatim(value json.RawMessage) string {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // It was decoded from valid JSON.
	return compact.String()
}
