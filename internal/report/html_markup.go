package report

import (
	"fmt"
	"html"
	"regexp"
	"slices"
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
	if len(rows) == 0 {
		return ""
	}
	var out strings.Builder
	for _, row := range rows[:min(len(rows), limit)] {
		fmt.Fprintf(&out, "<tr>%s</tr>\n", elements("td", row...))
	}
	return fmt.Sprintf("<table>\n<tr>%s</tr>\n%s</table>\n%s", elements("th", header...), &out, moreHTML(len(rows)-limit, file))
}

func moreHTML(more int, file string) string {
	if more <= 0 {
		return ""
	}
	return fmt.Sprintf("<p class=\"faint\">And %d more, in %s.</p>\n", more, file)
}

// countsLine counts the outcomes. For a run that stopped early it says so, since "0 tests" would suggest that there are none.
func countsLine(run *traceability.Run) string {
	if run.Verdict != traceability.Passed && byOutcome(run.Counts) == "" {
		return "It stopped before any test ran."
	}
	return outcomeCounts(run.Counts)
}

// nextStep says what the verdict asks of the reader.
func nextStep(run *traceability.Run) string {
	switch {
	case run.Merged != nil && len(run.Merged.Lacking) > 0:
		return "Run what is lacking, then merge again."
	case run.Verdict == traceability.Interrupted:
		return "The run was cut short. Run it again."
	case finding.AnyStops(run.Findings):
		return "Fix what is listed below, then run it again."
	case run.Verdict != traceability.Passed:
		return "This run does not prove the suite."
	case !run.Complete:
		return "Nothing to fix, but only a whole run proves the suite."
	}
	return "Nothing to fix."
}

func errorsTitle(verdict traceability.Verdict) string {
	if verdict == traceability.Refused || verdict == traceability.Blocked || verdict == traceability.Interrupted {
		return "Why it stopped"
	}
	return "What to fix"
}

// factsHTML lists the facts. Those that matter little to the verdict are folded away.
func factsHTML(record *traceability.Record) string {
	all := facts(record)
	if r := record.Run.Review; r != nil {
		all = append(all, fact{"review", reviewHeadline(r, reviewLists(r))})
	}

	var shown, folded string
	for _, f := range all {
		pair := elements("dt", f.label) + elements("dd", f.text) + "\n"
		if slices.Contains([]string{"slowest", "shuffle", "root", "service", "canaries"}, f.label) {
			folded += pair
		} else {
			shown += pair
		}
	}

	if folded != "" {
		folded = "<details class=\"fold\"><summary>More about this run</summary><dl>\n" + folded + "</dl></details>\n"
	}
	return "<dl>\n" + shown + "</dl>\n" + folded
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

// reviewHTML renders each list of the review folded, except those of what the suite has lost.
func reviewHTML(r *inventory.Review) string {
	if r == nil {
		return ""
	}
	lists := reviewLists(r)
	var out strings.Builder
	for _, l := range lists {
		open := ""
		if slices.Contains([]string{"weakened", "removed", "loosened"}, l.label) {
			open = " open"
		}
		header, rows := l.table()
		fmt.Fprintf(&out, "<details class=\"fold\"%s>%s\n%s</details>\n",
			open, elements("summary", l.title), tableHTML(header, rows, reviewPageRows, traceability.RunFile))
	}
	return sectionHTML("review", reviewHeadline(r, lists), out.String())
}

// plainHTML is what a reader without scripts gets: the findings, the requirements, and the tests that did not pass.
func plainHTML(record *traceability.Record) string {
	var requirements, tests [][]string
	for _, r := range pageOutline(record.Traceability.Requirements) {
		margin := strings.Repeat("\u2003", indentOf(r))
		requirements = append(requirements, []string{margin + r.ID, r.Title, string(r.State) + basisNote(*r.Requirement)})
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
		out.WriteString(elements("p", f.Waiver.Reason))
	case f.Rerun != "":
		fmt.Fprintf(out, `<div class="command"><code>%s</code></div>`, htmlText(f.Rerun))
	default:
		out.WriteString(elements("p", f.Remedy))
	}
	out.WriteString("</div>\n")
}
