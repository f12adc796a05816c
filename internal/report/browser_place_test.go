//go:build browser

package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/canonrun/canonrun/internal/traceability"
)

// manyErrors has 25 long ones, all about the same test.
func manyErrors() *traceability.Record {
	record := pageRecord(60)
	record.Run.Findings = nil
	for i := range 25 {
		f := traceability.TestFailed.New(fmt.Sprint("failure ", i)).About("example.com/shop.TestRefund")
		record.Run.Findings = append(record.Run.Findings, f.Showing(strings.Repeat("a line\n", 10)))
	}
	return record
}

// heightOf is how far below the top of the window an element stands.
func heightOf(selector string) string {
	return fmt.Sprintf("Math.round(document.querySelector(%q).getBoundingClientRect().top)", selector)
}

// followAndReturn follows a link that stands in the middle of the window. After Back, it must stand there again.
func (b tab) followAndReturn(link, row string) {
	b.Helper()
	b.eval(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, link))
	before := b.eval(heightOf(link))
	b.press(link, kb.Enter)
	b.expect(focusedRow, row)
	b.eval("history.back()")
	b.expect(fmt.Sprintf("document.querySelector(%q) && Math.abs(%s - %s) <= 1", link, heightOf(link), before), "true")
}

func TestBrowserGoesBackToTheReadersPlace(t *testing.T) {
	b := openReport(t, manyErrors())
	b.followAndReturn("#errors .finding:nth-child(7) a", "test-60")
	b.press("#errors > .list > .pager button:last-child", kb.Enter)
	b.followAndReturn("#errors .finding:nth-child(4) a", "test-60")
	b.shows("#errors", "11–20 of 25")

	// The requirement opens above the test, and moves it down the page.
	b.followAndReturn("#test-60 a[href^='#requirement']", "requirement-0")

	// A list inside a row stays on its page.
	b.press("#requirement-1 summary", kb.Enter)
	b.expect(focusedRow, "requirement-1")
	b.press("#requirement-1 .pager button:last-child", kb.Enter)
	b.followAndReturn("#requirement-1 a[title$=TestEntry00014]", "test-14")
}

func TestBrowserPagesThroughErrorsFromTheirStart(t *testing.T) {
	b := openReport(t, manyErrors())
	const next = "#errors > .list > .pager button:last-child"
	firstIsInSight := fmt.Sprintf("%[1]s > 0 && %[1]s < innerHeight / 2", heightOf("#errors .finding"))
	b.press(next, kb.Enter)
	b.expect("location.hash", "#error.page=2&at=errors")
	b.expect(firstIsInSight, "true")
	b.press(next, kb.Enter)
	b.expect(firstIsInSight, "true")

	b.do(chromedp.Reload())
	b.shows("#errors", "failure 20", "21–25 of 25")
	b.expect(firstIsInSight, "true")
}

func TestBrowserKeepsTheThemeOverAReload(t *testing.T) {
	const background = `getComputedStyle(document.body).backgroundColor`
	b := openReport(t, pageRecord(1))
	for range 2 {
		before := b.eval(background)
		b.press("#theme", kb.Enter)
		chosen := b.eval(background)
		if chosen == before {
			t.Fatalf("the background stays %s", before)
		}
		b.do(chromedp.Reload())
		b.expect(background, chosen)
	}
}
