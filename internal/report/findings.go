package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

// How many findings of one code are shown before the rest are counted. Every failed test is shown.
const (
	shownWarnings = 5
	shownErrors   = 15
)

// Findings renders findings grouped by code, without the waived ones. Warnings come first, so that what stops
// the gate stands at the end of a log. Long groups are cut short, and where names the place that has all of them.
func Findings(findings []finding.Finding, style Style, where string) string {
	var out strings.Builder
	for _, group := range groupByCode(findings) {
		out.WriteString("\n")
		writeGroup(&out, group, style, where)
	}
	return out.String()
}

// writeGroup renders the findings of one code. Neighbours with the same remedy share it.
func writeGroup(out *strings.Builder, group []finding.Finding, style Style, where string) {
	count := shownCount(group)
	slices.SortStableFunc(group, outputFirst)
	shown := group[:count]

	for i, f := range shown {
		out.WriteString(headline(f, style))
		if f.Output != "" {
			out.WriteString(indent(events.OutputWithin(f, math.MaxInt32, math.MaxInt32)))
		}

		last := i == len(shown)-1
		if last && len(group) > len(shown) {
			fmt.Fprintf(out, "... and %d more [%s], in %s\n", len(group)-len(shown), f.Code, where)
		}
		if f.Remedy != "" && (last || shown[i+1].Remedy != f.Remedy) {
			out.WriteString("  " + style.Paint(Faint, SafeLine(f.Remedy)) + "\n")
		}
		if !last && f.Output != "" {
			out.WriteString("\n")
		}
	}
}

// shownCount says how many findings of one code to show. It never hides just one, since "and 1 more" takes a line too.
func shownCount(group []finding.Finding) int {
	limit := shownErrors
	switch {
	case !group[0].Stops():
		limit = shownWarnings
	case group[0].Code == traceability.TestFailed.Code:
		limit = len(group)
	}

	if len(group) <= limit+1 {
		return len(group)
	}
	return limit
}

// outputFirst puts findings with output first: they name a cause, and the others often its effects.
func outputFirst(a, b finding.Finding) int {
	switch {
	case a.Output != "" && b.Output == "":
		return -1
	case a.Output == "" && b.Output != "":
		return 1
	}
	return 0
}

// byStanding groups findings by what they do to the verdict: "error", "warning" or "waived".
func byStanding(findings []finding.Finding) map[string][]finding.Finding {
	parts := map[string][]finding.Finding{}
	for _, f := range findings {
		parts[standing(f)] = append(parts[standing(f)], f)
	}
	return parts
}

func standing(f finding.Finding) string {
	switch {
	case f.Waiver != nil:
		return "waived"
	case f.Stops():
		return "error"
	}
	return "warning"
}

// groupByCode returns a group for each code, in the order of the rulebook: first the warnings, then the errors.
func groupByCode(findings []finding.Finding) (groups [][]finding.Finding) {
	parts := byStanding(findings)
	for _, part := range [][]finding.Finding{parts["warning"], parts["error"]} {
		byCode := map[finding.Code][]finding.Finding{}
		for _, f := range part {
			byCode[f.Code] = append(byCode[f.Code], f)
		}
		for _, rule := range rulebook.All {
			if group := byCode[rule.Code]; len(group) > 0 {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// causesFirst puts the findings that name a cause before those that are often its effects.
func causesFirst(findings []finding.Finding) []finding.Finding {
	rank := map[finding.Code]int{}
	for i, rule := range rulebook.All {
		rank[rule.Code] = i
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b finding.Finding) int {
		return cmp.Or(outputFirst(a, b), rank[a.Code]-rank[b.Code], finding.Natural(a.File, b.File), a.Line-b.Line)
	})
}

// withOutput is the text of a finding in JUnit, SARIF and annotations: its message, the given output, and its remedy.
func withOutput(f finding.Finding, output string) string {
	return strings.TrimSpace(f.Message+"\n"+output) + "\n" + f.Remedy
}

func waiverText(w *finding.Waiver) string {
	if w.Expires == "" {
		return "waived: " + w.Reason
	}
	return fmt.Sprintf("waived until %s: %s", w.Expires, w.Reason)
}

func position(file string, line int) string {
	return finding.Finding{File: file, Line: line}.Position()
}

func headline(f finding.Finding, style Style) string {
	severity := style.Paint(Yellow, string(f.Severity))
	if f.Stops() {
		severity = style.Paint(Red, string(f.Severity))
	}
	where := style.Paint(Bold, SafeLine(cmp.Or(f.Position(), "canonrun")))
	return fmt.Sprintf("%s: %s: %s [%s]\n", where, severity, SafeLine(f.Message), f.Code)
}

// findingCounts is like "2 errors, 1 warning", or empty.
func findingCounts(findings []finding.Finding) string {
	all := byStanding(findings)
	errors := len(all["error"])
	warnings := len(all["warning"])
	waived := len(all["waived"])
	return joinCounts(finding.Count(errors, "error"), finding.Count(warnings, "warning"), fmt.Sprint(waived, " waived"))
}

// joinCounts lists phrases that start with a number, leaving out those that start with zero.
func joinCounts(phrases ...string) string {
	return strings.Join(slices.DeleteFunc(phrases, func(phrase string) bool { return strings.HasPrefix(phrase, "0 ") }), ", ")
}
