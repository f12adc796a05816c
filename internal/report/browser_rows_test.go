//go:build browser

package report

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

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
	b := openReport(t, record)
	b.expect(`["#test-0 .end", "#test-1 .end"].map(s => document.querySelector(s).innerText)`, ",0.25 s")
}
