package load

import (
	"context"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
)

// judge applies every rule that needs nothing compiled, to the selected packages.
func (s *Survey) judge(ctx context.Context, all loads) error {
	s.add(s.soften(s.linkRequirements())...)
	s.add(s.Requirements.Warnings...)
	s.add(s.checkLoads(all)...)
	s.add(s.soften(s.checkPackages())...)
	if !s.ForUpkeep && len(s.Requirements.Problems) == 0 {
		if err := s.checkDrift(ctx); err != nil {
			return err
		}
	}
	s.add(s.checkWaivers()...)
	s.add(s.checkRerun()...)
	if !s.ForUpkeep {
		kept, warning := drift.SpareOldLock(s.Lock, s.Findings)
		s.Findings = kept
		s.add(warning...)
	}
	if !s.Refused() {
		s.add(admission.AnyOwed(s.Suite)...)
		s.add(admission.Measured(s.Suite, s.Filter, s.Flags.Bench, s.Flags.Fuzz)...)
	}
	return nil
}

// linkRequirements joins the requirements to the tests.
func (s *Survey) linkRequirements() []finding.Finding {
	unknown := requirement.Link(s.Suite, s.Requirements.All)
	if len(s.Requirements.Problems) > 0 {
		return s.Requirements.Problems // The ids that could not be read would only seem unknown.
	}
	return slices.DeleteFunc(unknown, func(f finding.Finding) bool {
		return f.Test == "" && !s.wholeTree() || f.Test != "" && !s.Suite.Package(path.Dir(f.File)).Selected
	})
}

// checkLoads reports what go cannot load, or else each pattern that would silently stand for nothing.
func (s *Survey) checkLoads(all loads) (found []finding.Finding) {
	built := map[string]bool{}
	for _, l := range all {
		if l.Problem != "" {
			found = append(found, admission.Unloadable(l.unit, l.Problem))
		}
		for _, p := range l.Packages {
			built[p.Dir] = true
		}
	}
	if len(found) == 0 {
		found = admission.Patterns(s.patterns, s.Suite, built)
	}
	for _, p := range s.Built {
		found = append(found, admission.Loaded(s.Suite.Package(p.Dir), p)...)
	}
	return found
}

func (s *Survey) checkPackages() (found []finding.Finding) {
	for _, p := range s.Suite.Packages {
		switch {
		case p.Selected:
			found = append(found, admission.Package(p, s.Manifest)...)
		case s.names(p) && slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Role == "" }):
			found = append(found, admission.Roles(p, s.Manifest)...) // No --role selects a package whose files have none.
		}
	}
	if s.wholeTree() {
		found = slices.Concat(found, admission.EmptyRoles(s.Suite, s.Manifest), s.Suite.Strays)
	}
	return found
}

// checkWaivers reports those that have expired, and those that can be seen by now to match nothing.
func (s *Survey) checkWaivers() []finding.Finding {
	expired := s.Policy.Expired()
	// Other tags make other tests reachable.
	if !s.wholeTree() || !slices.Equal(s.Flags.Tags, s.Profile.Tags) || s.ForUpkeep {
		return expired
	}
	// The waivers of these rules name requirements, or tests that no source declares.
	undeclared := finding.Rules{
		traceability.UnexpectedOutcome, admission.ListingMismatch, drift.TestRemoved,
		traceability.UnverifiedRequirement, requirement.UnknownRequirement, drift.SuspectLink, drift.RequirementRemoved,
	}
	reaching := s.waiversReaching(func(*inventory.Test) bool { return true })
	unused := s.Policy.Unused(s.Findings, rulebook.All, func(w *manifest.Waiver, rule finding.Rule) bool {
		namesOnlyTests := len(w.Tests) > 0 && len(w.Paths) == 0 && !slices.Contains(undeclared, rule)
		return rule.Decided == finding.Statically || namesOnlyTests && !reaching[w]
	})
	// Rules 1 refused more links and focus markers, so a waiver of either may have been needed then.
	narrowed := s.Policy.Unused(s.Findings, finding.Rules{admission.Symlink, discover.FocusedSpec},
		func(*manifest.Waiver, finding.Rule) bool { return true })
	for i, f := range unused {
		if slices.ContainsFunc(narrowed, func(n finding.Finding) bool { return n.Line == f.Line && n.Message == f.Message }) {
			unused[i] = f.NewIn(2)
		}
	}
	return append(expired, unused...)
}

// waiversReaching returns the waivers that can concern one of the wanted tests.
func (s *Survey) waiversReaching(wanted func(*inventory.Test) bool) map[*manifest.Waiver]bool {
	return s.Policy.Reaching(func(yield func(id, file string) bool) {
		for t := range s.Suite.Tests() {
			if wanted(t) && !yield(t.ID, t.File) {
				return
			}
		}
	})
}
