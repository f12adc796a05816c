package traceability

import (
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// applyPolicy applies the manifest's severities and waivers to the findings of the run itself.
// After a complete run it also reports the waivers that nothing needed.
func (j *join) applyPolicy(findings []finding.Finding) []finding.Finding {
	policy := manifest.NewPolicy(j.manifest, j.observed.Flags.Profile, j.observed.StartedAt) // By the time of the run, not that of a replay.
	if !j.ranWhole() || j.otherProfilesRunDifferently() {
		return policy.Apply(findings)
	}

	// A test that did not get to its end here may still need the waiver.
	needed := policy.Reaching(func(yield func(id, file string) bool) {
		for _, row := range j.rows {
			if row.Outcome != inventory.Passed && row.Outcome != inventory.CompileOnly && !yield(row.ID, row.File) {
				return
			}
		}
	})
	unused := policy.Unused(slices.Concat(findings, j.possibleSkips()), Rules, func(w *manifest.Waiver, rule finding.Rule) bool {
		return rule.Decided == finding.ByRunning && !needed[w]
	})
	return policy.Apply(append(findings, unused...))
}

// possibleSkips has a finding for each test and subtest, since any of them may skip on another machine and need its waiver there.
func (j *join) possibleSkips() (skips []finding.Finding) {
	if !slices.ContainsFunc(j.manifest.Waivers, func(w manifest.Waiver) bool { return w.Rule == SkippedTest.Code }) {
		return nil
	}
	for _, row := range j.rows {
		skip := SkippedTest.New("").At(row.File, row.Line)
		skips = append(skips, skip.About(row.ID))
		for _, s := range row.Subtests {
			skips = append(skips, skip.About(row.ID+"/"+s.Name))
		}
		for _, s := range row.declared.Subtests {
			skips = append(skips, skip.About(row.ID+"/"+s.Name))
		}
	}
	return skips
}

// otherProfilesRunDifferently reports whether a test that passes here can skip
// in another profile, whose run would then need a waiver that this one does not.
func (j *join) otherProfilesRunDifferently() bool {
	this, _ := j.manifest.Profile(j.observed.Flags.Profile)
	return slices.ContainsFunc(j.manifest.AllProfiles(), func(other manifest.Profile) bool { return other.CanSkipMoreThan(this) })
}
