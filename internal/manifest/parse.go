package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/canonrun/canonrun/internal/finding"
)

// Version is the only version of the manifest.
const Version = 1

// topKeys belong above the first table. TOML gives one that stands lower to that table.
var topKeys = []string{"version", "exclude", "support_files", "requirements", "citations"}

// Parse reads a manifest. It returns every problem, and a manifest only if there is none.
// It may name only the codes of rules. With nil it may name any, which suits a manifest that was admitted before.
func Parse(data []byte, rules finding.Rules) (*Manifest, []finding.Finding) {
	data = PlainText(data)
	if line := tooDeep(data); line > 0 {
		return nil, []finding.Finding{badManifest(line, 1, fmt.Sprintf("lists, tables or keys are nested more than %d deep", maxDepth))}
	}
	var values map[string]any
	if err := toml.Unmarshal(data, &values); err != nil {
		return nil, []finding.Finding{syntaxProblem(err)}
	}
	top := &table{decoder: &decoder{positions: locate(data), rules: rules}, title: "the manifest", values: values}
	if version, ok := get[int64](top, "version", "the number 1"); ok && version != Version {
		top.fail("version", "this release reads version %d, not %d: use a release of canonrun that knows it", Version, version)
		return nil, top.problems
	} else if !top.has("version") {
		top.problem("", "the manifest has no version: start it with `version = %d`", Version)
	}
	m := &Manifest{Exclude: top.globs("exclude"), Requirements: top.globs("requirements"), Rules: readRules(top)}
	if support := top.globs("support_files"); top.has("support_files") {
		m.SupportFiles = new(append(Globs{}, support...))
	}
	m.Citations = top.set("citations", checkCitation)
	for _, t := range top.tables("specification") {
		m.Specifications = append(m.Specifications, readSpecification(t))
	}
	var roles, profiles, services []string // The names that are taken.
	for _, t := range top.tables("service") {
		m.Services = append(m.Services, readService(t, &services))
	}
	for _, t := range top.tables("role") {
		m.Roles = append(m.Roles, readRole(t, &roles))
	}
	for _, t := range top.tables("profile") {
		m.Profiles = append(m.Profiles, readProfile(t, &profiles, services))
	}
	for _, t := range top.tables("waiver") {
		m.Waivers = append(m.Waivers, readWaiver(t))
	}
	top.done()
	if len(top.problems) > 0 {
		return nil, finding.Sorted(top.problems)
	}
	return m, nil
}

// maxDepth keeps the TOML parser, which recurses, within bounds.
const maxDepth = 32

// quotedOrComment matches what can hold brackets and dots that mean nothing.
var quotedOrComment = regexp.MustCompile(`(?s)"""(?:[^\\]|\\.)*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*`)

// tooDeep returns the line at which a document nests too deep, or 0.
func tooDeep(data []byte) int {
	line := 1
	depth := 0
	dots := 0
	onlyNewlines := func(text []byte) []byte { return bytes.Repeat([]byte("\n"), bytes.Count(text, []byte("\n"))) }
	for _, b := range quotedOrComment.ReplaceAllFunc(data, onlyNewlines) {
		switch b {
		case '\n':
			line = line + 1
			dots = 0
		case ',':
			dots = 0
		case '.':
			dots++
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if max(depth, dots) > maxDepth {
			return line
		}
	}
	return 0
}

func syntaxProblem(err error) finding.Finding {
	line := 1
	column := 1
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column = decode.Position()
	}
	f := badManifest(line, column, "not valid TOML: "+strings.TrimPrefix(err.Error(), "toml: "))
	if strings.Contains(f.Message, "escape") || strings.Contains(f.Message, "unicode") {
		f = f.Fix("Inside double quotes a backslash starts an escape: write forward slashes, or use single quotes.")
	}
	return f
}

var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

// readName adds the table's name to those that are taken.
func readName(t *table, taken *[]string) string {
	t.need("name")
	name, ok := get[string](t, "name", "text in quotes")
	switch {
	case !ok:
	case !validName.MatchString(name):
		t.fail("name", "the name %q may hold only letters, digits, dots, dashes and underscores", name)
	case slices.Contains(*taken, name):
		t.fail("name", "the name %q is used twice", name)
	}
	*taken = append(*taken, name)
	return name
}

func readRole(t *table, taken *[]string) Role {
	defer t.done(topKeys...)
	t.need("paths")
	return Role{Name: readName(t, taken), Paths: t.globs("paths"), Class: readClass(t),
		Pinned: t.flag("pinned"), Rules: readRules(t), Line: t.line()}
}

func readRules(parent *table) Rules {
	t := parent.table("rules")
	rules := Rules{}
	for _, key := range t.keys() {
		if slices.Contains(topKeys, key) {
			t.fail(key, "%s belongs at the top of the file, above the first [table]", key)
			continue
		}
		rule, known := lookupRule(t, key, key)
		text, isText := get[string](t, key, `"error", "warn" or "off"`)
		switch severity := finding.Severity(text); {
		case !known || !isText:
		case severity != finding.Error && severity != finding.Warn && severity != finding.Off:
			t.fail(key, `%s must be "error", "warn" or "off", not %q`, key, text)
		case severity != finding.Error && rule.Yields == finding.Never:
			t.fail(key, "%s is always an error", key)
		case severity != finding.Error && rule.Yields == finding.ToNamedWaiver:
			t.fail(key, "%s yields only to a [[waiver]] that names its tests or paths", key)
		default:
			rules[rule.Code] = severity
		}
	}
	return rules
}

func lookupRule(t *table, key, code string) (finding.Rule, bool) {
	if t.rules == nil {
		return finding.Rule{Code: finding.Code(code)}, true
	}
	rule, known := t.rules.Lookup(finding.Code(code))
	if !known {
		t.fail(key, "there is no code %q%s", code, finding.Suggest(code, t.rules.Names()))
	}
	return rule, known
}

func readWaiver(t *table) Waiver {
	defer t.done(topKeys...)
	t.need("rule", "reason")
	w := Waiver{
		Tests: t.set("tests", normalTest), Paths: t.globs("paths"), Reason: strings.Join(strings.Fields(t.text("reason")), " "),
		Owner: t.text("owner"), Expires: readDate(t, "expires"), Line: t.line(),
	}
	if _, isText := t.values["reason"].(string); isText && w.Reason == "" {
		t.fail("reason", "a waiver needs a reason")
	}
	for _, key := range []string{"tests", "paths"} {
		if items, isList := t.values[key].([]any); isList && len(items) == 0 && len(w.Tests)+len(w.Paths) == 0 {
			t.fail(key, "%s is empty, so the waiver would excuse every such finding: remove the waiver, or the key if you mean that", key)
		}
	}
	code, ok := get[string](t, "rule", "a code in quotes")
	if !ok {
		return w
	}
	rule, known := lookupRule(t, "rule", code)
	w.Rule = rule.Code
	switch {
	case known && rule.Yields == finding.Never:
		t.fail("rule", "%s cannot be waived", code)
	case rule.Yields == finding.ToNamedWaiver && !t.has("tests") && !t.has("paths"):
		t.fail("rule", "a waiver of %s must name its tests or paths", code)
	}
	return w
}

// normalTest takes a subtest's name as it is written in t.Run too.
func normalTest(id string) (string, error) {
	if strings.TrimSpace(id) == "" {
		return "", errors.New("names no test")
	}
	return strings.ReplaceAll(strings.TrimSpace(id), " ", "_"), nil
}

// readDate takes a TOML date, or one in quotes.
func readDate(t *table, key string) string {
	t.asked = append(t.asked, key)
	switch value := t.values[key].(type) {
	case nil:
		return ""
	case toml.LocalDate:
		return value.String()
	case toml.LocalDateTime:
		return value.LocalDate.String()
	case time.Time:
		return value.UTC().Format(time.DateOnly)
	case string:
		if _, err := time.Parse(time.DateOnly, value); err == nil {
			return value
		}
	}
	t.fail(key, "%s must be a date, written year first: 2027-03-31", key)
	return ""
}

// readDuration returns the duration in normal form, or "".
func readDuration(t *table, key string) string {
	const want = `a duration in quotes, such as "90s" or "10m"`
	text, ok := get[string](t, key, want)
	if !ok {
		return ""
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		t.fail(key, "%s must be %s", key, want)
	}
	return d.String()
}
