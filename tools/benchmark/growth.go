package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The targets for ten times the tests.
const (
	// growthLimit is the factor by which a step's time or memory may grow.
	growthLimit = 12
	// megabyteLimit is the memory that a step may take on the larger suite.
	megabyteLimit = 500
)

// A growthStep is a command line of canonrun. RUN stands for the round's sealed run.
type growthStep struct {
	name string
	args []string
}

func growthSteps() []growthStep {
	return []growthStep{
		{"Lock", []string{"lock"}},
		{"Admission", []string{"--collect-only", "--static"}},
		{"Run, with binaries kept", []string{"--out", "RUN"}},
		{"Verify", []string{"verify", "RUN"}},
		{"HTML report", []string{"trace", "RUN", "--format", "html"}},
	}
}

// growthRates tells how each step's cost grows with ten times the tests, and how admission of the larger suite compares with go list.
// Both the packages and the tests in each grow, so that a cost that is quadratic in either shows.
func (b *bench) growthRates(ctx context.Context) (string, error) {
	small, err := b.onWideModule(suiteSize{packages: 10, testsEach: 1000})
	if err != nil {
		return "", err
	}
	smallCosts, err := small.costs(ctx)
	if err != nil {
		return "", err
	}

	large, err := b.onWideModule(suiteSize{packages: 25, testsEach: 4000})
	if err != nil {
		return "", err
	}
	largeCosts, err := large.costs(ctx)
	if err != nil {
		return "", err
	}

	static := staticRow()
	static.title += ", 100,000 tests"
	pairs, err := large.timeRounds(ctx, static)
	if err != nil {
		return "", err
	}
	return growthTable(smallCosts, largeCosts) + markdown([]result{{static, pairs}}), nil
}

// onWideModule generates a suite, and returns a bench for it with a scratch folder of its own.
func (b *bench) onWideModule(size suiteSize) (*bench, error) {
	wide := *b
	wide.scratch = filepath.Join(b.scratch, fmt.Sprint(size.tests()))
	wide.dir = filepath.Join(wide.scratch, "module")
	return &wide, os.CopyFS(wide.dir, wideModule(size))
}

// costs returns each step's median time and highest memory. Round 0 compiles and links, and is not counted.
func (b *bench) costs(ctx context.Context) ([]sample, error) {
	steps := growthSteps()
	costs := make([]sample, len(steps))
	times := make([][]time.Duration, len(steps))
	for round := range 1 + b.rounds {
		for i, s := range steps {
			args := append([]string{b.canonrun}, s.args...)
			if at := slices.Index(args, "RUN"); at >= 0 {
				args[at] = filepath.Join(b.scratch, fmt.Sprint("run-", round))
			}
			got, err := timeCommand(ctx, b.dir, b.scratch, args)
			if err != nil {
				return nil, err
			} else if got.status != 0 {
				return nil, fmt.Errorf("%s: exit status %d%s", s.name, got.status, tail(got.stderr))
			}
			fmt.Fprintf(os.Stderr, "%s tests, round %d: %7.2fs  %s\n", filepath.Base(b.scratch), round, got.elapsed.Seconds(), s.name)
			if round > 0 {
				times[i] = append(times[i], got.elapsed)
				costs[i] = sample{elapsed: median(times[i]), peakKiB: max(costs[i].peakKiB, got.peakKiB)}
			}
		}
	}
	return costs, nil
}

func growthTable(small, large []sample) string {
	var table strings.Builder
	table.WriteString("| Work | Seconds, 10,000 tests | 100,000 | Growth | MB, 10,000 tests | 100,000 | Growth |\n")
	table.WriteString("|---|--:|--:|--:|--:|--:|--:|\n")
	for i, s := range growthSteps() {
		seconds := growthCells("%.2f", small[i].elapsed.Seconds(), large[i].elapsed.Seconds(), math.Inf(1))
		memory := growthCells("%.0f", megabytes(small[i].peakKiB), megabytes(large[i].peakKiB), megabyteLimit)
		fmt.Fprintf(&table, "| %s | %s | %s |\n", s.name, seconds, memory)
	}
	fmt.Fprintf(&table, "\nTargets: a growth of at most %d, and at most %d MB.\n\n", growthLimit, megabyteLimit)
	return table.String()
}

// growthCells shows a figure for both suites and their ratio, marked if it grew too much or is over the limit.
func growthCells(format string, small, large, limit float64) string {
	cells := fmt.Sprintf(format+" | "+format+" | %.1f", small, large, large/small)
	if large > min(growthLimit*small, limit) {
		cells += " (missed)"
	}
	return cells
}
