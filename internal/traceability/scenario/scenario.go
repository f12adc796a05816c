// Package scenario reads the record of a scenario that was driven outside go test.
package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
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

// An object is one JSON object that is being read.
type object struct {
	prefix   string
	fields   map[string]json.RawMessage
	asked    []string
	problems *[]string
	// tag is the payload's schema, which may be empty.
	tag string
}

func (o *object) foreign() bool { return o.tag != "" && o.tag != Schema }

func (o *object) child(prefix string) *object {
	return &object{prefix: prefix, problems: o.problems, tag: o.tag}
}

// read takes the fields of an object, and reports whether data is one.
func (o *object) read(data []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return false
	}
	for o.fields = map[string]json.RawMessage{}; decoder.More(); {
		token, _ := decoder.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return false
		} else if o.fields[name] != nil {
			o.problem(name, "is given twice")
		}
		o.fields[name] = value
	}
	return true
}

func (o *object) problem(name, format string, args ...any) {
	quoted := strconv.Quote(name) // A line break in it would forge another problem.
	*o.problems = append(*o.problems, o.prefix+quoted[1:len(quoted)-1]+" "+fmt.Sprintf(format, args...))
}

// field reads a value if it is there. want describes it. Only a raw value may be null.
func field[T any](o *object, name, want string, required bool) (value T, ok bool) {
	o.asked = append(o.asked, name)
	raw, present := o.fields[name]
	_, isRaw := any(value).(json.RawMessage)
	switch {
	case !present || string(raw) == "null" && !isRaw:
		if required {
			o.problem(name, "is missing: it must be %s", want)
		}
	case json.Unmarshal(raw, &value) == nil:
		return value, true
	case o.foreign() && !required:
		o.asked = o.asked[:len(o.asked)-1] // Another harness means something else by this name.
	default:
		o.problem(name, "must be %s", want)
	}
	return *new(T), false
}

func (o *object) text(name, want string, valid *regexp.Regexp) string {
	value, ok := field[string](o, name, want, true)
	if ok && !valid.MatchString(value) {
		o.problem(name, "must be %s, not %.60q", want, value)
	}
	return value
}

func (o *object) timestamp(name string) (time.Time, bool) {
	const want = "a time with its zone, such as 2027-03-31T09:30:00Z"
	text, given := field[string](o, name, want, true)
	value, ok := parseTime(text)
	if given && !ok {
		o.problem(name, "must be %s, not %.60q", want, text)
	}
	return value, ok
}

// rest returns the fields that nothing asked for. Under canonrun's own tag
// each is an error, and under no tag one that looks like a slip for a missing field.
func (o *object) rest() Fields {
	other := Fields{}
	if !o.foreign() {
		kept, _ := field[Fields](o, "other_fields", "an object", false)
		maps.Copy(other, kept)
	}
	missing := slices.DeleteFunc(slices.Clone(o.asked), func(name string) bool { return o.fields[name] != nil })
	for _, name := range slices.Sorted(maps.Keys(o.fields)) {
		switch {
		case slices.Contains(o.asked, name):
		case other[name] != nil:
			o.problem(name, "is given twice")
		case o.tag == Schema || o.tag == "" && finding.Suggest(name, missing) != "":
			o.problem(name, "is no field of a scenario%s; free data goes in extra", finding.Suggest(name, missing))
		default:
			other[name] = o.fields[name]
		}
	}
	return other
}

var (
	kebabCase = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	commitID  = regexp.MustCompile(`^[0-9a-fA-F]{7,64}(-dirty)?$`)
	someText  = regexp.MustCompile(`\S`)
	oneWord   = regexp.MustCompile(`^[^\s,;]+$`)
	aResult   = regexp.MustCompile(`^(pass|fail)$`)
)

// Parse returns every problem of a payload, and a scenario only if there is none.
func Parse(data []byte) (*Scenario, []string) {
	data = manifest.PlainText(data)
	if err := evidence.CheckJSON(data); err != nil {
		return nil, []string{err.Error()}
	}
	if !utf8.Valid(data) {
		return nil, []string{"invalid JSON: the payload is not UTF-8"}
	}
	var problems []string
	top := &object{problems: &problems}
	if !top.read(data) {
		return nil, []string{"the payload must be a JSON object"}
	}
	tag, _ := field[string](top, "schema", "text", false)
	top.tag = strings.TrimSpace(tag)
	if top.foreign() && strings.HasPrefix(strings.ToLower(top.tag), "canonrun-") {
		return nil, []string{fmt.Sprintf("this release reads %s, not %q: use a release that knows it", Schema, tag)}
	}
	s := &Scenario{Schema: Schema, Name: top.text("scenario", "a name in kebab-case", kebabCase), Covers: readIDs(top)}
	var started, finished bool
	s.StartedAt, started = top.timestamp("started_at")
	s.FinishedAt, finished = top.timestamp("finished_at")
	if started && finished && s.FinishedAt.Before(s.StartedAt) {
		top.problem("finished_at", "is before started_at")
	}
	s.Environment = readEnvironment(top)
	s.Result = Result(top.text("result", `"pass" or "fail"`, aResult))
	s.readAssertions(top)
	s.Nonce, _ = field[string](top, "nonce", "text", false)
	s.Excerpts, _ = field[map[string][]json.RawMessage](top, "excerpts", "an object of named lists", false)
	s.Extra, _ = field[map[string]json.RawMessage](top, "extra", "an object", false)
	s.SourceSchema = top.tag
	if !top.foreign() {
		s.SourceSchema, _ = field[string](top, "source_schema", "text", false)
		s.Edition, _ = field[int](top, "report_edition", "a number", false)
	}
	s.Other = top.rest()
	if len(problems) > 0 {
		return nil, problems
	}
	for name, lines := range s.Excerpts {
		s.Excerpts[name] = append([]json.RawMessage{}, lines...)
	}
	return s, nil
}

func readIDs(top *object) []string {
	ids, ok := field[[]string](top, "ac_ids", "a list of requirement ids", true)
	if ok && len(ids) == 0 {
		top.problem("ac_ids", "is empty: a scenario must cover a requirement")
	}
	for i, id := range ids {
		if !oneWord.MatchString(id) {
			top.problem(fmt.Sprintf("ac_ids[%d]", i), "must be one id, not %.60q", id)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func readEnvironment(top *object) (e Environment) {
	o := top.child("environment.")
	_, ok := field[map[string]json.RawMessage](top, "environment", "an object with git_branch and git_commit", true)
	if !ok || !o.read(top.fields["environment"]) {
		return e
	}
	e.Branch, _ = field[string](o, "git_branch", "a branch's name, or empty", true)
	e.Commit = strings.ToLower(o.text("git_commit", "a commit id of at least 7 hex digits", commitID))
	e.BaseURL, _ = field[string](o, "base_url", "text", false)
	e.Other = o.rest()
	return e
}

func (s *Scenario) readAssertions(top *object) {
	items, ok := field[[]json.RawMessage](top, "assertions", "a list of objects", true)
	if ok && len(items) == 0 {
		top.problem("assertions", "is empty: a scenario must check something")
	}
	result := Pass
	allRead := len(items) > 0
	taken := map[string]bool{}
	for i, item := range items {
		o := top.child(fmt.Sprintf("assertions[%d].", i))
		if !o.read(item) {
			top.problem(strings.TrimSuffix(o.prefix, "."), "must be an object")
			allRead = false
			continue
		}
		a := Assertion{ID: o.text("id", "text", someText), Description: o.text("description", "text", someText)}
		a.Expected, _ = field[json.RawMessage](o, "expected", "given, as any JSON value", true)
		a.Observed, _ = field[json.RawMessage](o, "observed", "given, as any JSON value", true)
		a.Pass, ok = field[bool](o, "pass", "true or false", true)
		if !ok {
			allRead = false
		} else if !a.Pass {
			result = Fail
		}
		if taken[a.ID] && a.ID != "" {
			o.problem("id", "%q is used twice", a.ID)
		}
		a.Other = o.rest()
		s.Assertions = append(s.Assertions, a)
		taken[a.ID] = true
	}
	if (allRead || result == Fail) && aResult.MatchString(string(s.Result)) && s.Result != result {
		top.problem("result", "is %q, but the assertions give %q", s.Result, result)
	}
}
