package lock

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/admit"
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
	p, in, err := inspect(ctx, request)
	if err != nil {
		return Locked{}, err
	}
	if !p.Config.HasManifest() {
		return Locked{}, flags.Usagef("there is no %s in %s: `canonrun init` writes it, with the first lock", manifest.FileName, p.Root)
	}

	obstacles := ofRules(stopping(p.Policy, in.Findings),
		admission.Symlink, admission.SpecialFile, admission.UnassignedTest, discover.BadDirective, requirement.UnknownRequirement)
	for _, problem := range p.Config.LockProblems() {
		if !problem.Conflict {
			obstacles = append(obstacles, problem.Finding)
		}
	}
	if len(obstacles) > 0 {
		return Locked{}, Refusal{finding.Sorted(obstacles), "the lock was not written"}
	}

	reasons.History = func() []inventory.Test { return history(ctx, p, in) }
	state := admit.State(p, in.Tree, in.Declared, p.Manifest)
	if p.Flags.Base != "" {
		base, err := load.MergeBase(ctx, p, in.Tree, in.Declared.Suite)
		if err != nil {
			return Locked{}, err
		}
		if reasons.Branch, err = admit.Branch(ctx, p, state, base, reasons.Renamed...); err != nil {
			return Locked{}, err
		}
	}
	old, _ := state.ConvertOldLock(cmp.Or(p.Config.Lock(), new(manifest.Lock)))
	update, err := state.Update(old, reasons)
	if err != nil {
		return Locked{}, flags.Usagef("%w", err)
	}

	locked := Locked{Update: update, Remaining: stopping(p.Policy, in.Findings)}
	if update.Lock == nil || ctx.Err() != nil {
		return locked, ctx.Err()
	}
	if drift.UpToDate(p.Config.Lock(), p.Config.LockText, update.Lock) {
		return locked, nil
	}
	locked.Written = true
	return locked, evidence.ReplaceFile(filepath.Join(p.Root, manifest.LockName), update.Lock.Bytes())
}

// history returns the tests of HEAD and of the commit that last changed the lock, where git has them.
func history(ctx context.Context, p *load.Project, in gate.Inspection) (tests []inventory.Test) {
	head, _ := p.Git().Resolve(ctx, "HEAD")
	for _, commit := range slices.Compact([]string{head, p.Git().LastChange(ctx, manifest.LockName)}) {
		if commit != "" {
			// If it cannot be read, a rename shows as a removal and an addition.
			base, _ := load.Base(ctx, p, in.Tree, in.Declared.Suite, commit, commit)
			tests = append(tests, base.Tests...)
		}
	}
	return tests
}
