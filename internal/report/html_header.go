package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// countsLine counts the outcomes. For a run that stopped early it says so, since "0 tests" would suggest that there are none.
func countsLine(run *traceability.Run) string {
	if run.Verdict != traceability.Passed && byOutcome(run.Counts) == "" {
		return "It stopped before any test ran."
	}
	return withQuarantine(outcomeCounts(run.Counts), run.Findings)
}

// nextStep says what the verdict asks of the reader.
func nextStep(run *traceability.Run) string {
	lacks := run.Merged != nil && len(run.Merged.Lacking) > 0
	switch {
	case lacks && finding.AnyStops(run.Findings):
		return "Fix what is listed below. Then run all parts, with what is lacking, and merge again."
	case lacks:
		return "Run what is lacking, then merge again."
	case run.Verdict == traceability.Interrupted:
		return "The run was cut short. Run it again."
	case finding.AnyStops(run.Findings):
		return "Fix what is listed below, then run it again."
	case run.Verdict != traceability.Passed:
		return "This run does not prove the suite."
	case len(quarantined(run.Findings)) > 0 && run.Complete:
		return "Nothing stops the gate, but what is in quarantine still fails."
	case !run.Complete:
		return "Nothing to fix, but only a whole run proves the suite."
	}
	return "Nothing to fix."
}

// headerFacts returns the facts of the page's header. Where a part of the page has the details, one line stands for them.
func headerFacts(record *traceability.Record) []fact {
	run := &record.Run
	all := slices.DeleteFunc(facts(record), func(f fact) bool { return f.label == "excused" || f.label == "ran" })

	if n := len(quarantined(run.Findings)); n > 0 {
		all = append(all, fact{"quarantine", "excuses " + finding.Count(n, "failure")})
	}
	declined := 0
	for _, group := range run.NotReused {
		declined += len(group.Dirs)
	}
	if len(run.NotReused) == 1 {
		all = append(all, fact{"not reused", finding.Count(declined, "package") + ": " + run.NotReused[0].Reason})
	} else if declined > 0 {
		all = append(all, fact{"not reused", fmt.Sprintf("%s, for %d reasons", finding.Count(declined, "package"), len(run.NotReused))})
	}

	if run.Review != nil {
		all = append(all, fact{"review", reviewHeadline(run.Review, reviewLists(run.Review))})
	}
	if n := baseTestsFailed(run.Findings); n > 0 {
		all = append(all, fact{"base's tests", fmt.Sprintf("%d failed on this code", n)})
	}
	return all
}

func baseTestsFailed(findings []finding.Finding) (n int) {
	for _, f := range findings {
		if f.Code == drift.BaseTestFailed.Code {
			n++
		}
	}
	return n
}

// partAbout returns the id of the part of the page that says more about a fact, or "".
func partAbout(label string) string {
	switch label {
	case "quarantine":
		return "quarantine"
	case "reused", "not reused":
		return "reuse"
	case "review", "base's tests":
		return "review"
	}
	return ""
}

// factsHTML lists the facts. Those that matter little to the verdict are folded away.
func factsHTML(record *traceability.Record) string {
	var shown, folded strings.Builder
	for _, f := range headerFacts(record) {
		out := &shown
		if slices.Contains([]string{"slowest", "shuffle", "root", "service", "canaries"}, f.label) {
			out = &folded
		}
		label := htmlText(f.label)
		if id := partAbout(f.label); id != "" {
			label = fmt.Sprintf(`<a href="#at=%s">%s</a>`, id, label)
		}
		fmt.Fprintf(out, "<dt>%s</dt>%s\n", label, elements("dd", f.text))
	}

	markup := "<dl>\n" + shown.String() + "</dl>\n"
	if folded.Len() > 0 {
		markup += "<details class=\"fold\"><summary>More about this run</summary><dl>\n" + folded.String() + "</dl></details>\n"
	}
	return markup
}
