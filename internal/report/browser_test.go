//go:build browser

package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// A tab is a report, open in a Chromium of its own.
type tab struct {
	*testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	t.Helper()
	var program string
	for _, name := range []string{"chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			program = path
			break
		}
	}
	if program == "" {
		t.Fatal("these tests need chromium on PATH")
	}
	// The deadline only ends a browser that hangs.
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1200, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return tab{t, ctx}
}

func (b tab) load(page string) {
	b.Helper()
	file := filepath.Join(b.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()))
}

// openReport also fails the test for any exception or breach of the policy.
func openReport(t *testing.T, record *traceability.Record) tab {
	t.Helper()
	b := openTab(t)
	messages := chromedp.Console(b.ctx)
	b.load(renderPage(t, record))
	t.Cleanup(func() {
		b.eval(`console.log("the end")`)
		for m, err := range messages {
			if err != nil || m.Text == "the end" {
				break
			}
			t.Errorf("console: %s", m.Text)
		}
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) eval(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return got
}

// expect waits for the value, as the page hears of a followed link only after the click.
func (b tab) expect(expression, want string) {
	b.Helper()
	got := b.eval(expression)
	for tries := 0; got != want && tries < 200; tries++ {
		time.Sleep(50 * time.Millisecond)
		got = b.eval(expression)
	}
	if got != want {
		b.Fatalf("%s = %q, want %q", expression, got, want)
	}
}

func (b tab) shows(selector string, texts ...string) {
	b.Helper()
	got := b.eval(fmt.Sprintf("document.querySelector(%q).innerText", selector))
	for _, text := range texts {
		if !strings.Contains(got, text) {
			b.Errorf("%s lacks %q:\n%s", selector, text, got)
		}
	}
}

// press sends keys to an element, or to whatever has the focus if selector is empty.
func (b tab) press(selector, keys string) {
	b.Helper()
	if selector != "" {
		b.eval(fmt.Sprintf("document.querySelector(%q).focus()", selector))
	}
	// KeyEvent sends a key's text apart from its going down, so that it would
	// arrive although the page has cancelled the key or moved the focus.
	for _, key := range keys {
		events := kb.Encode(key)
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.Fatal(err)
			}
		}
	}
}

const (
	listedTests = `[...document.querySelectorAll("#tests details")].map(row => row.id)`
	focusedRow  = `document.activeElement.closest("details[open]:has(dl)")?.id`

	shownSections = `[...document.querySelectorAll("section")].filter(s => s.checkVisibility()).map(s => s.id)`
)

func TestBrowserShowsWhatIsUnproven(t *testing.T) {
	b := openReport(t, pageRecord(3))
	b.shows("header", "Fix what is listed below")
	b.shows("#errors", "What to fix", "got 1200, want 600")
	b.expect(`document.querySelector("#errors .command").getBoundingClientRect().bottom < innerHeight`, "true")
	b.shows("#unproven", "PAY-2", "LEDGER-1", "clock", "needs a second host", "being rebuilt")
	b.shows("#roles", "3 passed", "1 failed", "1 skipped")
	b.shows("#time", "0.25 s")
	b.do(chromedp.EmulateViewport(360, 700))
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")

	const background = `getComputedStyle(document.body).backgroundColor`
	before := b.eval(background)
	b.press("#theme", kb.Enter)
	b.expect(fmt.Sprintf("%s === %q", background, before), "false")
}

func TestBrowserSearchesAndFiltersByKeyboard(t *testing.T) {
	b := openReport(t, pageRecord(3))
	b.press("", "/REFUND 1200")
	b.expect(listedTests, "test-3")
	b.press("", "x")
	b.expect(listedTests, "")
	b.press("", kb.Escape+kb.Tab+"s")
	b.expect(listedTests, "test-4")
	b.press("#tests [name=role]", "u")
	b.expect(listedTests, "")
	b.press("#roles a:has([data-is=passed])", kb.Enter)
	b.expect(listedTests, "test-0,test-1,test-2")
	b.press("#test-0 summary", kb.Tab+kb.Enter)
	b.expect(focusedRow, "test-1")
	b.press("#requirements input", "testrefund")
	b.expect(`[...document.querySelectorAll("#requirements details")].map(row => row.id)`, "requirement-0")
}

func TestBrowserFollowsTheMatrixBothWays(t *testing.T) {
	b := openReport(t, pageRecord(60))
	b.press("#tests input", "replica")
	b.press("#requirement-0 summary", kb.Enter)
	b.expect(focusedRow, "requirement-0")
	b.shows("#requirement-0", "TestRefund/twice")
	b.press("", kb.Tab+kb.Enter)
	b.expect(focusedRow, "test-60")
	b.shows("#test-60", "got 1200", "system", "one charge", "postgres", "gateway",
		"sql.Open", "lower bound", "0.25 s", "twice", "TestGiveBack")
	b.press("#test-60 a[href^='#requirement']", kb.Enter)
	b.expect(focusedRow, "requirement-0")
	b.eval("history.back()")
	b.expect(focusedRow, "test-60")
}

func TestBrowserKeepsHostileTextInert(t *testing.T) {
	b := openReport(t, hostilePageRecord())
	for _, row := range []string{"requirement-0", "test-0"} {
		b.press("#"+row+" summary", kb.Enter)
		b.expect(focusedRow, row)
	}
	b.press("header summary", kb.Enter)
	for _, selector := range []string{"header", "footer", "#errors pre", "#roles", "#time", "#requirement-0 dl", "#test-0 dl"} {
		b.shows(selector, spelledInPage)
	}
	b.expect(`[document.title, document.scripts.length, document.images.length]`, "canonrun: failed,2,0")
}

func TestBrowserBoundsALargeReport(t *testing.T) {
	b := openReport(t, pageRecord(100000))
	b.press("#requirement-1 summary", kb.Enter)
	b.expect(focusedRow, "requirement-1")
	b.press("#tests .pager button:last-child", kb.Enter)
	b.shows("#tests", "26–50 of 100,002", "TestEntry00024")
	const bounded = `document.querySelectorAll("*").length < 1500`
	b.expect(bounded, "true")

	b.press("#tests input", "y49999")
	b.expect(listedTests, "test-49999")
}

func TestBrowserShowsARunWithoutTests(t *testing.T) {
	link := finding.Finding{Severity: finding.Error, Message: "a_test.go is a link", Remedy: "Run `canonrun lock` again."}
	b := openReport(t, &traceability.Record{Run: traceability.Run{Verdict: traceability.Refused, Findings: []finding.Finding{link}}})
	b.shows("header", "Refused", "It stopped before any test ran.")
	b.shows("#errors", "Why it stopped", "a_test.go is a link", "Run canonrun lock again.")
	b.shows("#errors code", "canonrun lock")
	b.expect(shownSections, "errors")
}

func TestBrowserShowsTheVerdictWithoutScripts(t *testing.T) {
	b := openTab(t)
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled); err != nil {
		t.Fatal(err)
	}
	b.load(renderPage(t, pageRecord(3)))
	b.expect(shownSections, "plain-errors,plain-waived,plain-tests,plain-requirements")
	b.shows("body", "Failed", "5 tests: 3 passed, 1 failed, 1 skipped", "1 error, 1 waived",
		"got 1200, want 600", pageRerun, "being rebuilt", "needs a second host", "Refunds stop at the charge")
}

func TestBrowserKeepsTheViewInTheAddress(t *testing.T) {
	b := openReport(t, pageRecord(60))
	b.press("", "/testre")
	b.expect(listedTests, "test-60,test-61")
	b.press("#tests [name=outcome]", "s")
	b.expect("location.hash", "#test.search=testre&at=tests&test.outcome=skipped")
	b.do(chromedp.Reload())
	b.expect(listedTests, "test-61")
	b.eval("history.back()")
	b.expect(listedTests, "test-60,test-61")
	b.eval("history.back()")
	b.expect(`document.querySelector("#tests [role=status]").innerText`, "1–25 of 62")
	b.press("#tests .pager button:last-child", kb.Enter)
	b.do(chromedp.Reload())
	b.shows("#tests", "26–50 of 62")
	b.eval(`location.hash = "test.outcome=flaky"`)
	b.expect(listedTests, "")
}

func TestBrowserFindsATestInTheNextRun(t *testing.T) {
	b := openReport(t, pageRecord(3))
	b.press("#test-3 summary", kb.Enter)
	const link = "#test=example.com/shop.TestRefund"
	b.expect("location.hash", link)
	for _, hash := range []string{link, link + "/twice", "#test=example.com/shop.TestGiveBack"} {
		b.load(renderPage(t, pageRecord(40)))
		b.eval(fmt.Sprintf("location.hash = %q", hash))
		b.do(chromedp.Reload())
		b.expect(focusedRow, "test-40")
	}
	b.eval(`location.hash = "test=/gone"`)
	b.expect(`document.querySelector("#missing").innerText`, "This run has no test /gone.")
}

func TestBrowserGivesEachFailureItsMessage(t *testing.T) {
	record := pageRecord(1)
	record.Run.Findings[0].Failures = []finding.Failure{
		{Name: "TestRefund/once", File: "shop_test.go", Line: 12, Message: "first wrong total"},
		{Name: "TestRefund/twice", Message: "second wrong total"},
	}
	b := openReport(t, record)
	b.shows("#errors .failure", "TestRefund/once", "shop_test.go:12", "first wrong total")
	b.shows("#errors .failure + .failure", "TestRefund/twice", "second wrong total")
	const showsLog = `document.querySelector("#errors").innerText.includes("got 1200")`
	b.expect(showsLog, "false")
	b.eval(`dispatchEvent(new Event("beforeprint"))`)
	b.expect(showsLog, "false")
	b.eval(`dispatchEvent(new Event("afterprint"))`)

	// Paper has only the logs that the reader opened.
	b.press("#errors .log summary", kb.Enter)
	b.expect(showsLog, "true")
	b.eval(`dispatchEvent(new Event("beforeprint"))`)
	b.expect(showsLog, "true")
}

func TestBrowserCopiesTheRerunCommand(t *testing.T) {
	b := openReport(t, pageRecord(1))
	b.eval(`navigator.clipboard.writeText = async text => window.copied = text`)
	b.press("#errors .command button", kb.Enter)
	b.expect(`[window.copied, document.activeElement.innerText]`, pageRerun+",Copied")
	b.eval(`navigator.clipboard.writeText = undefined`)
	b.press("", kb.Enter)
	b.expect(`getSelection()`, pageRerun)
}

func TestBrowserPrintsFailuresAndRequirementsWhole(t *testing.T) {
	record := pageRecord(300)
	for i := range 30 {
		long := traceability.TestFailed.New(fmt.Sprint("failure ", i)).Showing(strings.Repeat("a line\n", 100))
		record.Run.Findings = append(record.Run.Findings, long)
		record.Traceability.Requirements = append(record.Traceability.Requirements, traceability.Requirement{ID: fmt.Sprint("R-", i)})
	}
	b := openReport(t, record)
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"}); err != nil {
		t.Fatal(err)
	}
	const counts = `["#errors .finding", "#requirements details[open]", "#requirements dd a"].map(s => document.querySelectorAll(s).length)`
	b.eval(`dispatchEvent(new Event("beforeprint"))`)
	b.expect(counts, "31,32,301")
	b.expect(`[...document.querySelectorAll("pre")].some(pre => pre.scrollHeight > pre.clientHeight)`, "false")
	b.shows("#tests", "1–200 of 302")
	b.eval(`dispatchEvent(new Event("afterprint"))`)
	b.expect(counts, "10,0,0")
}

func TestBrowserOrdersNaturallyAndMarksReuseAndWeakening(t *testing.T) {
	record := pageRecord(2)
	tests := record.Traceability.Tests
	tests[0].ID, tests[0].Name, tests[0].ReusedFrom = "p.case_10", "case_10", "earlier-run"
	tests[1].ID, tests[1].Name, tests[1].Kind = "p.case_2", "case_2", inventory.KindSpec
	record.Run.Review = &inventory.Review{Base: "main", Weakened: []inventory.Remark{{Test: "p.case_2", Details: "lost a check"}}}
	b := openReport(t, record)
	b.expect(listedTests, "test-2,test-3,test-1,test-0")
	b.shows("header", "1 test weakened")
	b.shows("#review", "lost a check")
	b.shows("#test-1", "spec", "weakened")
	b.press("#tests [name=note]", "r")
	b.expect(listedTests, "test-0")
	b.press("#test-0 summary", kb.Enter)
	b.expect(focusedRow, "test-0")
	b.shows("#test-0", "earlier-run")
}

func TestBrowserShowsWhatAMergeLacksFirst(t *testing.T) {
	record := pageRecord(1)
	part := traceability.Part{RunID: "first-run", Shard: "1/2", Place: traceability.Place{Profile: "unit", Platform: "linux/arm64"}}
	part.Verdict = traceability.Passed
	record.Run.Merged = &traceability.Merged{Parts: []traceability.Part{part}, Lacking: []string{"shard 2/2"}}
	b := openReport(t, record)
	b.expect(shownSections, "lacking,errors,parts,unproven,roles,time,requirements,tests")
	b.shows("#lacking", "shard 2/2")
	b.shows("#parts", "first-run\t1/2\tunit\tlinux/arm64\tpassed")
}
