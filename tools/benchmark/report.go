package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A result is a row with all that was measured for it.
type result struct {
	row
	pairs []pair
}

// markdown renders the table of medians and the notes below it.
func markdown(results []result) string {
	var b strings.Builder
	b.WriteString("| Work | Seconds | Baseline | Seconds | Ratio | Target |\n|---|--:|---|--:|--:|--:|\n")
	peakKiB := int64(0)
	failed := false
	for _, r := range results {
		var work, baseline []time.Duration
		for _, p := range r.pairs {
			work = append(work, p.work.elapsed)
			baseline = append(baseline, p.baseline.elapsed)
			peakKiB = max(peakKiB, p.work.peakKiB)
			failed = failed || p.work.status != 0
		}
		b.WriteString(r.line(median(work), median(baseline)))
	}
	b.WriteString("\n")
	if failed {
		b.WriteString("The suite fails, under go test and canonrun alike.\n")
	}
	if peakKiB > 0 {
		fmt.Fprintf(&b, "Peak memory of canonrun, without its children: %.0f MB.\n", megabytes(peakKiB))
	}
	return b.String()
}

func (r row) line(work, baseline time.Duration) string {
	ratio := float64(work) / float64(baseline)
	missed := ""
	if ratio > r.target {
		missed = " (missed)"
	}
	return fmt.Sprintf("| %s | %.2f | `go %s` | %.2f | %.3f | %.2f%s |\n",
		r.title, work.Seconds(), r.baseline, baseline.Seconds(), ratio, r.target, missed)
}

// median needs at least one time.
func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func megabytes(kib int64) float64 { return float64(kib) * 1024 / 1e6 }
