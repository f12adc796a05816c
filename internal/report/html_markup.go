package report

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// plainRows is the longest list that the page shows to a reader without scripts.
const plainRows = 500

var backticked = regexp.MustCompile("`([^`]+)`")

func htmlText(text string) string { return html.EscapeString(SafeLine(text)) }

// htmlProse shows what stands in backticks as code.
func htmlProse(text string) string {
	return backticked.ReplaceAllString(htmlText(text), "<code>$1</code>")
}

// elements wraps each text in its own element of the given tag.
func elements(tag string, texts ...string) string {
	var out strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&out, "<%s>%s</%[1]s>", tag, htmlProse(text))
	}
	return out.String()
}

func sectionHTML(id, title, body string) string {
	if body == "" {
		return ""
	}
	return fmt.Sprintf("<section id=%q>%s\n%s</section>\n", id, elements("h2", title), body)
}

// tableHTML shows at most limit rows, and names the file that has the rest.
func tableHTML(header []string, rows [][]string, limit int, file string) string {
	return tableOf(header, len(rows), limit, file, func(i int) string { return elements("td", rows[i]...) })
}

// tableOf is tableHTML for a caller that writes the markup of each row's cells.
func tableOf(header []string, rows, limit int, file string, cells func(row int) string) string {
	if rows == 0 {
		return ""
	}
	var out strings.Builder
	for i := range min(rows, limit) {
		fmt.Fprintf(&out, "<tr>%s</tr>\n", cells(i))
	}
	return fmt.Sprintf("<table>\n<tr>%s</tr>\n%s</table>\n%s", elements("th", header...), &out, moreHTML(rows-limit, file))
}

func moreHTML(more int, file string) string {
	if more <= 0 {
		return ""
	}
	return fmt.Sprintf("<p class=\"faint\">And %d more, in %s.</p>\n", more, file)
}

func errorsTitle(verdict traceability.Verdict) string {
	if verdict == traceability.Refused || verdict == traceability.Blocked || verdict == traceability.Interrupted {
		return "Why it stopped"
	}
	return "What to fix"
}

func lackingHTML(m *traceability.Merged) string {
	if m == nil || len(m.Lacking) == 0 {
		return ""
	}
	return sectionHTML("lacking", "What is lacking", "<ul>"+elements("li", m.Lacking...)+"</ul>")
}

func partsHTML(m *traceability.Merged) string {
	header, rows := partTable(m)
	return sectionHTML("parts", "Parts", tableHTML(header, rows, len(rows), traceability.RunFile))
}

// reuseHTML says which runs results were carried over from, and why --reuse ran the other packages.
func reuseHTML(record *traceability.Record) string {
	results := map[string]int{}
	for i := range record.Traceability.Tests {
		results[record.Traceability.Tests[i].ReusedFrom]++
	}

	var carried, declined [][]string
	for _, run := range record.Run.ReusedRuns {
		carried = append(carried, []string{run.RunID, origin(run), finding.Count(results[run.RunID], "result")})
	}
	for _, group := range record.Run.NotReused {
		declined = append(declined, []string{finding.Some(group.Dirs), group.Reason + exemption(group.Cause)})
	}

	const limit = 20
	return sectionHTML("reuse", "Reuse",
		tableHTML([]string{"Reused from run", "Commit and date", "Carried over"}, carried, limit, traceability.RunFile)+
			tableHTML([]string{"Not reused", "Why"}, declined, limit, traceability.RunFile))
}

// plainHTML is what a reader without scripts gets: the findings, the requirements, and the tests that did not pass.
func plainHTML(record *traceability.Record) string {
	var requirements, tests [][]string
	waived := waiverNotes(record.Run.Findings)
	for _, r := range pageOutline(record.Traceability.Requirements) {
		margin := strings.Repeat("\u2003", indentOf(r))
		requirements = append(requirements, []string{margin + r.ID, r.Title, string(r.State) + basisNote(*r.Requirement) + waived[r.ID]})
	}
	for i := range record.Traceability.Tests {
		if row := &record.Traceability.Tests[i]; row.Outcome != inventory.Passed {
			tests = append(tests, []string{row.ID, string(row.Outcome), reasonOf(row)})
		}
	}

	const file = traceability.TraceabilityFile
	found := byStanding(causesFirst(record.Run.Findings))
	return sectionHTML("plain-errors", errorsTitle(record.Run.Verdict), findingsHTML(found["error"])) +
		sectionHTML("plain-warnings", "Warnings", findingsHTML(found["warning"])) +
		sectionHTML("plain-waived", "Waived", findingsHTML(found["waived"])) +
		sectionHTML("plain-tests", "Tests that did not pass", tableHTML([]string{"Test", "Outcome", "Reason"}, tests, plainRows, file)) +
		sectionHTML("plain-requirements", "Requirements", tableHTML([]string{"Id", "Title", "State"}, requirements, plainRows, file)) +
		elements("p", "The list of all tests needs JavaScript. It is also in "+file+".")
}

func outputHTML(output string) string {
	if output == "" {
		return ""
	}
	return `<pre tabindex="0">` + html.EscapeString(Safe(output)) + "</pre>"
}

func findingsHTML(findings []finding.Finding) string {
	var out strings.Builder
	for _, f := range findings[:min(len(findings), plainRows)] {
		writeFindingHTML(&out, f)
	}
	return out.String() + moreHTML(len(findings)-plainRows, traceability.RunFile)
}

func writeFindingHTML(out *strings.Builder, f finding.Finding) {
	fmt.Fprintf(out, `<div class="finding"><p class="message">%s</p>`, htmlProse(f.Message))
	fmt.Fprintf(out, `<div class="line"><span class="tag">%s</span><code>%s</code></div>`,
		htmlText(string(f.Code)), htmlText(f.Position()))

	for _, failure := range f.Failures {
		out.WriteString(elements("p", failure.Name+" "+position(failure.File, failure.Line)) + outputHTML(failure.Message))
	}
	if len(f.Failures) > 0 && f.Output != "" {
		// The log repeats the failures above, so it is folded.
		out.WriteString(`<details class="log"><summary>Log</summary>` + outputHTML(f.Output) + "</details>")
	} else {
		out.WriteString(outputHTML(f.Output))
	}

	switch {
	case f.Waiver != nil:
		out.WriteString(elements("p", waiverText(f.Waiver)))
	case f.Rerun != "":
		fmt.Fprintf(out, `<div class="command"><code>%s</code></div>`, htmlText(f.Rerun))
	default:
		out.WriteString(elements("p", f.Remedy))
	}
	out.WriteString("</div>\n")
}
