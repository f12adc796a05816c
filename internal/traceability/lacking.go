package traceability

import (
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// lackingOf says what a merge lacks to cover a profile, or returns nil. Each of the profile's tests must have been
// selected by a run that dropped none of the profile's checks. A run with package patterns does not count,
// since it skips the checks of the packages that hold no test, or are gone.
func lackingOf(profile string, groups []*join) []string {
	ran := false
	var counted []*join
	declared, _ := groups[0].manifest.Profile(profile)
	for _, group := range groups {
		flags := group.observed.Flags
		onItsPlatform := len(declared.Platforms) == 0 || slices.Contains(declared.Platforms, group.place().Platform)
		if flags.Profile != profile || !onItsPlatform {
			continue
		}
		ran = true
		kept := declared.KeptBy(flags)

		somePackagesOnly := len(flags.Packages) > 0 && !group.inv.Complete
		if kept && !group.filtersSubtests && !somePackagesOnly {
			counted = append(counted, group)
		}
	}

	dropped := neverSelected(counted)
	switch {
	case !ran && len(declared.Platforms) > 0:
		return []string{fmt.Sprintf("a run of profile %s on one of its platforms (%s)", profile, finding.Some(declared.Platforms))}
	case !ran:
		return []string{"a run of profile " + profile}
	case len(counted) == 0:
		return []string{"a run of profile " + profile + " with its own tags, checks and subtests, and no package patterns"}
	case len(dropped) > 0:
		return []string{fmt.Sprintf("a run of profile %s that selects %s", profile, finding.Some(dropped))}
	}

	if split := splitMains(counted); len(split) > 0 {
		return []string{fmt.Sprintf("a run of profile %s that takes the package in %s whole and unfiltered, since its TestMain may judge the run",
			profile, finding.Some(split))}
	}
	return nil
}

// neverSelected returns the sorted ids of the tests that one of the runs did not select, and no other did.
func neverSelected(runs []*join) []string {
	selected := map[declaration]bool{}
	var passedOver []declaration
	for _, run := range runs {
		for _, t := range run.inv.Tests {
			switch key := (declaration{t.ID, t.File}); {
			case t.Owed() || t.LeftOut.Outcome == inventory.CompileOnly:
				selected[key] = true
			case t.LeftOut.Outcome == inventory.NotSelected:
				passedOver = append(passedOver, key)
			}
		}
	}

	var ids []string
	for _, key := range passedOver {
		if !selected[key] {
			ids = append(ids, key.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// splitMains returns the folders whose TestMain may judge the run, for example by its coverage, and that no single run took whole.
func splitMains(runs []*join) []string {
	whole := map[string]bool{}
	for _, run := range runs {
		for dir, inPart := range run.judgingMains() {
			whole[dir] = whole[dir] || !inPart
		}
	}
	return where(slices.Sorted(maps.Keys(whole)), func(dir string) bool { return !whole[dir] })
}

// judgingMains has the folders whose TestMain may judge the run. It says of each whether this run took it only in part.
func (j *join) judgingMains() (inPart map[string]bool) {
	inPart = map[string]bool{}
	filtered := j.observed.Flags.Run != "" || j.observed.Flags.Skip != ""
	for _, t := range j.inv.Tests {
		dir := t.Dir()
		main := j.inv.Mains[dir]
		if !main.MayJudge() || t.Kind == inventory.KindBenchmark || t.Inert {
			continue
		}

		notSelected := !t.Owed() && t.LeftOut.Outcome == inventory.NotSelected
		mainSeesFilter := filtered && main == inventory.MainReadsFilter
		if t.Owed() || notSelected {
			inPart[dir] = inPart[dir] || notSelected || mainSeesFilter
		}
	}
	return inPart
}
