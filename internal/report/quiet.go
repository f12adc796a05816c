package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// These bound what --quiet prints.
const (
	quietErrors     = 10
	quietLines      = 6
	quietLineLength = 200
)

// quietFindings shows how the first errors of each code start.
func quietFindings(findings []finding.Finding, style Style) string {
	var out strings.Builder
	for _, group := range groupByCode(byStanding(findings)["error"]) {
		shown := group[:min(len(group), quietErrors)]
		for _, f := range shown {
			out.WriteString(headline(f, style) + firstLines(f))
		}
		if len(group) > len(shown) {
			fmt.Fprintf(&out, "... and %d more [%s], in `canonrun show`\n", len(group)-len(shown), group[0].Code)
		}
		if first := group[0]; first.Rerun == "" {
			out.WriteString("  " + SafeLine(first.Remedy) + "\n")
		}
	}
	return out.String()
}

func firstLines(f finding.Finding) string {
	text := f.Output
	if len(f.Failures) > 0 {
		text = cmp.Or(f.Failures[0].Message, text)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}

	var out strings.Builder
	lines := slices.Collect(strings.Lines(indent(text)))
	for _, line := range lines[:min(len(lines), quietLines)] {
		fmt.Fprintf(&out, "%.*s\n", quietLineLength, strings.TrimSuffix(line, "\n"))
	}
	if len(lines) > quietLines {
		out.WriteString("    ...\n")
	}
	return out.String()
}

// failedNames gives a line to each package with failures, which names its failed tests, or their innermost failed subtests.
func failedNames(rows []traceability.Row) string {
	byPackage := map[string][]string{}
	for _, row := range rows {
		if row.Outcome == inventory.Failed || row.Outcome == inventory.Unfinished {
			byPackage[row.Package] = append(byPackage[row.Package], innermostFailed(row)...)
		}
	}

	var out strings.Builder
	for _, pkg := range slices.Sorted(maps.Keys(byPackage)) {
		out.WriteString(fact{"failed", pkg + ": " + strings.Join(byPackage[pkg], " ")}.line())
	}
	return out.String()
}

func innermostFailed(row traceability.Row) []string {
	failed := []string{row.Name}
	isParent := map[string]bool{}
	for _, s := range row.Subtests {
		if s.Outcome != inventory.Failed {
			continue
		}
		name := row.Name + "/" + s.Name
		failed = append(failed, name)
		for i := strings.LastIndexByte(name, '/'); i >= 0; i = strings.LastIndexByte(name[:i], '/') {
			isParent[name[:i]] = true
		}
	}
	return slices.DeleteFunc(failed, func(name string) bool { return isParent[name] })
}
