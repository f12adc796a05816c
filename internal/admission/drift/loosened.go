package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

// loosened lists what the manifest lets through that the old one, which may be nil, did not.
func loosened(old, now *manifest.Manifest, rules finding.Rules) []string {
	old = cmp.Or(old, new(manifest.Manifest))
	var found []string
	note := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }

	for _, pattern := range notCovered(now.Exclude, old.Exclude) {
		note("exclude now covers %s", pattern)
	}
	for _, pattern := range notCovered(old.RequirementPaths(), now.RequirementPaths()) {
		note("requirements no longer names %s", pattern)
	}
	if old.SupportFiles != nil && now.SupportFiles == nil {
		note("support_files is gone, so any test file may hold no test")
	} else if old.SupportFiles != nil {
		for _, pattern := range notCovered(*now.SupportFiles, *old.SupportFiles) {
			note("support_files now covers %s", pattern)
		}
	}

	for _, pattern := range notCovered(now.Reuse.IgnorePaths, old.Reuse.IgnorePaths) {
		note("reuse.ignore_paths now covers %s", pattern)
	}
	for _, name := range only(now.Reuse.IgnoreEnv, func(name string) bool { return !slices.Contains(old.Reuse.IgnoreEnv, name) }) {
		note("reuse.ignore_env now names %s", name)
	}

	if now.Coverage.Total < old.Coverage.Total {
		note("coverage.total went from %v to %v", old.Coverage.Total, now.Coverage.Total)
	}
	if now.Coverage.Changed < old.Coverage.Changed {
		note("coverage.changed went from %v to %v", old.Coverage.Changed, now.Coverage.Changed)
	}

	for _, role := range old.Roles {
		if role.Pinned && !now.Pins(role.Name) {
			note("role %s is no longer pinned", role.Name)
		}
	}
	for _, p := range old.AllProfiles() {
		if current, kept := now.Profile(p.Name); kept {
			found = append(found, profileLosses(p, current)...)
		} else {
			note("profile %s is gone", p.Name)
		}
	}

	found = slices.Concat(found, loweredRules(old, now, rules), widerWaivers(old, now))
	slices.Sort(found)
	return slices.Compact(found)
}

// profileLosses lists what a profile no longer builds, gives its tests or checks.
func profileLosses(old, now manifest.Profile) (found []string) {
	if old.Race && !now.Race {
		found = append(found, "profile "+old.Name+" no longer turns race on")
	}
	if !old.Short && now.Short {
		found = append(found, "profile "+old.Name+" now turns short on")
	}

	lost := func(words string, before, after []string) {
		for _, item := range only(before, func(item string) bool { return !slices.Contains(after, item) }) {
			found = append(found, fmt.Sprintf("profile %s no longer %s %s", old.Name, words, item))
		}
	}
	lost("has the tag", old.Tags, now.Tags)
	lost("has the platform", old.TestedPlatforms(), now.TestedPlatforms())
	lost("has the build flag", old.BuildFlags, now.BuildFlags)
	lost("sets", slices.Collect(maps.Keys(old.Env)), slices.Collect(maps.Keys(now.Env)))
	lost("boots", old.Services, now.Services)
	lost("requires", cmp.Or(old.Requires, new(manifest.Requires)).Env, cmp.Or(now.Requires, new(manifest.Requires)).Env)

	before := cmp.Or(old.Canary, new(manifest.Canary))
	after := cmp.Or(now.Canary, new(manifest.Canary))
	lost("searches for", before.Env, after.Env)
	lost("searches", before.Scan, after.Scan)
	lost("keeps", before.Confinements(), after.Confinements())
	return found
}

func covered(pattern string, by manifest.Globs) bool {
	return slices.Contains(by, pattern) || by.Covers(pattern)
}

func notCovered(patterns, by manifest.Globs) []string {
	return only(patterns, func(pattern string) bool { return !covered(pattern, by) })
}

func loweredRules(old, now *manifest.Manifest, rules finding.Rules) []string {
	var found []string
	rank := map[finding.Severity]int{finding.Warn: 1, finding.Error: 2}
	for _, rule := range rules {
		wasEverywhere := old.Severity(rule, "", "")
		isEverywhere := now.Severity(rule, "", "")
		compare := func(where, role, profile string) {
			was := old.Severity(rule, role, profile)
			is := now.Severity(rule, role, profile)
			// A role or profile that only follows the general severity is not listed again.
			repeatsGeneral := where != "" && was == wasEverywhere && is == isEverywhere
			if rank[is] < rank[was] && !repeatsGeneral {
				found = append(found, fmt.Sprintf("%s went from %s to %s%s", rule.Code, was, is, where))
			}
		}

		compare("", "", "")
		for _, role := range now.RoleNames() {
			compare(" for role "+role, role, "")
		}
		for _, profile := range now.ProfileNames() {
			compare(" for profile "+profile, "", profile)
		}
	}
	return found
}

// widerWaivers lists what the waivers now excuse that the old ones did not, or not for as long.
func widerWaivers(old, now *manifest.Manifest) []string {
	var found []string
	for _, w := range now.Waivers {
		earlier := only(old.Waivers, func(o manifest.Waiver) bool { return o.Rule == w.Rule && lastsAsLong(o, w) })
		for _, name := range newlyWaived(w, earlier) {
			found = append(found, fmt.Sprintf("a new or longer waiver of %s covers %s: %s", w.Rule, name, w.Reason))
		}
	}
	return found
}

func lastsAsLong(old, now manifest.Waiver) bool {
	if old.Expires == "" {
		return true
	}
	return now.Expires != "" && now.Expires <= old.Expires
}

func waivesEverything(w manifest.Waiver) bool { return len(w.Tests)+len(w.Paths) == 0 }

// newlyWaived returns the tests and paths of w that none of the earlier waivers names.
func newlyWaived(w manifest.Waiver, earlier []manifest.Waiver) (names []string) {
	if slices.ContainsFunc(earlier, waivesEverything) {
		return nil
	}
	if waivesEverything(w) {
		return []string{"everything"}
	}

	for _, test := range w.Tests {
		if !slices.ContainsFunc(earlier, func(o manifest.Waiver) bool { return o.NamesTest(test) }) {
			names = append(names, test)
		}
	}
	for _, pattern := range w.Paths {
		if !slices.ContainsFunc(earlier, func(o manifest.Waiver) bool { return covered(pattern, o.Paths) }) {
			names = append(names, pattern)
		}
	}
	return names
}
