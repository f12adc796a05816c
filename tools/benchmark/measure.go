package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A bench is a module and the program to time on it.
type bench struct {
	dir      string
	testFile string // for the row that edits one
	canonrun string
	scratch  string
	mend     string
	desk     string // the package that -desk names

	rows                     []row
	packages, rounds, merges int
	growth                   bool
}

// A pair is a row's two commands, timed one after the other so that the machine's load falls on both alike.
type pair struct{ work, baseline sample }

func (b *bench) ratios(ctx context.Context) (string, error) {
	var results []result
	for _, r := range b.rows {
		measure := b.repeat
		if r.name == mergesRow {
			measure = b.replayMerges
		}
		pairs, err := measure(ctx, r)
		if err != nil {
			// The rows before it may have taken an hour.
			return "", fmt.Errorf("%s: %w\n\n%s", r.name, err, markdown(results))
		}
		results = append(results, result{r, pairs})
	}
	return markdown(results), nil
}

// repeat brings the caches and the last run up to date, and then times the row.
func (b *bench) repeat(ctx context.Context, r row) ([]pair, error) {
	warmUp := row{name: r.name, baseline: plainTest, work: r.work}
	if r.work == "" && r.arrange != nil {
		warmUp.work = reuseLast // The row needs no binary kept.
	}
	for range 2 { // A file that tests rewrite counts as unchanged from the second run on.
		if _, err := b.timePair(ctx, warmUp, "warm-up"); err != nil {
			return nil, err
		}
	}
	return b.timeRounds(ctx, r)
}

// timeRounds times the row once for each round.
func (b *bench) timeRounds(ctx context.Context, r row) ([]pair, error) {
	var pairs []pair
	for i := range b.rounds {
		p, err := b.timePair(ctx, r, fmt.Sprintf("round %d/%d", i+1, b.rounds))
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, p)
	}
	return pairs, nil
}

// timePair runs canonrun first: a refusal then comes early, and canonrun pays for any cache that both need filled.
func (b *bench) timePair(ctx context.Context, r row, label string) (p pair, err error) {
	if p.work, err = b.timeOne(ctx, r, b.canonrun, r.work); err != nil {
		return p, err
	}
	if p.baseline, err = b.timeOne(ctx, r, "go", r.baseline); err != nil {
		return p, err
	}
	fmt.Fprintf(os.Stderr, "%s, %s: canonrun %.2fs, go %.2fs\n", r.name, label, p.work.elapsed.Seconds(), p.baseline.elapsed.Seconds())
	if strings.Contains(r.work, "--collect-only") {
		return p, checkStatus(p.work, 0)
	}
	return p, checkStatus(p.work, p.baseline.status)
}

func (b *bench) timeOne(ctx context.Context, r row, program, args string) (_ sample, err error) {
	// Removed each time: a large project's build cache takes gigabytes.
	temp, err := os.MkdirTemp(b.scratch, "command-")
	if err != nil {
		return sample{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	var s setting
	if r.arrange != nil {
		if s, err = r.arrange(ctx, b, temp); err != nil {
			return sample{}, err
		}
	}
	if s.undo != nil {
		defer func() { err = errors.Join(err, s.undo()) }()
	}
	got, err := timeCommand(ctx, b.dir, b.scratch, append([]string{program}, strings.Fields(args)...), s.env...)
	if ctx.Err() != nil {
		return sample{}, context.Cause(ctx)
	}
	return got, errors.Join(err, checkStatus(got, 0, 1))
}

// checkStatus rejects a sample that may have done other work than its baseline: a refusal is fast, and would make
// a flattering ratio. Failing tests are fine as long as they fail under go test too.
func checkStatus(got sample, want ...int) error {
	if !slices.Contains(want, got.status) {
		return fmt.Errorf("exit status %d, want one of %v%s", got.status, want, tail(got.stderr))
	}
	return nil
}
