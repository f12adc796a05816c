package report

import (
	"fmt"
	"path"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// coverageFacts says how much ran, or that floors went unjudged for want of a profile.
func coverageFacts(record *traceability.Record) []fact {
	run := &record.Run
	if run.Coverage == nil {
		m := record.Tree.Manifest
		judgeable := m != nil && (m.Coverage.Total > 0 && run.Complete || m.Coverage.Changed > 0 && run.Review != nil)
		if judgeable && run.Verdict != traceability.Refused {
			return []fact{{"coverage", "not measured, so the manifest's floors were not judged; add -cover"}}
		}
		return nil
	}

	text := fmt.Sprintf("%.1f%% of statements (%d of %d)", run.Coverage.Percent, run.Coverage.Covered, run.Coverage.Statements)
	if run.Review != nil && run.Review.Coverage != nil && run.Review.Coverage.Statements > 0 {
		changed := run.Review.Coverage
		text += fmt.Sprintf(", and %.1f%% of those that changed (%d of %d)", changed.Percent, changed.Covered, changed.Statements)
	}
	return []fact{{"coverage", text}}
}

// A stretch is some uncovered lines of a file, one after the other.
type stretch struct {
	file        string
	first, last int
}

func stretches(lines []inventory.Line) (all []stretch) {
	for _, l := range lines {
		if i := len(all) - 1; i >= 0 && all[i].file == l.File && all[i].last+1 == l.Line {
			all[i].last = l.Line
		} else {
			all = append(all, stretch{l.File, l.Line, l.Line})
		}
	}
	return all
}

func (s stretch) text() string {
	if s.first == s.last {
		return fmt.Sprintf("line %d", s.first)
	}
	return fmt.Sprintf("lines %d to %d", s.first, s.last)
}

func uncoveredList(r *inventory.Review) reviewList {
	list := reviewList{label: "uncovered", title: "Changed lines that no test ran"}
	list.count = finding.Count(len(r.Uncovered), "line") + " uncovered"
	for _, s := range stretches(r.Uncovered) {
		list.rows = append(list.rows, reviewRow{subject: s.file, what: s.text()})
	}
	return list
}

// UncoveredAnnotations renders the first of those lines as GitHub's notices. prefix is the root's path in the repository.
func UncoveredAnnotations(r *inventory.Review, prefix string) string {
	if r == nil {
		return ""
	}
	var out strings.Builder
	all := stretches(r.Uncovered)
	for _, s := range all[:min(len(all), shownAnnotations)] {
		file := commandProperty.Replace(SafeLine(path.Join(prefix, s.file)))
		fmt.Fprintf(&out, "::notice file=%s,line=%d,endLine=%d,title=uncovered::No test ran %s.\n", file, s.first, s.last, s.text())
	}
	return out.String()
}
