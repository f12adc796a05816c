package load

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/canary"
	"github.com/canonrun/canonrun/internal/tree"
)

// Listed is what the binaries say that they hold.
type Listed struct {
	Listings []observation.Listing
	// Checked says that every binary was compared with its source.
	Checked bool
	// Changes holds what differs in the tree once the binaries have been started.
	Changes  []tree.Change
	Findings []finding.Finding
}

// Runner starts the binaries as the flags say.
func (s *Survey) Runner(b Binaries) *runner.Runner {
	f := s.Flags
	return &runner.Runner{
		Jobs: f.Jobs, Timeout: f.TimeLimit(), Flags: f.For(flags.Binary), Args: f.Args, Filter: s.Filter, FailFast: f.FailFast,
		Retries: f.Retries, CoverDir: b.Cover, Mark: s.Mark(), Bench: f.Bench != "", Fuzz: f.Fuzz != "",
		Exec: flags.Split(f.Get("exec")),
	}
}

// List requires each binary to hold exactly what its source declares. booted says that the profile's needs are met.
func List(ctx context.Context, s *Survey, b Binaries, booted bool) (l Listed, err error) {
	s.Observer.Stage("listing", len(b.Targets))
	lister := s.Runner(b)
	listings, err := lister.List(ctx, b.Targets, s.Observer.Step)
	lister.EndStrays()
	if err != nil {
		return l, err
	}
	listings = append(listings, b.Carried...)
	slices.SortStableFunc(listings, func(a, b observation.Listing) int { return strings.Compare(a.Dir, b.Dir) })
	l.Listings = listings
	l.Checked = true
	for _, listing := range listings {
		found := admission.Listed(s.Suite.Package(listing.Dir), listing)
		// Without its services, a live profile's binary may fail or leave before it lists.
		if len(found) > 0 && s.Profile.Live() && !booted && (!listing.Exit.OK() || len(listing.Names) == 0) {
			s.Observer.Notef("%s cannot list its tests without what profile %s needs", listing.Package, s.Profile.Name)
			l.Checked = false
			continue
		}
		l.Checked = l.Checked && (listing.Exit.OK() || len(found) == 0)
		l.Findings = append(l.Findings, found...)
	}
	if l.Checked && s.Complete() {
		elsewhere := s.waiversReaching(func(t *inventory.Test) bool { return !t.Owed() && t.LeftOut.Outcome == inventory.Excluded })
		l.Findings = append(l.Findings, s.Policy.Unused(l.Findings, rulebook.All, func(w *manifest.Waiver, rule finding.Rule) bool {
			return rule.Decided == finding.ByListing && !elsewhere[w]
		})...)
	}
	l.Changes, err = s.Rescan(ctx)
	l.Findings = append(l.Findings, admission.Drift(l.Changes)...)
	return l, err
}

// BuildAndList takes a survey as far as admission goes with no service started and no test run.
func BuildAndList(ctx context.Context, s *Survey, packages []*gotool.Package) (l Listed, hide *canary.Sweep, err error) {
	b, err := Build(ctx, s, packages, io.Discard)
	defer b.Close() //nolint:staticcheck // A failed build has a folder to remove too.
	l.Findings = b.Findings
	if err == nil && !s.Refuses(b.Findings) {
		l, err = List(ctx, s, b, false)
	}
	return l, s.Sweep(b.Scratch), err
}

// Sweep gathers the canaries that are known by now.
func (p *Project) Sweep(scratch Scratch) *canary.Sweep {
	return canary.New(p.Profile.Canary, p.ProfileEnviron(), scratch.CanaryFile)
}
