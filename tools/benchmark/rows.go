package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A row of the table compares a command of canonrun with the go command that does the same work.
type row struct {
	// name selects it in -rows.
	name, title string
	// baseline holds go's arguments, and work canonrun's.
	baseline, work string
	target         float64 // the highest acceptable ratio
	// arrange, if set, comes before each timed command, and returns what it changes of the command.
	arrange func(ctx context.Context, b *bench, temp string) (setting, error)
}

// A setting is what a row changes for one command.
type setting struct {
	env  []string
	undo func() error
}

const (
	plainTest = "test ./..."
	freshTest = "test -count=1 ./..."
	reuseLast = "--reuse last"
	mergesRow = "merges"
)

func allRows() []row {
	return []row{
		{"afresh", "Nothing to reuse, no kept binary", freshTest, "", 1.05, noKeptBinary},
		{"unchanged", "Nothing changed, `--reuse last`", plainTest, reuseLast, 1.2, nil},
		{"ci", "New file times, no kept binary, `--reuse`", plainTest, reuseLast, 0.5, newCheckout},
		{mergesRow, "Median merge, no kept binary, reusing the parent's run", freshTest, reuseLast, 0.15, noKeptBinary},
		{"edited", "One test file edited, `--reuse last`", plainTest, reuseLast, 1.25, editTestFile},
		{"empty", "Nothing changed, empty build cache, `--reuse`", plainTest, reuseLast, 0.10, emptyCaches},
		{"kept", "No reuse, binaries kept", freshTest, "", 0.20, nil},
		{"collect", "`--collect-only`, binaries kept", "test -list . ./...", "--collect-only", 0.12, nil},
		staticRow(),
	}
}

func staticRow() row {
	return row{"static", "`--collect-only --static`", "list -e -test ./...", "--collect-only --static", 2.5, nil}
}

func rowNames() (names []string) {
	for _, r := range allRows() {
		names = append(names, r.name)
	}
	return names
}

// defaultRows lists the main rows. The generated module has no history, and so no merges.
func defaultRows(generated bool) string {
	const withoutHistory = "afresh,unchanged,ci"
	if generated {
		return withoutHistory
	}
	return withoutHistory + "," + mergesRow
}

// selectRows reads a list such as "ci,empty".
func selectRows(list string) (rows []row, err error) {
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(rowNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q: choose from %s", name, strings.Join(rowNames(), ", "))
		}
		rows = append(rows, allRows()[i])
	}
	return rows, nil
}

// editTestFile gives each command an edit of its own, so that neither finds the edited package in go's build cache.
func editTestFile(_ context.Context, b *bench, _ string) (setting, error) {
	restore, err := edit(b.testFile)
	return setting{undo: restore}, err
}

// noKeptBinary empties the cache but for its runs, the last of which is to be reused.
func noKeptBinary(ctx context.Context, b *bench, _ string) (setting, error) {
	got, err := timeCommand(ctx, b.dir, b.scratch, []string{b.canonrun, "clean"})
	return setting{}, errors.Join(err, checkStatus(got, 0))
}

func emptyCaches(ctx context.Context, b *bench, temp string) (setting, error) {
	s, err := noKeptBinary(ctx, b, temp)
	s.env = append(s.env, "GOCACHE="+filepath.Join(temp, "go-build"))
	return s, err
}

// newCheckout is the usual CI job: the same files with new times, and go's cache restored.
func newCheckout(ctx context.Context, b *bench, temp string) (setting, error) {
	s, err := noKeptBinary(ctx, b, temp)
	if err := errors.Join(err, touchAll(b.dir)); err != nil {
		return s, err
	}

	if _, statErr := os.Stat(filepath.Join(b.dir, ".git")); statErr == nil {
		_, err = output(ctx, b.dir, "git", "status", "--short") // It refreshes the index, which is fresh after a real checkout.
	}
	return s, err
}
