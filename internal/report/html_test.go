package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

const (
	hostileMarkup = `</script><script>document.title="run"</script><img src=x onerror='alert(1)'><!--<script>{{script}}&lt;`
	hostileInPage = hostileMarkup + "\x1b]0;\x00\u202e"
	spelledInPage = hostileMarkup + `\x1b]0;\x00\u202e`

	pageRerun = "canonrun --run '^TestRefund$/^twice$' example.com/shop"
)

// pageRecord has n tests that passed, and after them one that failed and one that was skipped.
func pageRecord(n int) *traceability.Record {
	var record traceability.Record
	run := &record.Run
	trace := &record.Traceability
	run.Verdict = traceability.Failed
	run.Complete = true
	run.Counts = traceability.Counts{}
	run.StartedAt = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	run.FinishedAt = run.StartedAt.Add(time.Second)
	add := func(name, role string, outcome inventory.Outcome) *traceability.Row {
		run.Counts[outcome]++
		trace.Tests = append(trace.Tests, traceability.Row{
			ID: "example.com/shop." + name, Name: name, Outcome: outcome, Role: role, Kind: "test", File: "shop_test.go", Line: 7,
			Attempts: []traceability.Attempt{{Outcome: outcome, Elapsed: 0.25}},
		})
		return &trace.Tests[len(trace.Tests)-1]
	}
	ledger := traceability.Requirement{ID: "LEDGER-1", State: traceability.StateVerified, OnlySimulated: true}
	for i := range n {
		row := add(fmt.Sprintf("TestEntry%05d", i), "unit", inventory.Passed)
		row.Simulated = []string{"clock"}
		ledger.Tests = append(ledger.Tests, traceability.Proof{ID: row.ID, File: row.File, Outcome: row.Outcome})
	}
	refund := add("TestRefund", "integration", inventory.Failed)
	refund.Level = "system"
	refund.Scope = "one charge"
	refund.Real = []string{"postgres"}
	refund.Simulated = []string{"gateway"}
	refund.Layers = []inventory.Layer{{Layer: "database", Call: "sql.Open", File: refund.File, Line: 9}}
	refund.Subtests = []traceability.Subtest{{Name: "twice", Outcome: inventory.Failed}}
	refund.Predecessors = []traceability.Predecessor{{ID: "example.com/shop.TestGiveBack", Disposition: "renamed"}}
	trace.Requirements = []traceability.Requirement{ledger, {
		ID: "PAY-2", State: traceability.StateFailed, Title: "Refunds stop at the charge",
		Tests: []traceability.Proof{{ID: refund.ID + "/twice", File: refund.File, Outcome: inventory.Failed}},
	}}
	failure := traceability.TestFailed.New("it failed").About(refund.ID + "/twice").Showing("got 1200, want 600").RerunWith(pageRerun)
	add("TestReplica", "integration", inventory.Skipped).Reason = "needs a second host"
	run.Findings = []finding.Finding{
		failure, {Code: "skipped-test", Severity: finding.Error, Waiver: &finding.Waiver{Reason: "being rebuilt"}},
	}
	return &record
}

func hostilePageRecord() *traceability.Record {
	const h = hostileInPage
	record := pageRecord(1)
	record.Run.Root = h
	record.Run.RunID = h
	record.Run.Canonrun = h
	record.Run.Findings = []finding.Finding{
		{Code: h, Severity: finding.Error, File: h, Test: h, Message: h, Remedy: h, Output: h,
			Failures: []finding.Failure{{Name: h, File: h, Message: h}}},
		{Test: "unknown" + h, Waiver: &finding.Waiver{Reason: h, Owner: h, Expires: h}},
	}
	record.Run.Review = &inventory.Review{Base: h, Edited: []inventory.Remark{{Test: h, File: h}, {Test: "gone" + h, Details: h}}}
	record.Run.ReusedRuns = []traceability.ReusedRun{{RunID: h, Commit: h}}
	record.Run.NotReused = []traceability.NotReused{{Reason: h, Dirs: []string{h}}}
	record.Run.Merged = &traceability.Merged{Parts: []traceability.Part{{RunID: h, Flags: []string{h}}}}
	was := []traceability.Predecessor{{ID: h, File: h, Reason: h}}
	record.Traceability = traceability.Traceability{
		Tests: []traceability.Row{{
			ID: h, Name: h, Outcome: inventory.Skipped, Reason: h, Role: h, File: h, Level: h, Scope: h,
			Real: []string{h}, Simulated: []string{h},
			Layers: []inventory.Layer{{Layer: h, Call: h, File: h}}, Subtests: []traceability.Subtest{{Name: h}}, Predecessors: was,
		}},
		Requirements: []traceability.Requirement{
			{ID: h, Title: h, Text: h, File: h, OnlySimulated: true, Tests: []traceability.Proof{{ID: h}}},
		},
		Packages: []traceability.Package{{Package: h, Elapsed: 1}},
		Removed:  was,
	}
	return record
}

func renderPage(t *testing.T, record *traceability.Record) string {
	t.Helper()
	page, err := htmlReport(record)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func pagePart(t *testing.T, page, start, end string) string {
	t.Helper()
	_, rest, _ := strings.Cut(page, start)
	part, _, ok := strings.Cut(rest, end)
	if !ok {
		t.Fatalf("the page has no %s...%s", start, end)
	}
	return part
}

func TestHTMLStatesTheVerdictInMarkup(t *testing.T) {
	for _, verdict := range []traceability.Verdict{"passed", "failed", "refused", "interrupted", "blocked", "incomplete"} {
		record := pageRecord(1)
		record.Run.Verdict = verdict
		record.Run.Complete = false
		header := pagePart(t, renderPage(t, record), "<header", "</header>")
		want := []string{"<h1>" + string(verdict), "partial run", outcomeCounts(record.Run.Counts)}
		for _, f := range facts(record) {
			want = append(want, "<dt>"+f.label+"</dt>")
		}
		for _, text := range want {
			if !strings.Contains(header, text) {
				t.Errorf("the header lacks %q:\n%s", text, header)
			}
		}
	}
}

func TestHTMLIgnoresLineEndingsAndTimeZone(t *testing.T) {
	record := pageRecord(30)
	want := renderPage(t, record)
	record.Run.StartedAt = record.Run.StartedAt.In(time.FixedZone("east", 9*3600))
	crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace
	got, err := fillPage(record, crlf(htmlPage), crlf(htmlStyle), crlf(htmlScript))
	if err != nil || !bytes.Equal(got, []byte(want)) {
		t.Errorf("the pages differ (error: %v)", err)
	}
}

func TestHTMLAllowsOnlyItsOwnStyleAndScript(t *testing.T) {
	page := renderPage(t, &traceability.Record{})
	want := fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s';",
		policyHash(pagePart(t, page, "<style>", "</style>")), policyHash(pagePart(t, page, "<script>", "</script>")))
	if got := pagePart(t, page, `"Content-Security-Policy" content="`, `"`); !strings.HasPrefix(got, want) {
		t.Errorf("policy = %s, want it to start with %s", got, want)
	}
}

func TestHTMLKeepsHostileTextAsText(t *testing.T) {
	page := renderPage(t, hostilePageRecord())
	if raw := regexp.MustCompile("<img|<!--|[\x00\x1b\u202e]").FindString(page); raw != "" || strings.Count(page, "</script>") != 2 {
		t.Errorf("the page holds %q, and ends %d scripts", raw, strings.Count(page, "</script>"))
	}
	var data struct{ Texts []string }
	if err := json.Unmarshal([]byte(pagePart(t, page, `type="application/json">`, "</script>")), &data); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(data.Texts, spelledInPage) {
		t.Errorf("texts = %q, want %q among them", data.Texts, spelledInPage)
	}
}

func TestHTMLPutsCausesFirstAndNumbersInOrder(t *testing.T) {
	var record traceability.Record
	record.Run.Findings = []finding.Finding{
		{Code: "test-added", File: "a10.go"}, {Code: "test-added", File: "a2.go"}, {Code: "symlink", File: "b.go"},
		{Code: "test-failed", File: "c.go", Output: "wrong"},
	}
	record.Traceability.Requirements = []traceability.Requirement{{ID: "R-10"}, {ID: "R-2"}}
	got := regexp.MustCompile(`\w+\.go|R-\d+`).FindAllString(plainHTML(&record), -1)
	if want := []string{"c.go", "b.go", "a2.go", "a10.go", "R-2", "R-10"}; !slices.Equal(got, want) {
		t.Errorf("order = %q, want %q", got, want)
	}
}

func TestHTMLIsCompact(t *testing.T) {
	const tests, bytesEach = 5000, 100
	if size := len(renderPage(t, pageRecord(tests))); size > tests*bytesEach {
		t.Errorf("%d tests take %d bytes, want at most %d each", tests, size, bytesEach)
	}
}

func TestHTMLLinksToTheRightDeclaration(t *testing.T) {
	rowOf := rowFinder([]traceability.Row{
		{ID: "a/b.TestX", File: "darwin_test.go"},
		{ID: "a/b.TestX", File: "linux_test.go", Attempts: make([]traceability.Attempt, 1)},
		{ID: "a/b.TestX", File: "windows_test.go"},
	})
	for _, c := range []struct {
		id, file string
		row      int
		rest     string
	}{
		{"a/b.TestX", "windows_test.go", 2, ""},
		{"a/b.TestX/one/two", "helper_test.go", 1, "/one/two"},
		{"a/b.TestXY", "linux_test.go", -1, "a/b.TestXY"},
		{"", "", -1, ""},
	} {
		if row, rest := rowOf(c.id, c.file); row != c.row || rest != c.rest {
			t.Errorf("%q in %q: got %d, %q, want %d, %q", c.id, c.file, row, rest, c.row, c.rest)
		}
	}
}

func TestHTMLAdvisesOnFailuresAndOnWhatIsLacking(t *testing.T) {
	for _, c := range []struct {
		name         string
		fails, lacks bool
	}{{"failure", true, false}, {"shard", false, true}, {"both", true, true}} {
		run := pageRecord(1).Run
		run.Merged = &traceability.Merged{}
		if c.lacks {
			run.Merged.Lacking = []string{"shard 2/2"}
		}
		if !c.fails {
			run.Findings = nil
		}
		if advice := nextStep(&run); strings.Contains(advice, "Fix") != c.fails || strings.Contains(advice, "lacking") != c.lacks {
			t.Errorf("%s: the advice is %q", c.name, advice)
		}
	}
}

func TestHTMLFindsTheRequirementOfAFinding(t *testing.T) {
	requirementOf := requirementFinder(traceability.Outline([]traceability.Requirement{
		{ID: "A-1", File: "r.xlsx", Line: 2}, {ID: "B-1", File: "r.xlsx", Line: 2}, {ID: "A-2", File: "r.xlsx", Line: 3},
	}))
	for _, c := range []struct {
		line     int
		subjects []string
		want     int
	}{{2, []string{"B-1"}, 1}, {2, nil, -1}, {3, nil, 2}, {3, []string{"GONE-1"}, -1}, {4, nil, -1}} {
		if got := requirementOf(finding.Finding{File: "r.xlsx", Line: c.line, Subjects: c.subjects}); got != c.want {
			t.Errorf("line %d, about %q: got %d, want %d", c.line, c.subjects, got, c.want)
		}
	}
}
