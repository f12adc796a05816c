//go:build browser

package report

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

func TestBrowserLeadsFromARequirementToItsChildren(t *testing.T) {
	record := pageRecord(1)
	record.Traceability.Requirements[1].Parents = []string{"LEDGER-1"}
	b := openReport(t, record)
	b.press("#requirement-0 summary", kb.Enter)
	b.expect(focusedRow, "requirement-0")
	b.press("#requirement-0 a[href='#requirement=PAY-2']", kb.Enter)
	b.expect(focusedRow, "requirement-1")
}

func TestBrowserGivesNoTimeForATestThatHung(t *testing.T) {
	record := pageRecord(1)
	record.Traceability.Tests[0].Attempts = []traceability.Attempt{{Outcome: inventory.Unfinished}}
	record.Traceability.Tests[1].Attempts = []traceability.Attempt{{Outcome: inventory.Failed}}
	record.Run.Findings[0].Failures = []finding.Failure{{Name: "TestRefund", Stacks: "goroutine 7"}}
	b := openReport(t, record)
	b.expect(`[0, 1, 2].map(i => document.querySelector("#test-" + i + " .end").innerText)`, ",,0.25 s")
}

// listedRequirements gives the id in each row, in brackets if the row is there only as a parent.
const listedRequirements = `[...document.querySelectorAll("#requirements > .list > .rows > *")].map(row =>
	row.matches(".context") ? "(" + row.querySelector("a").innerText + ")" : row.querySelector("b").innerText)`

// addUncovered adds a requirement that has no test, and its finding. waiver may be nil.
func addUncovered(record *traceability.Record, id string, waiver *finding.Waiver) {
	all := &record.Traceability.Requirements
	r := inventory.Requirement{ID: id, File: "r.md", Line: len(*all)}
	*all = append(*all, traceability.Requirement{ID: id, State: traceability.StateUncovered, File: r.File, Line: r.Line})
	f := r.Finding(traceability.UnverifiedRequirement, id+" is not verified")
	f.Waiver = waiver
	record.Run.Findings = append(record.Run.Findings, f)
}

func TestBrowserTellsAWaivedRequirementFromItsNeighbour(t *testing.T) {
	record := pageRecord(1)
	record.Traceability.Requirements = nil
	for i := range 12 {
		addUncovered(record, fmt.Sprint("A-", i), &finding.Waiver{Reason: "out of scope"})
	}
	addUncovered(record, "B-1", &finding.Waiver{Reason: "comes in spring", Expires: "2027-04-01"})
	addUncovered(record, "B-2", nil)
	b := openReport(t, record)
	b.shows("#requirement-12 summary", "B-1", "uncovered", "waived until 2027-04-01", "comes in spring")
	b.expect(`document.querySelector("#requirement-13").innerText.includes("waived")`, "false")

	// Its waiver is on the second page of those.
	b.press("#requirement-12 summary a", kb.Enter)
	b.expect(`document.activeElement.querySelector(".message")?.innerText`, "B-1 is not verified")
	b.press("", kb.Tab+kb.Enter)
	b.expect(focusedRow, "requirement-12")

	b.press("#requirements [name=waiver]", "n")
	b.expect(listedRequirements, "B-2")
	b.eval(`location.hash = "requirement.waiver=waived&requirement.search=b-"`)
	b.expect(listedRequirements, "B-1")
}

func TestBrowserKeepsEachChildUnderItsOwnParent(t *testing.T) {
	record := pageRecord(1)
	record.Traceability.Requirements = []traceability.Requirement{
		{ID: "A", Title: "wanted"},
		{ID: "A-1", Parents: []string{"A"}},
		{ID: "A-2", Parents: []string{"A"}, Title: "wanted"},
		{ID: "B"},
		{ID: "B-1", Parents: []string{"B"}},
		{ID: "B-1.1", Parents: []string{"B-1"}, Title: "wanted"},
		{ID: "B-2", Parents: []string{"B"}, Title: "wanted"},
	}
	for i := 3; i <= 22; i++ {
		child := traceability.Requirement{ID: fmt.Sprint("B-", i), Parents: []string{"B"}}
		record.Traceability.Requirements = append(record.Traceability.Requirements, child)
	}
	b := openReport(t, record)
	b.press("#requirements .pager button:last-child", kb.Enter)
	b.expect(listedRequirements, "(B),B-21,B-22")
	b.press("#requirements input", "wanted")
	b.expect(listedRequirements, "A,A-2,(B),(B-1),B-1.1,B-2")
	b.shows("#requirements .pager", "1–4 of 4")
}

func TestBrowserSaysWhatWasReusedAndWhatWasNot(t *testing.T) {
	record := pageRecord(2)
	record.Traceability.Tests[0].ReusedFrom = "earlier"
	record.Traceability.Tests[1].Package = "example.com/shop/pay"
	record.Traceability.Packages = []traceability.Package{{Package: "example.com/shop/pay", Dir: "pay"}}
	record.Run.Reused = 1
	record.Run.ReusedRuns = []traceability.ReusedRun{
		{RunID: "earlier", Commit: "0123456789abcdef", StartedAt: time.Date(2026, 2, 3, 4, 5, 0, 0, time.UTC)},
	}
	record.Run.NotReused = []traceability.NotReused{{Reason: "pay/pay.go changed", Dirs: []string{"pay"}}}
	const origin = "commit 0123456789ab, 2026-02-03 04:05 UTC"

	b := openReport(t, record)
	b.shows("header", origin, "not reused", "1 package: pay/pay.go changed")
	b.shows("#reuse", "earlier\t"+origin+"\t1 result", "pay\tpay/pay.go changed")
	for row, want := range map[string]string{"test-0": origin, "test-1": "pay/pay.go changed"} {
		b.press("#"+row+" summary", kb.Enter)
		b.expect(focusedRow, row)
		b.shows("#"+row, want)
	}
}

func TestBrowserSaysWhichPartRanATest(t *testing.T) {
	record := pageRecord(2)
	record.Run.Merged = &traceability.Merged{Parts: []traceability.Part{
		{RunID: "plain"}, {RunID: "raced", Shard: "2/2", Flags: []string{"--race"}},
	}}
	record.Traceability.Tests[0].RanIn = []traceability.Sighting{{RunID: "plain"}}
	record.Traceability.Tests[1].RanIn = []traceability.Sighting{{RunID: "raced"}}
	b := openReport(t, record)
	b.shows("#parts", "--race")
	b.do(chromedp.EmulateViewport(320, 700))
	b.expect(`document.querySelector("#parts td:last-child").getBoundingClientRect().right < innerWidth`, "true")
	b.press("#tests [name=part]", "r")
	b.expect(listedTests, "test-1")
	b.press("#test-1 summary", kb.Enter)
	b.expect(focusedRow, "test-1")
	b.shows("#test-1", "run raced", "shard 2/2", "--race")
}

func TestBrowserLinksTheNamesOfTheReview(t *testing.T) {
	const long = "TestRefundNeverExceedsTheOriginalCharge+tax"
	record := pageRecord(2)
	test := &record.Traceability.Tests[1]
	test.Name = long
	test.ID = "example.com/shop." + long
	wordy := "lost a check that takes a great many words to describe, so that the other columns are pressed for room on the page"
	record.Run.Review = &inventory.Review{
		Weakened: []inventory.Remark{{Test: test.ID, File: test.File, Details: wordy, Reason: wordy}},
		Removed:  []inventory.Remark{{Test: "example.com/shop.TestGone"}},
		Reasons:  []inventory.Reason{{What: "TestRefund/twice"}, {What: "PAY-2"}, {What: "Test*"}},
	}
	b := openReport(t, record)
	b.do(chromedp.EmulateViewport(800, 700))
	b.expect(`[...document.querySelectorAll("#review a")].map(a => a.textContent)`, long+",TestRefund/twice,PAY-2")
	b.expect(`document.querySelector("#review a").getClientRects().length`, "1")
	b.press("#review a", kb.Enter)
	b.expect(focusedRow, "test-1")
	b.do(chromedp.EmulateViewport(360, 700))
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

func TestBrowserShowsQuarantineHangsAndTheBaseWithoutCrowding(t *testing.T) {
	record := pageRecord(40)
	tests := record.Traceability.Tests
	run := &record.Run
	for i := range tests[:30] {
		tests[i].Outcome = inventory.Failed
		excused := traceability.TestFailed.New(tests[i].Name + " failed").About(tests[i].ID)
		excused.Waiver = &finding.Waiver{Reason: "the ledger is slow", Expires: "2027-03-01"}
		run.Findings = append(run.Findings, excused)
	}
	run.Findings[0].Failures = []finding.Failure{{Name: "TestRefund", Message: "goroutine 7", Stacks: "goroutine 7"}}
	tests[40].Attempts = append(tests[40].Attempts, traceability.Attempt{Outcome: inventory.Passed})
	run.Findings = append(run.Findings, drift.BaseTestFailed.New("it fails as main has it").About(tests[35].ID))
	run.Review = &inventory.Review{Base: "main", Edited: []inventory.Remark{{Test: tests[35].ID}}}

	b := openReport(t, record)
	b.expect(`document.querySelector("#errors .command").getBoundingClientRect().bottom < innerHeight`, "true")
	b.shows("header", "failed (30 in quarantine)", "1 test edited", "1 failed on this code")
	b.shows("#review", "it fails as main has it")
	b.press("header a[href='#at=quarantine']", kb.Enter)
	b.expect(`document.activeElement.id`, "quarantine")
	b.shows("#quarantine", "TestEntry00000 failed", "the ledger is slow", "2027-03-01", "1–10 of 30")
	b.shows("#test-0", "in quarantine")
	b.press("#tests [name=note]", "h")
	b.expect(listedTests, "test-40")
	b.shows("#test-40", "hung", "failed 1 of 2")
	b.eval(`location.hash = "test.note=edited"`)
	b.expect(listedTests, "test-35")
	b.shows("#test-35", "base's version fails")
}
