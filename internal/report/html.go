package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/traceability"
)

// The page is filled in without html/template, which costs time at every
// start of the binary, and whose escaping changes between Go releases.
var (
	//go:embed html/page.html
	htmlPage string
	//go:embed html/page.css
	htmlStyle string
	//go:embed html/data.js
	dataScript string
	//go:embed html/address.js
	addressScript string
	//go:embed html/widgets.js
	widgetScript string
	//go:embed html/page.js
	pageScript string

	htmlScript = dataScript + addressScript + widgetScript + pageScript
)

// htmlReport renders report.html: one file that loads nothing else. What html_markup.go writes is
// read without a script; the script draws the rest from data, a page at a time.
func htmlReport(record *traceability.Record) ([]byte, error) {
	return fillPage(record, htmlPage, htmlStyle, htmlScript)
}

func fillPage(record *traceability.Record, page, style, script string) ([]byte, error) {
	rowOf := rowFinder(record.Traceability.Tests)
	// Marshal escapes "<", so no text can end the element that holds the data.
	data, err := json.Marshal(tabulate(record, rowOf))
	if err != nil {
		return nil, err
	}

	// Git may have checked the embedded files out with CRLF.
	toLF := strings.NewReplacer("\r\n", "\n").Replace
	page = toLF(page)
	style = toLF(style)
	script = toLF(script)

	run := &record.Run
	partial := ""
	if !run.Complete {
		partial = " (partial run)"
	}

	// A Replacer makes a single pass, so a placeholder within a user's text is not filled in.
	fill := strings.NewReplacer(
		"{{verdict}}", htmlText(string(run.Verdict)),
		"{{partial}}", partial,
		"{{complete}}", fmt.Sprint(run.Complete),
		"{{counts}}", htmlText(countsLine(run)),
		"{{next}}", htmlProse(nextStep(run)),
		"{{facts}}", factsHTML(record),
		"{{lacking}}", lackingHTML(run.Merged),
		"{{errors}}", errorsTitle(run.Verdict),
		"{{plain}}", plainHTML(record),
		"{{parts}}", partsHTML(run.Merged),
		"{{review}}", reviewHTML(record, rowOf),
		"{{reuse}}", reuseHTML(record),
		"{{started}}", run.StartedAt.UTC().Format(time.DateTime),
		"{{run}}", htmlText(run.RunID),
		"{{release}}", htmlText(run.Canonrun),
		"{{style}}", style, "{{style-hash}}", policyHash(style),
		"{{script}}", script, "{{script-hash}}", policyHash(script),
	).Replace

	before, after, _ := strings.Cut(page, "{{data}}")
	return slices.Concat([]byte(fill(before)), data, []byte(fill(after))), nil
}

// policyHash names an inline style or script in a Content Security Policy.
func policyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
