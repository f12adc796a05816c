package lock

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
)

// A Locked is what Lock did.
type Locked struct {
	drift.Update
	// Written is false if the lock was up to date, or a reason is missing.
	Written bool
	// Remaining holds what the gate would still refuse statically.
	Remaining []finding.Finding
}

// Lock brings the lock up to date. It compiles nothing.
func Lock(ctx context.Context, request load.Request, reasons drift.Request) (Locked, error) {
	s, err := read(ctx, request)
	if err != nil {
		return Locked{}, err
	}
	if !s.HasManifest() {
		return Locked{}, flags.Usagef("there is no %s in %s: `canonrun init` writes it, with the first lock", manifest.FileName, s.Root)
	}
	obstacles := breaking(stopping(s, nil),
		admission.Symlink, admission.SpecialFile, admission.UnassignedTest, discover.BadDirective, requirement.UnknownRequirement)
	for _, problem := range s.LockProblems {
		if !problem.Conflict {
			obstacles = append(obstacles, problem.Finding)
		}
	}
	if len(obstacles) > 0 {
		return Locked{}, Refusal{finding.Sorted(obstacles), "the lock was not written"}
	}
	reasons.History = func() []inventory.Test { return history(ctx, s) }
	state := s.State(s.Manifest)
	if s.Flags.Base != "" {
		if reasons.Branch, err = s.Branch(ctx, state, reasons.Renamed...); err != nil {
			return Locked{}, err
		}
	}
	update, err := state.Update(cmp.Or(s.Lock, new(manifest.Lock)), reasons)
	if err != nil {
		return Locked{}, flags.Usagef("%w", err)
	}
	locked := Locked{Update: update, Remaining: stopping(s, nil)}
	if update.Lock == nil || ctx.Err() != nil {
		return locked, ctx.Err()
	}
	text := update.Lock.Bytes()
	if bytes.Equal(text, s.LockText) {
		return locked, nil
	}
	locked.Written = true
	return locked, evidence.ReplaceFile(filepath.Join(s.Root, manifest.LockName), text)
}

// history returns the tests of HEAD and of the commit that last changed the lock, where git has them.
func history(ctx context.Context, s *load.Survey) (tests []inventory.Test) {
	head, _ := s.Git().Resolve(ctx, "HEAD")
	for _, commit := range slices.Compact([]string{head, s.Git().LastChange(ctx, manifest.LockName)}) {
		if commit != "" {
			base, _ := s.BaseAt(ctx, commit, commit) // Without it, a rename is a removal and an addition.
			tests = append(tests, base.Tests...)
		}
	}
	return tests
}
