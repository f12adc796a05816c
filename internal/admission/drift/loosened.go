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
			if rank[is] < rank[was] && (where == "" || was != wasEverywhere || is != isEverywhere) {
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

func widerWaivers(old, now *manifest.Manifest) []string {
	var found []string
	for _, w := range now.Waivers {
		// known reports whether an old waiver of the code lasted as long and named the same.
		known := func(names func(manifest.Waiver) bool) bool {
			return slices.ContainsFunc(old.Waivers, func(o manifest.Waiver) bool {
				asLong := o.Expires == "" || w.Expires != "" && w.Expires <= o.Expires
				return o.Rule == w.Rule && asLong && (len(o.Tests)+len(o.Paths) == 0 || names(o))
			})
		}
		uncovered := slices.Concat(
			only(w.Tests, func(test string) bool { return !known(func(o manifest.Waiver) bool { return o.NamesTest(test) }) }),
			only(w.Paths, func(pattern string) bool {
				return !known(func(o manifest.Waiver) bool { return covered(pattern, o.Paths) })
			}))
		if len(w.Tests)+len(w.Paths) == 0 && !known(func(manifest.Waiver) bool { return false }) {
			uncovered = []string{"everything"}
		}
		for _, name := range uncovered {
			found = append(found, fmt.Sprintf("a new or longer waiver of %s covers %s: %s", w.Rule, name, w.Reason))
		}
	}
	return found
}
