package traceability

import (
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// lackingOf requires each of a profile's tests to be selected by a run that dropped none of its checks.
// Package patterns do drop some: those of the packages that hold no test, or are gone.
func lackingOf(profile string, groups []*join) []string {
	selected := map[[2]string]bool{}
	ran := false
	var counted []*join
	declared, _ := groups[0].manifest.Profile(profile)
	for _, group := range groups {
		flags := group.observed.Flags
		if flags.Profile != profile || len(declared.Platforms) > 0 && !slices.Contains(declared.Platforms, group.place().Platform) {
			continue
		}
		ran = true
		kept := declared.KeptBy(flags)
		if group.filtersSubtests || !kept || len(flags.Packages) > 0 && !group.inv.Complete {
			continue
		}
		counted = append(counted, group)
		for _, t := range group.inv.Tests {
			if key := [2]string{t.ID, t.File}; t.Owed() || t.LeftOut.Outcome == inventory.CompileOnly {
				selected[key] = true
			} else if t.LeftOut.Outcome == inventory.NotSelected && !selected[key] {
				selected[key] = false
			}
		}
	}
	var dropped []string
	for key, is := range selected {
		if !is {
			dropped = append(dropped, key[0])
		}
	}
	slices.Sort(dropped)
	switch {
	case !ran && len(declared.Platforms) > 0:
		return []string{fmt.Sprintf("a run of profile %s on one of its platforms (%s)", profile, finding.Some(declared.Platforms))}
	case !ran:
		return []string{"a run of profile " + profile}
	case len(counted) == 0:
		return []string{"a run of profile " + profile + " with its own tags, checks and subtests, and no package patterns"}
	case len(dropped) > 0:
		return []string{fmt.Sprintf("a run of profile %s that selects %s", profile, finding.Some(slices.Compact(dropped)))}
	}
	if split := splitMains(counted); len(split) > 0 {
		return []string{fmt.Sprintf("a run of profile %s that takes the package in %s whole and unfiltered, since its TestMain may judge the run",
			profile, finding.Some(split))}
	}
	return nil
}

// splitMains returns the folders whose TestMain may judge the run, and that none of the runs took whole.
func splitMains(runs []*join) []string {
	whole := map[string]bool{}
	for _, run := range runs {
		split := map[string]bool{}
		filtered := run.observed.Flags.Run != "" || run.observed.Flags.Skip != ""
		for _, t := range run.inv.Tests {
			main := run.inv.Mains[t.Dir()]
			leftOut := !t.Owed() && t.LeftOut.Outcome == inventory.NotSelected
			if main.MayJudge() && t.Kind != inventory.KindBenchmark && !t.Inert && (t.Owed() || leftOut) {
				split[t.Dir()] = split[t.Dir()] || leftOut || filtered && main == inventory.MainReadsFilter
			}
		}
		for dir, is := range split {
			whole[dir] = whole[dir] || !is
		}
	}
	return where(slices.Sorted(maps.Keys(whole)), func(dir string) bool { return !whole[dir] })
}
