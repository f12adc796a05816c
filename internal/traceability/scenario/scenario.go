// Package scenario reads the record of a scenario that was driven outside go test.
package scenario

import (
	"encoding/json"
	"time"
)

// The format, its limit, and the files of a sealed scenario.
const (
	Schema       = "canonrun-scenario/v1"
	MaxSize      = 64 << 20
	File         = "scenario.json"
	MarkdownFile = "scenario.md"
)

// A Result is Pass only if every assertion passed.
type Result string

// The results.
const (
	Pass Result = "pass"
	Fail Result = "fail"
)

// A Scenario is a valid payload.
type Scenario struct {
	Schema      string      `json:"schema"`
	Name        string      `json:"scenario" jsonschema:"pattern=^[a-z0-9]+(-[a-z0-9]+)*$"`
	Covers      []string    `json:"ac_ids" jsonschema:"minItems=1"`
	StartedAt   time.Time   `json:"started_at"`
	FinishedAt  time.Time   `json:"finished_at"`
	Environment Environment `json:"environment"`
	Assertions  []Assertion `json:"assertions" jsonschema:"minItems=1"`
	Result      Result      `json:"result"`
	Nonce       string      `json:"nonce,omitempty"`
	// Excerpts holds named lists of verbatim lines or events.
	Excerpts map[string][]json.RawMessage `json:"excerpts,omitempty"`
	Extra    map[string]json.RawMessage   `json:"extra,omitempty"`
	// SourceSchema is the tag of the harness that wrote the payload, if it has its own.
	SourceSchema string `json:"source_schema,omitempty"`
	Other        Fields `json:"other_fields,omitempty"`
	// Edition is that of the Markdown beside it. Sealing sets it.
	Edition int `json:"report_edition,omitempty"`
}

// Fields holds what another harness wrote beside the fields of an object, as it was given.
type Fields map[string]json.RawMessage

// Environment says what the scenario was driven against.
type Environment struct {
	// Branch is empty on a detached HEAD.
	Branch string `json:"git_branch"`
	// Commit may be abbreviated.
	Commit  string `json:"git_commit"`
	BaseURL string `json:"base_url,omitempty"`
	Other   Fields `json:"other_fields,omitempty"`
}

// An Assertion is one thing that was checked. What was expected and observed may be any JSON.
type Assertion struct {
	ID          string          `json:"id"`
	Description string          `json:"description"`
	Expected    json.RawMessage `json:"expected"`
	Observed    json.RawMessage `json:"observed"`
	Pass        bool            `json:"pass"`
	Other       Fields          `json:"other_fields,omitempty"`
}
