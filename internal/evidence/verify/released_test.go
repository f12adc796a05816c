package verify

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
)

const released = "../../../testdata/released/v1"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReleasedRunsVerifyAndTrace(t *testing.T) {
	const releasedCodes = 48
	codes := map[finding.Code]bool{}
	for verdict, runs := range map[traceability.Verdict][]string{
		traceability.Passed:      {"passed", "merged", "shard-1", "shard-2", "live", "whole"},
		traceability.Failed:      {"failed", "troubled", "leaky"},
		traceability.Blocked:     {"blocked"},
		traceability.Interrupted: {"interrupted"},
		traceability.Incomplete:  {"lacking"},
		traceability.Refused: {
			"refused", "ambient", "bad-lock", "bad-manifest", "dirty", "drifted", "misdeclared", "no-tests", "odd-files", "unbuilt", "unlisted",
		},
	} {
		for _, run := range runs {
			t.Run(run, func(t *testing.T) {
				dir := filepath.Join(released, run)
				v := must(Verify(t.Context(), dir, Request{}))
				if !v.Sound() || v.Record.Run.Verdict != verdict || v.Record.Run.Rules != 1 {
					t.Fatalf("want a sound run that is %s under rules 1:\n%s", verdict, v.Text())
				}
				for _, f := range v.Record.Run.Findings {
					codes[f.Code] = true
				}
				trace := must(Rebuild(dir))
				for format, render := range report.Formats() {
					if out, err := render(trace.Record, trace.SumsText); err != nil || len(out) == 0 {
						t.Errorf("%s: %d bytes, %v", format, len(out), err)
					}
				}
			})
		}
	}
	if len(codes) != releasedCodes {
		t.Errorf("the runs hold %d codes, want %d", len(codes), releasedCodes)
	}
	for code := range codes {
		if !slices.ContainsFunc(rulebook.All, func(rule finding.Rule) bool { return rule.Code == code }) {
			t.Errorf("the released code %s has no rule", code)
		}
	}
}

func copyOfReleased(t *testing.T, run string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(released, run))); err != nil {
		t.Fatal(err)
	}
	return dir
}

// rewrite replaces a sealed file, and its checksum too.
func rewrite(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	line := func(data []byte) string { return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name) }
	file := filepath.Join(dir, name)
	sumsFile := filepath.Join(dir, evidence.SumsFile)
	sums := strings.Replace(string(must(os.ReadFile(sumsFile))), line(must(os.ReadFile(file))), line(data), 1)
	for path, content := range map[string][]byte{file: data, sumsFile: []byte(sums)} {
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func edit(t *testing.T, dir, name, from, to string) {
	t.Helper()
	text := string(must(os.ReadFile(filepath.Join(dir, name))))
	if !strings.Contains(text, from) {
		t.Fatalf("%s does not hold %s", name, from)
	}
	rewrite(t, dir, name, []byte(strings.Replace(text, from, to, 1)))
}

// sealedToday is a released run, as this release would have sealed it.
func sealedToday(t *testing.T, run string) string {
	t.Helper()
	dir := copyOfReleased(t, run)
	edit(t, dir, observation.ObservationsFile, `"report_edition": 1`, fmt.Sprintf(`"report_edition": %d`, report.Edition))
	for _, document := range report.Derived(must(Rebuild(dir)).Record) {
		var data strings.Builder
		if err := document.Render(&data); err != nil {
			t.Fatal(err)
		}
		rewrite(t, dir, document.Name, []byte(data.String()))
	}
	if v := must(Verify(t.Context(), dir, Request{})); !v.Sound() {
		t.Fatal(v.Text())
	}
	return dir
}

func TestOnlyAnEarlierReleasesProseMayDiffer(t *testing.T) {
	const run, rows, summary = traceability.RunFile, traceability.TraceabilityFile, traceability.SummaryFile
	for _, c := range []struct {
		name, run, file, from, to string
		prose                     bool
	}{
		{"message", "troubled", run, `"message": "`, `"message": "z`, true},
		{"remedy", "failed", run, `"remedy": "`, `"remedy": "z`, true},
		{"output", "failed", run, `"output": "`, `"output": "z`, true},
		{"what is lacking", "lacking", run, "\"lacking\": [\n      \"", "\"lacking\": [\n      \"z", true},
		{"reason for an outcome", "failed", rows, `"reason": "needs`, `"reason": "wants`, true},
		{"note on layers", "failed", summary, `"layers_are": "`, `"layers_are": "z`, true},
		{"report", "failed", "report.md", "TestBreaks", "z", true},
		{"verdict", "failed", run, `"verdict": "failed"`, `"verdict": "passed"`, false},
		{"completeness", "lacking", run, `"complete": false`, `"complete": true`, false},
		{"count", "failed", run, `"failed": 1`, `"failed": 0`, false},
		{"code", "failed", run, `"code": "test-failed"`, `"code": "flaky-test"`, false},
		{"severity", "failed", run, `"severity": "error"`, `"severity": "warn"`, false},
		{"test", "failed", run, `"test": "example.com/shop.TestBreaks"`, `"test": ""`, false},
		{"waiver", "failed", run, `"waiver":`, `"gone":`, false},
		{"waiver's reason", "failed", run, `"reason": "needs`, `"reason": "wants`, false},
		{"commit", "failed", run, `"commit": "3`, `"commit": "4`, false},
		{"rules", "failed", run, `"report_edition"`, `"rules": 7, "report_edition"`, false},
		{"outcome", "failed", rows, `"outcome": "failed"`, `"outcome": "passed"`, false},
		{"state", "troubled", rows, `"state": "uncovered"`, `"state": "verified"`, false},
		{"tally", "failed", summary, `"declared": 7`, `"declared": 6`, false},
		{"no JSON", "failed", run, `"verdict"`, `verdict`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			for dir, sound := range map[string]bool{copyOfReleased(t, c.run): c.prose, sealedToday(t, c.run): false} {
				edit(t, dir, c.file, c.from, c.to)
				if v := must(Verify(t.Context(), dir, Request{})); v.Sound() != sound || len(v.Files.Problems) > 0 {
					t.Errorf("want intact files, and sound to be %t:\n%s", sound, v.Text())
				}
				sealed := must(Open(dir))
				err := CheckConclusion(sealed, must(traceability.Replay(sealed)))
				sealed.Close()
				if (err == nil) != (sound || c.file != run) {
					t.Errorf("CheckConclusion: %v", err)
				}
			}
		})
	}
}

func TestUnknownRulesAreRefused(t *testing.T) {
	for _, rules := range []int{finding.CurrentRules + 1, -1} {
		dir := copyOfReleased(t, "passed")
		edit(t, dir, observation.ObservationsFile, `"report_edition"`, fmt.Sprintf(`"rules": %d, "report_edition"`, rules))
		if v := must(Verify(t.Context(), dir, Request{})); v.Sound() {
			t.Errorf("rules %d:\n%s", rules, v.Text())
		}
		if _, err := Rebuild(dir); err == nil || !strings.Contains(err.Error(), fmt.Sprint("rules ", rules)) {
			t.Errorf("rules %d: %v", rules, err)
		}
	}
}

func TestAnotherConclusionGetsALineAndKeepsTheStatus(t *testing.T) {
	dir := sealedToday(t, "passed")
	sealed := must(Open(dir))
	defer sealed.Close()
	v := must(Verify(t.Context(), dir, Request{}))
	v.Record.Run.Findings[0].Message = "other words"
	if got := otherConclusion(sealed, v.Record); got != "" {
		t.Errorf("the facts are the same, and it says: %s", got)
	}
	v.Record.Traceability.Tests[0].Outcome = "skipped"
	v.Today = otherConclusion(sealed, v.Record)
	if !strings.Contains(v.Text(), "\nrules ") || !v.Sound() || !v.Passed() {
		t.Errorf("want a sound pass with a line on the rules:\n%s", v.Text())
	}
}
