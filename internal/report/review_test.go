package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// reviewPages renders a review in each format that shows one.
func reviewPages(t *testing.T, review *inventory.Review, findings ...finding.Finding) map[string]string {
	t.Helper()
	record := &traceability.Record{Run: traceability.Run{Verdict: traceability.Passed, Review: review, Findings: findings}}
	inv := &inventory.Inventory{Review: review, Findings: findings}
	pages := map[string]string{
		"summary": Ending{Record: record}.Body(), "collected": Collected(inv, "", Style{}),
		"collected markdown": string(CollectedMarkdown(inv, "")),
	}
	for _, format := range []string{"text", "markdown", "html"} {
		page, err := Formats()[format](record, nil)
		if err != nil {
			t.Fatal(err)
		}
		pages[format] = string(page)
	}
	return pages
}

// reviewOf has n rows in each list, whose texts all end in text.
func reviewOf(n int, text string) *inventory.Review {
	remarks := func(kind string) (all []inventory.Remark) {
		for i := range n {
			all = append(all, inventory.Remark{Test: fmt.Sprint(kind, i, text), File: "f" + text, Details: "d" + text, Reason: "r" + text})
		}
		return all
	}
	r := &inventory.Review{
		Base: "main" + text, Weakened: remarks("Weak"), Removed: remarks("Gone"), Loosened: remarks("Loose"),
		Expectations: remarks("Want"), Renamed: remarks("Other"), Added: remarks("New"),
	}
	for i := range n {
		r.Reasons = append(r.Reasons, inventory.Reason{What: fmt.Sprint("Why", i, text), Text: "t" + text})
	}
	return r
}

func TestReviewStandsFirstInEachFormat(t *testing.T) {
	const headline = "Since main: 1000 tests weakened, 1000 tests removed, 1000 settings loosened, 1000 reasons given, " +
		"1000 expectations changed, 1000 tests renamed, 1000 tests added."
	for format, page := range reviewPages(t, reviewOf(1000, ""), finding.Finding{Code: "test-failed", Severity: finding.Error}) {
		rest := page
		for _, want := range []string{headline, "Weak0", "Gone0", "Loose0", "Why0", "Want0", "Other0", "New0", " more, in ", "findings"} {
			_, after, found := strings.Cut(rest, want)
			if !found {
				t.Errorf("%s lacks %q at its place", format, want)
				break
			}
			rest = after
		}
		if strings.Contains(page, "Weak999") {
			t.Errorf("%s is not bounded", format)
		}
	}
}

func TestReviewLines(t *testing.T) {
	review := &inventory.Review{
		Base: "main",
		Weakened: []inventory.Remark{
			{Test: "m.TestA", File: "a_test.go", Line: 3, Details: "lost a check", Reason: "rule was dropped"},
			{Test: "m.TestA", File: "a_test.go", Line: 9, Details: "lost a row"},
		},
		Reasons: []inventory.Reason{{What: "TestA", Text: "rule was dropped", Commit: strings.Repeat("a", 40)}, {What: "x", Text: "y"}},
	}
	want := `Since main: 1 test weakened, 2 reasons given.
  weakened  m.TestA lost a check (a_test.go:3:1): rule was dropped
  weakened  m.TestA lost a row (a_test.go:9:1)
  reason    TestA (commit aaaaaaaaaaaa): rule was dropped
  reason    x (the lock): y
`
	if got := reviewText(review, Style{}, 2, ""); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for format, page := range reviewPages(t, nil) {
		if strings.Contains(page, "Since ") {
			t.Errorf("%s has a review without a base", format)
		}
	}
}

func TestReviewKeepsTextAsText(t *testing.T) {
	for format, page := range reviewPages(t, reviewOf(1, "<img>[a](b)|@all\n::error\x1b[2J{{run}}")) {
		banned := []string{"\n::error", "\x1b"}
		if strings.HasSuffix(format, "markdown") {
			banned = append(banned, "<img>", "[a]", ")|", "@all")
		} else if format == "html" {
			banned = append(banned, "<img>")
		}
		for _, text := range banned {
			if strings.Contains(page, text) {
				t.Errorf("%s holds %q", format, text)
			}
		}
		if !strings.Contains(page, "{{run}}") {
			t.Errorf("%s lost the text", format)
		}
	}
}

func TestReviewLeavesACommentRoomForErrors(t *testing.T) {
	for _, char := range []string{"x", "@", "\x00"} {
		pages := reviewPages(t, reviewOf(100, strings.Repeat(char, 5000)), finding.Finding{Severity: finding.Error, Message: "the cause"})
		for _, format := range []string{"markdown", "collected markdown"} {
			if page := pages[format]; len(page) > markdownFull || !strings.Contains(page, "the cause") {
				t.Errorf("%s of %q: %d bytes, or no error", format, char, len(page))
			}
		}
	}
}
