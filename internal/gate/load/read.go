package load

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Survey is what can be known of a project with nothing compiled. It holds as much as was read before a refusal.
type Survey struct {
	*Project
	Snapshot     *tree.Snapshot
	Modules      tree.Modules
	Suite        *inventory.Suite
	Requirements requirement.Set
	// FixtureModules holds those that lie under a name that starts with _ or a dot, and do not load.
	FixtureModules []*tree.Module
	// Built holds the selected packages that go builds.
	Built     []*gotool.Package
	Toolchain observation.Toolchain
	// Release is the N of the newest Go 1.N in use.
	Release     int
	LockChecked bool
	Findings    []finding.Finding
	// Review is nil without --base.
	Review *inventory.Review
}

// Read scans the tree, sets what its sources declare beside what go builds, and applies the static rules.
func Read(ctx context.Context, p *Project) (*Survey, error) {
	s := &Survey{Project: p, Findings: p.problems}
	if s.Refused() { // The manifest says what is in scope.
		return s, nil
	}
	err := s.read(ctx)
	if changed, ok := errors.AsType[*tree.ChangedError](err); ok {
		s.add(admission.Drift([]tree.Change{{Path: changed.Path, Verb: tree.Changed, Class: tree.GoSource}})...)
		return s, nil
	}
	return s, cmp.Or(context.Cause(ctx), err)
}

func (s *Survey) read(ctx context.Context) (err error) {
	s.Observer.Stage("scanning", 0)
	if s.Snapshot, err = tree.Walk(ctx, s.scope()); err != nil {
		return err
	}
	if !s.checkTree() {
		return nil
	}
	if err := cmp.Or(s.goErr, s.Snapshot.Hash(ctx)); err != nil {
		return err
	}

	s.Observer.Stage("loading packages and downloading any missing modules", 0)
	s.add(admission.Ambient(admission.Environment{
		Root: s.Root, Environ: s.ProfileEnviron(), Go: s.Go, GoFlags: s.goFlags, Race: s.Flags.Race, Runs: !s.Flags.Static && !s.ForUpkeep,
	})...)
	if s.Modules, err = tree.ReadModules(s.Root, s.Snapshot); err != nil {
		return err
	}
	loads, err := loadUnits(ctx, gotool.Units(s.Root, s.coveredModules(), s.goSettings()))
	if err != nil {
		return err
	}
	s.Observer.Stage("taking the inventory", 0)
	loads = s.setFixturesAside(loads)
	s.Toolchain = describeToolchain(s.Go, loads)
	// What go compiles is in scope although git ignores it, and may hold links too.
	s.Snapshot.Settle(loads.inputs())
	s.add(admission.Irregular(s.Snapshot.Irregular())...)
	if err := s.Snapshot.Hash(ctx); err != nil {
		return err
	}
	if s.Suite, err = discover.Parse(ctx, s.Snapshot, s.Modules, s.Manifest); err != nil {
		return err
	}
	s.hideFixtures()
	s.Release = s.resolve(ctx, loads)
	s.Built = loads.selected(s.Suite)
	if s.Requirements, err = s.readRequirements(s.Snapshot, s.Manifest); err != nil {
		return err
	}
	return s.judge(ctx, loads)
}

// readRequirements reads them by the rules that made the lock.
func (s *Survey) readRequirements(source tree.Source, m *manifest.Manifest) (requirement.Set, error) {
	if s.Lock != nil && s.Lock.Rules == 1 {
		return requirement.ReadLocked(source, m, s.ForUpkeep)
	}
	return requirement.Read(source, m)
}

func (s *Survey) add(found ...finding.Finding) {
	s.Findings = append(slices.Clip(s.Findings), found...)
}

// Refused reports whether a finding ends admission.
func (s *Survey) Refused() bool { return s.Refuses(s.Findings) }

// TestEnviron is what tests inherit.
func (s *Survey) TestEnviron() []string {
	return append(s.ProfileEnviron(), "CANONRUN_ROOT="+s.Root, "CANONRUN_RUN_ID="+s.RunID, "CANONRUN_COMMIT="+s.Snapshot.Checkout.Attested())
}

// State is the suite as a lock would hold it under a manifest.
func (s *Survey) State(m *manifest.Manifest) drift.State {
	state := drift.NewState(m, s.Modules, s.Suite, s.Snapshot.Irregular(), s.Requirements.All)
	state.NoManifest = s.lenient()
	return state
}

// Inventory returns what was read, with the findings of the later stages beside its own. It is not yet admitted.
func (s *Survey) Inventory(later []finding.Finding) *inventory.Inventory {
	inv := inventory.New(s.Suite)
	inv.Complete = s.Complete()
	inv.LockChecked = s.LockChecked
	inv.Profile = s.Profile.Name
	inv.Requirements = s.Requirements.All
	inv.Review = s.Review
	inv.Findings = finding.Sorted(s.Policy.Apply(slices.Concat(s.Findings, later)))
	if s.Snapshot != nil {
		inv.Sources = s.Snapshot.Sums()
		inv.Links = s.Snapshot.Links()
	}
	return inv
}
