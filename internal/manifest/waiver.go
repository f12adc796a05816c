package manifest

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

// A Waiver excuses findings of one code. With neither Tests nor Paths it excuses them all.
type Waiver struct {
	Rule   finding.Code `json:"rule"`
	Tests  []string     `json:"tests,omitempty"`
	Paths  Globs        `json:"paths,omitempty"`
	Reason string       `json:"reason"`
	Owner  string       `json:"owner,omitempty"`
	// Expires is the last day, in UTC, as 2006-01-02.
	Expires string `json:"expires,omitempty"`
	Line    int    `json:"-"`
}

// isBlanket reports whether the waiver excuses every finding of its code.
func (w *Waiver) isBlanket() bool { return len(w.Tests) == 0 && len(w.Paths) == 0 }

// NamesTest reports whether the waiver names a test or subtest, or a test above it.
func (w *Waiver) NamesTest(id string) bool {
	return id != "" && slices.ContainsFunc(w.Tests, func(pattern string) bool { return matchTest(pattern, id) })
}

// Reaches reports whether the waiver can concern the test or one of its subtests.
func (w *Waiver) Reaches(id, file string) bool {
	if w.isBlanket() || w.Paths.Match(file) || w.NamesTest(id) {
		return true
	}
	return slices.ContainsFunc(w.Tests, func(pattern string) bool { return matchSubtestOf(pattern, id) })
}

// matchTest reports whether a pattern names a test or subtest, or a test above it. A * stands for any text.
func matchTest(pattern, id string) bool {
	prefix, afterStar, hasStar := strings.Cut(pattern, "*")
	rest, ok := strings.CutPrefix(asInWaiver(id), prefix)
	if !ok {
		return false
	}
	if !hasStar {
		// After an import path a slash leads to another package, not to a subtest.
		return rest == "" || rest[0] == '/' && testFunctionName.MatchString(pattern)
	}

	literals := strings.Split(afterStar, "*")
	for _, literal := range literals[:len(literals)-1] {
		_, rest, ok = strings.Cut(rest, literal)
		if !ok {
			return false
		}
	}
	last := literals[len(literals)-1]
	return strings.HasSuffix(rest, last) || strings.Contains(rest, last+"/")
}

// testFunctionName tells the id of a test from a bare import path.
var testFunctionName = regexp.MustCompile(`\.(Test|Fuzz|Example|Benchmark)`)

// matchSubtestOf reports whether a pattern could name a subtest of the test, as pkg.TestA/empty does for pkg.TestA.
func matchSubtestOf(pattern, id string) bool {
	for i := range len(pattern) {
		if pattern[i] != '/' || !matchTest(pattern[:i], id) {
			continue
		}
		// If what stands before the slash matches the import path alone, the slash is part of a longer import path.
		importPath := id[:strings.LastIndexByte(id, '.')]
		if !matchTest(pattern[:i], importPath) {
			return true
		}
	}
	return false
}

func readWaiver(t *table) Waiver {
	defer t.rejectUnknownKeys(topKeys...)
	t.need("rule", "reason")
	w := Waiver{
		Tests:   t.set("tests", normalTest),
		Paths:   t.globs("paths"),
		Reason:  t.oneLine("reason"),
		Owner:   t.text("owner"),
		Expires: t.date("expires"),
		Line:    t.line(),
	}
	if t.isText("reason") && w.Reason == "" {
		t.fail("reason", "a waiver needs a reason")
	}
	for _, key := range []string{"tests", "paths"} {
		if t.isEmptyList(key) && w.isBlanket() {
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
	case rule.Yields == finding.ToQuarantine && (!t.has("tests") || !t.has("expires")):
		t.fail("rule", "a waiver of %s is a quarantine, so it must have tests and expires", code)
	case rule.Yields == finding.ToQuarantine && t.has("paths"):
		t.fail("paths", "a waiver of %s is a quarantine, so it names tests and no paths", code)
	}
	return w
}

// normalTest replaces spaces as go does in the names of subtests, so that a name may be copied from its t.Run.
func normalTest(id string) (string, error) {
	id = strings.TrimSpace(id)
	if id == "" {
		return "", errors.New("names no test")
	}
	return asInWaiver(id), nil
}

// asInWaiver also serves the id of a spec, which keeps its spaces.
func asInWaiver(id string) string { return strings.ReplaceAll(id, " ", "_") }
