package traceability

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// Merged says in run.json what a merged run is made of.
type Merged struct {
	// Profiles holds those that the merge claims, whether they ran or not.
	Profiles []string `json:"profiles"`
	Parts    []Part   `json:"parts"`
	// Lacking names each shard, profile or set of tests that the claim needs and no part has.
	Lacking []string `json:"lacking"`
	// RanNowhere holds the tests that each part left out, or never started.
	RanNowhere []string `json:"ran_nowhere"`
}

// A Part is one of the runs that were merged.
type Part struct {
	RunID string `json:"run_id"`
	Place
	Shard string `json:"shard,omitempty"`
	// Flags holds those of its flags and packages that not every part had.
	Flags []string `json:"flags,omitempty"`
	// Verdict is the run's own. A merge under rules 1 did not keep it.
	Verdict Verdict `json:"verdict,omitempty"`
	// Elapsed is how long the run took, in seconds.
	Elapsed float64 `json:"elapsed,omitempty"`
}

// ProfilesRun returns the profiles that some part ran, sorted.
func (m *Merged) ProfilesRun() (names []string) {
	for _, part := range m.Parts {
		names = append(names, part.Profile)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A Place is where tests ran.
type Place struct {
	Profile  string `json:"profile"`
	Platform string `json:"platform"`
}

// A Sighting is a test's outcome in one place.
type Sighting struct {
	Place
	Outcome inventory.Outcome `json:"outcome"`
	// RunID is that of the part that started the test, if one did.
	RunID string `json:"run_id,omitempty"`
}

// A Scenario was recorded outside canonrun, which vouches only for its form.
type Scenario struct {
	Name   string          `json:"scenario"`
	Result scenario.Result `json:"result"`
	Covers []string        `json:"ac_ids"`
	// File is its copy in the merged run.
	File string `json:"file"`
}

// merged joins each group by itself, and then the groups. The receiver holds the merge's own observations.
func (j *join) merged(run fs.FS, reader *events.Reader) (*Record, error) {
	merge := j.observed.Merge
	if len(merge.Groups) == 0 || slices.ContainsFunc(merge.Groups, func(g observation.Group) bool { return !g.Valid() }) {
		return nil, errors.New(observation.ObservationsFile + ": the merge has a group without valid parts")
	}

	summary := &Merged{Profiles: merge.Profiles}
	if len(summary.Profiles) == 0 {
		summary.Profiles = slices.Sorted(slices.Values(j.manifest.ProfileNames()))
	}

	var groups []*join
	var findings []finding.Finding
	var review *inventory.Review
	for _, g := range merge.Groups {
		group, err := j.joinGroup(run, g, reader)
		if err != nil {
			return nil, err
		}
		group.settle()
		groups = append(groups, group)
		findings = append(findings, withoutEasing(group.judged(nil))...)
		summary.describe(g, group, sharesPlace(g, merge.Groups))
		review = review.With(group.inv.Review)
		j.observed.Executions = append(j.observed.Executions, group.observed.Executions...)
	}

	summary.dropCommonFlags()
	for _, profile := range summary.Profiles {
		summary.Lacking = append(summary.Lacking, lackingOf(profile, groups)...)
	}

	j.rows = combine(groups)
	for _, row := range j.rows {
		if len(row.Attempts) == 0 && row.Outcome != inventory.CompileOnly && row.Outcome != inventory.Skipped {
			summary.RanNowhere = append(summary.RanNowhere, row.ID)
		}
	}

	scenarios, err := readScenarios(run, merge.Scenarios)
	if err != nil {
		return nil, err
	}
	requirements, traced := j.trace(scenarios, len(summary.Lacking) == 0)
	review = j.withCoverage(review)
	traced = append(traced, j.judgeCoverage(review, len(summary.Lacking) == 0, len(summary.Lacking) == 0)...)
	findings = finding.Sorted(slices.Concat(findings, strictest(groups, j.observed.StartedAt, traced)))

	verdict := Passed
	if finding.AnyStops(findings) {
		verdict = Failed
	} else if len(summary.Lacking) > 0 {
		verdict = Incomplete
	}

	record := j.assemble(verdict, len(summary.Lacking) == 0, findings, requirements)
	record.Run.Merged = summary
	record.Run.Review = review
	record.Traceability.Scenarios = scenarios
	return record, nil
}

// withoutEasing restores the errors that a partial run had turned into warnings.
func withoutEasing(findings []finding.Finding) []finding.Finding {
	for i, f := range findings {
		if f.Eased {
			findings[i].Severity = finding.Error
			findings[i].Eased = false
		}
	}
	return findings
}

// strictest applies the policy of each part's profile to findings about the whole merge, and keeps the strictest result.
func strictest(groups []*join, now time.Time, findings []finding.Finding) (judged []finding.Finding) {
	var policies []*manifest.Policy
	for _, group := range groups {
		policies = append(policies, manifest.NewPolicy(group.manifest, group.observed.Flags.Profile, now))
	}

	for _, f := range findings {
		var kept []finding.Finding
		for _, policy := range policies {
			if applied := policy.Apply([]finding.Finding{f}); len(kept) == 0 || finding.AnyStops(applied) {
				kept = applied
			}
		}
		judged = append(judged, kept...)
	}
	return judged
}

func (j *join) joinGroup(run fs.FS, g observation.Group, reader *events.Reader) (*join, error) {
	inv, err := GroupInventory(run, g, j.inv)
	if err != nil {
		return nil, err
	}
	group := newJoin(inv, g.Pooled())
	group.manifest = j.manifest
	group.missingShards = g.MissingShards()
	for _, part := range g.Parts {
		group.findings = append(group.findings, liveFindings(part.Context)...)
	}
	return group, group.read(reader)
}

func (j *join) place() Place { return Place{j.observed.Flags.Profile, j.observed.Toolchain.Platform} }

// sharesPlace reports whether another of the groups ran the same profile on the same platform.
func sharesPlace(g observation.Group, groups []observation.Group) bool {
	own := &g.Parts[0]
	return slices.ContainsFunc(groups, func(other observation.Group) bool {
		part := &other.Parts[0]
		return part.RunID != own.RunID && part.Flags.Profile == own.Flags.Profile && part.Toolchain.Platform == own.Toolchain.Platform
	})
}

// describe adds a group's runs to Parts, and its missing shards or unfinished run to Lacking.
// If another group ran in the same place, it says whose flags a missing shard needs.
func (m *Merged) describe(g observation.Group, group *join, placeIsShared bool) {
	place := group.place()
	named := fmt.Sprintf("profile %s on %s", place.Profile, place.Platform)
	for _, part := range g.Parts {
		described := Part{RunID: part.RunID, Place: place, Flags: part.Flags.Shaping(), Verdict: Verdict(g.Verdicts[part.RunID])}
		described.Elapsed = part.FinishedAt.Sub(part.StartedAt).Round(time.Millisecond).Seconds()
		if part.Shard != nil {
			described.Shard = part.Shard.String()
		}
		m.Parts = append(m.Parts, described)
	}

	for _, index := range group.missingShards {
		shard := fmt.Sprintf("shard %d/%d of %s", index, g.Parts[0].Shard.Count, named)
		if placeIsShared {
			shard += " with the flags of run " + g.Parts[0].RunID
		}
		m.Lacking = append(m.Lacking, shard)
	}
	if group.observed.Signal != "" || !group.inv.Admitted {
		m.Lacking = append(m.Lacking, "a run of "+named+" that came to its end")
	}
}

// dropCommonFlags leaves each part only the flags that tell it from some other.
func (m *Merged) dropCommonFlags() {
	common := where(m.Parts[0].Flags, func(word string) bool {
		return !slices.ContainsFunc(m.Parts, func(p Part) bool { return !slices.Contains(p.Flags, word) })
	})
	for i := range m.Parts {
		m.Parts[i].Flags = where(m.Parts[i].Flags, func(word string) bool { return !slices.Contains(common, word) })
	}
}
