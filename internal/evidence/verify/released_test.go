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

const released = "../../../testdata/released"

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
				dir := filepath.Join(released, "v1", run)
				v := must(Verify(t.Context(), dir, Request{}))
				if !v.Sound() || len(v.Derivation.Differences) > 0 || v.Record.Run.Verdict != verdict {
					t.Fatalf("want a sound and confirmed run that is %s:\n%s", verdict, v.Text())
				}
				stated := must(os.ReadFile(filepath.Join(dir, traceability.RunFile)))
				for _, f := range must(evidence.Decode[traceability.Run](stated, traceability.RunSchema)).Findings {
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

func TestRunsOfTheSecondReleaseVerify(t *testing.T) {
	for run, passes := range map[string]bool{
		"earlier": true, "base": true, "reused.zip": true, "merged": true, "ginkgo": true, "shard-1": false, "shard-2": false,
	} {
		t.Run(run, func(t *testing.T) {
			v := must(Verify(t.Context(), filepath.Join(released, "v2", run), Request{}))
			if !v.Sound() || len(v.Derivation.Differences) > 0 || v.Passed() != passes {
				t.Errorf("want a sound and confirmed run, and passed to be %t:\n%s", passes, v.Text())
			}
		})
	}
}

func TestParentAboveFailedChildIsNotConfirmed(t *testing.T) {
	v := must(Verify(t.Context(), filepath.Join(released, "v2", "failed-child"), Request{}))
	want := []string{"requirement PAY-1 was sealed as verified, and is failed by today's rules"}
	if v.Passed() || !slices.Equal(v.Derivation.Differences, want) {
		t.Errorf("want the difference %q:\n%s", want, v.Text())
	}
}

func TestAnOldPassOnGinkgosRetryIsNotConfirmed(t *testing.T) {
	v := must(Verify(t.Context(), filepath.Join(released, "v2", "ginkgo-retried"), Request{}))
	want := []string{
		"test example.com/specs.Cart pays in cart_test.go was sealed as passed, and is flaky by today's rules",
		"test example.com/specs.TestSuite in cart_test.go was sealed as passed, and is flaky by today's rules",
	}
	if v.Passed() || !slices.Equal(v.Derivation.Differences, want) {
		t.Errorf("want the retried spec and its test to differ:\n%s", v.Text())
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

// sealedToday is a run of the first release, as this release would have sealed it.
func sealedToday(t *testing.T, run string) string {
	t.Helper()
	dir := copyOfReleased(t, run)
	edit(t, dir, observation.ObservationsFile, `"report_edition"`, fmt.Sprintf(`"rules": %d, "report_edition"`, finding.CurrentRules))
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

func TestEditedConclusions(t *testing.T) {
	const run, rows, summary = traceability.RunFile, traceability.TraceabilityFile, traceability.SummaryFile
	const unsound = "unsound"
	for _, c := range []struct {
		name, run, file, from, to string
		// earlier is what an earlier release's run gives: nothing, unsound, or words of the one difference.
		earlier string
	}{
		{"message", "v1/troubled", run, `"message": "`, `"message": "z`, ""},
		{"note on layers", "v1/failed", summary, `"layers_are": "`, `"layers_are": "z`, ""},
		{"report", "v1/failed", "report.md", "TestBreaks", "z", ""},
		{"verdict", "v1/failed", run, `"verdict": "failed"`, `"verdict": "passed"`, "the verdict was sealed as passed, and is failed"},
		{"verdict of a pass", "v1/passed", run, `"verdict": "passed"`, `"verdict": "failed"`, "sealed as failed, and is passed"},
		{"completeness", "v1/lacking", run, `"complete": false`, `"complete": true`, "and is incomplete (not complete)"},
		{"outcome", "v1/failed", rows, `"outcome": "failed"`, `"outcome": "passed"`, "TestBreaks in shop_test.go was sealed as passed"},
		{"state", "v1/troubled", rows, `"state": "uncovered"`, `"state": "verified"`, "sealed as verified, and is uncovered"},
		{"commit", "v1/failed", run, `"commit": "3`, `"commit": "4`, unsound},
		{"no JSON", "v1/failed", run, `"verdict"`, `verdict`, unsound},
	} {
		t.Run(c.name, func(t *testing.T) {
			for dir, want := range map[string]string{copyOfReleased(t, c.run): c.earlier, sealedToday(t, c.run): unsound} {
				edit(t, dir, c.file, c.from, c.to)
				v := must(Verify(t.Context(), dir, Request{}))
				if v.Sound() == (want == unsound) || len(v.Files.Problems) > 0 {
					t.Fatalf("want intact files, and %q:\n%s", want, v.Text())
				}
				if want == unsound {
					continue
				}
				got := strings.Join(v.Derivation.Differences, "\n")
				if (got == "") != (want == "") || !strings.Contains(got, want) || got != "" && v.Passed() {
					t.Errorf("want the difference %q, and no pass with one:\n%s", want, v.Text())
				}
			}
		})
	}
}

func TestTodaysRunCannotPassForAnEarlierOneByItsObservations(t *testing.T) {
	dir := sealedToday(t, "v1/passed")
	edit(t, dir, observation.ObservationsFile, fmt.Sprintf(`"rules": %d`, finding.CurrentRules), `"rules": 2`)
	if v := must(Verify(t.Context(), dir, Request{})); v.Sound() {
		t.Error(v.Text())
	}
	sealed := must(Open(dir))
	defer sealed.Close()
	if CheckConclusion(sealed, must(traceability.Replay(sealed))) == nil {
		t.Error("a merge would take it")
	}
}

func TestUnknownRulesAreRefused(t *testing.T) {
	for _, rules := range []int{finding.CurrentRules + 1, -1} {
		dir := copyOfReleased(t, "v1/passed")
		edit(t, dir, observation.ObservationsFile, `"report_edition"`, fmt.Sprintf(`"rules": %d, "report_edition"`, rules))
		if v := must(Verify(t.Context(), dir, Request{})); v.Sound() {
			t.Errorf("rules %d:\n%s", rules, v.Text())
		}
		if _, err := Rebuild(dir); err == nil || !strings.Contains(err.Error(), fmt.Sprint("rules ", rules)) {
			t.Errorf("rules %d: %v", rules, err)
		}
	}
}
