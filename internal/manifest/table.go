package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/canonrun/canonrun/internal/finding"
)

var BadManifest = finding.Rule{
	Code: "bad-manifest", Severity: finding.Error, Yields: finding.Never,
	What:   "canonrun.toml, or a file of requirements that it names, cannot be read, or says something that it cannot mean.",
	Why:    "A mistyped key that was passed over would leave a rule off that its author believes to be on.",
	Remedy: "Correct canonrun.toml.",
}

// A decoder collects every problem of a document, so that all are reported at once.
type decoder struct {
	positions
	rules    finding.Rules
	problems []finding.Finding
}

func (d *decoder) problem(at place, format string, args ...any) {
	line, column := d.of(at)
	d.problems = append(d.problems, badManifest(line, column, fmt.Sprintf(format, args...)))
}

func badManifest(line, column int, message string) finding.Finding {
	f := BadManifest.New(message).At(FileName, line)
	f.Column = column
	return f
}

// A table is one TOML table that is being read. It learns which keys are known
// from those that are asked for.
type table struct {
	*decoder
	at     place
	title  string
	values map[string]any
	asked  []string
}

func (t *table) fail(key, format string, args ...any) { t.problem(t.at.key(key), format, args...) }

func (t *table) line() int {
	line, _ := t.of(t.at)
	return line
}

func (t *table) has(key string) bool {
	_, ok := t.values[key]
	return ok
}

func (t *table) isText(key string) bool {
	_, ok := t.values[key].(string)
	return ok
}

func (t *table) isEmptyList(key string) bool {
	items, ok := t.values[key].([]any)
	return ok && len(items) == 0
}

// get returns a key's value if it is there and of the right type. Of another type, it reports that the key must be want.
func get[T any](t *table, key, want string) (T, bool) {
	t.asked = append(t.asked, key)
	value, ok := t.values[key].(T)
	if t.has(key) && !ok {
		t.fail(key, "%s must be %s", key, want)
	}
	return value, ok
}

func (t *table) text(key string) string {
	value, _ := get[string](t, key, "text in quotes")
	return value
}

// oneLine reads a text, and turns each run of white space in it into one space.
func (t *table) oneLine(key string) string { return strings.Join(strings.Fields(t.text(key)), " ") }

func (t *table) flag(key string) bool {
	value, _ := get[bool](t, key, "true or false")
	return value
}

// need reports the keys that are absent.
func (t *table) need(keys ...string) {
	for _, key := range keys {
		if !t.has(key) {
			t.problem(t.at, "%s has no %s", t.title, key)
		}
	}
}

// list reads a list of texts. Unless it is nil, normalize checks each one and gives its normal form.
// Its error completes a sentence whose subject is the text, as "is not one build tag" does.
func (t *table) list(key string, normalize func(string) (string, error)) []string {
	items, _ := get[[]any](t, key, `a list, such as ["a", "b"]`)
	var texts []string
	for i, item := range items {
		at := t.at.key(key).item(i)
		text, ok := item.(string)
		if !ok {
			t.problem(at, "each item of %s must be text in quotes", key)
			continue
		}
		if normalize != nil {
			normal, err := normalize(text)
			if err != nil {
				t.problem(at, "%q in %s %v", text, key, err)
				continue
			}
			text = normal
		}
		texts = append(texts, text)
	}
	return texts
}

// set is list for keys whose order and repeats mean nothing.
func (t *table) set(key string, normalize func(string) (string, error)) []string {
	texts := t.list(key, normalize)
	slices.Sort(texts)
	return slices.Compact(texts)
}

func (t *table) globs(key string) Globs { return t.set(key, normalGlob) }

// table returns an empty table if the key is absent.
func (t *table) table(key string) *table {
	values, _ := get[map[string]any](t, key, "a table, such as { name = \"value\" }")
	return &table{decoder: t.decoder, at: t.at.key(key), title: key, values: values}
}

// tables reads an array of tables, which is written as [[key]].
func (t *table) tables(key string) []*table {
	items, _ := get[[]any](t, key, "written as [["+key+"]], with double brackets")
	var tables []*table
	for i, item := range items {
		if values, ok := item.(map[string]any); ok {
			tables = append(tables, &table{decoder: t.decoder, at: t.at.key(key).item(i), title: "this [[" + key + "]]", values: values})
		} else {
			t.fail(key, "%s must be written as [[%s]]", key, key)
		}
	}
	return tables
}

func (t *table) keys() []string { return slices.Sorted(maps.Keys(t.values)) }

// rejectUnknownKeys reports the keys that nothing has asked for, so it comes last. One of topKeys is reported as misplaced.
func (t *table) rejectUnknownKeys(topKeys ...string) {
	for _, key := range t.keys() {
		switch {
		case slices.Contains(t.asked, key):
		case slices.Contains(topKeys, key):
			t.fail(key, "%s belongs at the top of the file, above the first [table]", key)
		default:
			t.fail(key, "unknown key %q in %s%s", key, t.title, finding.Suggest(key, t.asked))
		}
	}
}

// date reads a TOML date, or one in quotes, and returns it as 2006-01-02. It returns "" if there is none.
func (t *table) date(key string) string {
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

// duration returns a duration as time.Duration prints it, or "" if there is none.
func (t *table) duration(key string) string {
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
