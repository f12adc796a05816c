package scenario

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/manifest"
)

var (
	kebabCase = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	commitID  = regexp.MustCompile(`^[0-9a-fA-F]{7,64}(-dirty)?$`)
)

const whiteSpace = " \t\n\f\r"

func hasText(s string) bool { return strings.Trim(s, whiteSpace) != "" }

func isOneID(s string) bool { return s != "" && !strings.ContainsAny(s, whiteSpace+",;") }

func isResult(s string) bool { return Result(s) == Pass || Result(s) == Fail }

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

	s := readScenario(top)
	if len(problems) > 0 {
		return nil, problems
	}

	// An excerpt that is null becomes an empty list.
	for name, lines := range s.Excerpts {
		s.Excerpts[name] = append([]json.RawMessage{}, lines...)
	}
	return s, nil
}

func readScenario(top *object) *Scenario {
	s := &Scenario{Schema: Schema, Name: top.text("scenario", "a name in kebab-case", kebabCase.MatchString), Covers: readIDs(top)}

	var started, finished bool
	s.StartedAt, started = top.timestamp("started_at")
	s.FinishedAt, finished = top.timestamp("finished_at")
	if started && finished && s.FinishedAt.Before(s.StartedAt) {
		top.problem("finished_at", "is before started_at")
	}

	s.Environment = readEnvironment(top)
	s.Result = Result(top.text("result", `"pass" or "fail"`, isResult))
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
	return s
}

func readIDs(top *object) []string {
	ids, ok := field[[]string](top, "ac_ids", "a list of requirement ids", true)
	if ok && len(ids) == 0 {
		top.problem("ac_ids", "is empty: a scenario must cover a requirement")
	}
	for i, id := range ids {
		if !isOneID(id) {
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
	e.Commit = strings.ToLower(o.text("git_commit", "a commit id of at least 7 hex digits", commitID.MatchString))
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

		a := Assertion{ID: o.text("id", "text", hasText), Description: o.text("description", "text", hasText)}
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

	// One failed assertion settles the result. A pass is certain only if every assertion could be read.
	settled := allRead || result == Fail
	if settled && isResult(string(s.Result)) && s.Result != result {
		top.problem("result", "is %q, but the assertions give %q", s.Result, result)
	}
}
