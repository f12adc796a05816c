package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

// How many findings of one code are shown before the rest are counted.
const (
	shownWarnings = 5
	shownErrors   = 15
	shownFailures = 50
)

// shownOutput is about how many bytes of a finding's output a terminal gets.
const shownOutput = 6000

// Findings renders findings grouped by code: warnings first, so that what stops
// the gate stands at the end of a log. Waived ones are left out. where says where the rest can be read.
func Findings(findings []finding.Finding, style Style, where string) string {
	var out strings.Builder
	for _, group := range grouped(findings) {
		limit := shownErrors
		switch {
		case !group[0].Stops():
			limit = shownWarnings
		case group[0].Code == traceability.TestFailed.Code:
			limit = shownFailures
		}
		slices.SortStableFunc(group, outputFirst)
		shown := group[:min(len(group), limit)]
		if len(group) == limit+1 {
			shown = group
		}
		out.WriteString("\n")
		for i, f := range shown {
			out.WriteString(headline(f, style))
			if f.Output != "" {
				out.WriteString(indent(events.OutputWithin(f, shownOutput, shownFailures)))
			}
			last := i == len(shown)-1
			if last && len(group) > len(shown) {
				fmt.Fprintf(&out, "... and %d more [%s], in %s\n", len(group)-len(shown), f.Code, where)
			}
			if last || shown[i+1].Remedy != f.Remedy {
				out.WriteString("  " + style.Paint(Faint, SafeLine(f.Remedy)) + "\n")
			}
			if !last && f.Output != "" {
				out.WriteString("\n")
			}
		}
	}
	return out.String()
}

// outputFirst puts findings with output first: they name a cause, and the others often its effects.
func outputFirst(a, b finding.Finding) int { return min(len(b.Output), 1) - min(len(a.Output), 1) }

// byStanding parts findings by what they do to the verdict: "error", "warning" or "waived".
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

// grouped has a group for each code: those of the warnings, and then those of the errors.
func grouped(findings []finding.Finding) (groups [][]finding.Finding) {
	parts := byStanding(findings)
	for _, part := range [][]finding.Finding{parts["warning"], parts["error"]} {
		for _, rule := range rulebook.All {
			if group := slices.DeleteFunc(slices.Clone(part), func(f finding.Finding) bool { return f.Code != rule.Code }); len(group) > 0 {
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

// withOutput is a finding as the formats for CI have it: the message, some output, and the remedy.
func withOutput(f finding.Finding, output string) string {
	return strings.TrimSpace(f.Message+"\n"+output) + "\n" + f.Remedy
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
