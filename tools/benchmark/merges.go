package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// replayMerges times the row on each of the last commits of the main line, oldest first, in a clone.
func (b *bench) replayMerges(ctx context.Context, r row) ([]pair, error) {
	log, err := output(ctx, b.dir, "git", "rev-list", "--first-parent", fmt.Sprint("--max-count=", b.merges+1), "HEAD")
	if err != nil {
		return nil, err
	}
	commits := strings.Fields(log)
	if len(commits) <= b.merges {
		return nil, fmt.Errorf("-merges %d needs %d commits, but the history has %d", b.merges, b.merges+1, len(commits))
	}
	slices.Reverse(commits)
	clone := *b
	clone.dir = filepath.Join(b.scratch, "clone")
	if _, err := output(ctx, b.dir, "git", "clone", "--quiet", "--shared", ".", clone.dir); err != nil {
		return nil, err
	}
	var pairs []pair
	for i, commit := range commits {
		if err := clone.checkOut(ctx, commit); err != nil {
			return nil, fmt.Errorf("at %.8s: %w", commit, err)
		}

		if i == 0 {
			_, err = clone.timeOne(ctx, r, b.canonrun, "") // This is the run that the first merge reuses.
		} else {
			var p pair
			p, err = clone.timePair(ctx, r, fmt.Sprintf("%.8s, %d/%d", commit, i, b.merges))
			pairs = append(pairs, p)
		}
		if err != nil {
			return nil, fmt.Errorf("at %.8s: %w", commit, err)
		}
	}
	return pairs, nil
}

// checkOut checks out a commit, runs the command of -mend, and compiles the tree without linking.
// Otherwise the command that is timed first would compile for both.
func (b *bench) checkOut(ctx context.Context, commit string) error {
	steps := [][]string{
		{"git", "checkout", "--quiet", "--force", "--detach", commit},
		{"git", "clean", "--quiet", "--force", "-d"},
	}
	if b.mend != "" {
		steps = append(steps, []string{"sh", "-c", b.mend})
	}
	for _, args := range append(steps, []string{"go", "list", "-export", "-test", "./..."}) {
		if _, err := output(ctx, b.dir, args...); err != nil {
			return err
		}
	}
	return nil
}
