package lock

import (
	"context"
	"os"
	"path/filepath"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/traceability"
)

// Diff says what happened to the tests since a git ref or a sealed run. It writes nothing.
func Diff(ctx context.Context, request load.Request, since string) (*drift.Diff, error) {
	s, err := read(ctx, request)
	if err != nil {
		return nil, err
	}
	branch, err := branchSince(ctx, s, since)
	if err != nil {
		return nil, err
	}
	return branch.Diff(), nil
}

func branchSince(ctx context.Context, s *load.Survey, name string) (*drift.Branch, error) {
	state := s.State(s.Manifest)
	folder, err := verify.Locate(name, s.Dir, s.Getenv)
	if err != nil {
		return nil, err
	}
	mark := filepath.Join(folder, traceability.RunFile)
	if evidence.IsArchive(folder) {
		mark = folder
	}
	if _, err := os.Stat(mark); err == nil {
		base, err := verify.Base(folder)
		if err != nil {
			return nil, err
		}
		base.Name = name
		return state.Since(base, s.Lock, rulebook.All)
	}
	commit, err := s.Git().Resolve(ctx, name)
	if err != nil {
		return nil, flags.Usagef("%s is no sealed run, and %w", name, err)
	}
	return s.BranchFrom(ctx, state, name, commit)
}
