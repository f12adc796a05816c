package lock

import (
	"context"
	"os"
	"path/filepath"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/admit"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/traceability"
)

// Diff says what happened to the tests since a git ref or a sealed run. It writes nothing.
func Diff(ctx context.Context, request load.Request, since string) (*drift.Diff, error) {
	p, in, err := inspect(ctx, request)
	if err != nil {
		return nil, err
	}
	branch, err := branchSince(ctx, p, in, since)
	if err != nil {
		return nil, err
	}
	return branch.Diff(), nil
}

func branchSince(ctx context.Context, p *load.Project, in gate.Inspection, name string) (*drift.Branch, error) {
	state := admit.State(p, in.Tree, in.Declared, p.Manifest)
	folder, err := verify.Locate(name, p.Dir, p.Environ)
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
		return state.Since(base, p.Config.Lock(), rulebook.All)
	}
	commit, err := p.Git().Resolve(ctx, name)
	if err != nil {
		return nil, flags.Usagef("%s is no sealed run, and %w", name, err)
	}
	base, err := load.Base(ctx, p, in.Tree, in.Declared.Suite, name, commit)
	if err != nil {
		return nil, err
	}
	return admit.Branch(ctx, p, state, base)
}
