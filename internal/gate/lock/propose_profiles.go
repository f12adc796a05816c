package lock

import (
	"go/build/constraint"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// proposeProfiles proposes those that reach the tests which the default one does not.
// toolchain is the N of the Go 1.N in use.
func proposeProfiles(suite *inventory.Suite, toolchain int) []manifest.Profile {
	profiles := []manifest.Profile{{Name: manifest.DefaultProfile}}
	defaultRuns := false
	for p, f := range suite.Files() {
		defaultRuns = defaultRuns || slices.ContainsFunc(f.Tests, (*inventory.Test).Owed)
		if len(f.Tests) == 0 || f.Hidden != "" || len(f.Worlds) > 0 {
			continue
		}
		reaches := func(profile manifest.Profile) bool { return p.Reaches(f, profile, toolchain) }
		switch {
		case slices.ContainsFunc(profiles, reaches):
		case f.Need != nil:
			profiles = withNeed(profiles, *f.Need)
		default:
			profiles = withFewestTags(profiles, tagSets(f.Constraint), reaches)
		}
	}
	// Where every test of this platform has a tag, a default profile without any would find no test.
	if !defaultRuns && len(profiles) > 1 {
		i := max(1, slices.IndexFunc(profiles, func(p manifest.Profile) bool { return slices.Contains(p.Tags, "unit") }))
		platforms := sortedSet(slices.Concat(profiles[0].Platforms, profiles[i].Platforms))
		profiles[0].Tags = profiles[i].Tags
		profiles[0].Env = profiles[i].Env
		profiles[0].Platforms = platforms
		return slices.Delete(profiles, i, i+1)
	}
	if len(profiles[0].Platforms) == 0 {
		return profiles[1:]
	}
	return profiles
}

// withNeed adds the tags, experiments and platform with which the repository's own scripts build a file.
func withNeed(profiles []manifest.Profile, need inventory.Need) []manifest.Profile {
	split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
	tags := split(need.Tags)
	i := slices.IndexFunc(profiles, func(p manifest.Profile) bool {
		return slices.Equal(p.Tags, tags) && p.Env[inventory.ExperimentSetting] == need.Experiments
	})
	if i < 0 {
		p := manifest.Profile{Name: strings.Join(slices.Concat(tags, split(need.Experiments)), "-"), Tags: tags}
		if need.Experiments != "" {
			p.Name += "-experiment"
			p.Env = map[string]string{inventory.ExperimentSetting: need.Experiments}
		} else if p.Name == manifest.DefaultProfile {
			p.Name += "-tag"
		}
		i = len(profiles)
		profiles = append(profiles, p)
	}
	if platforms := profiles[i].TestedPlatforms(); need.Platform != "" && !slices.Contains(platforms, need.Platform) {
		profiles[i].Platforms = slices.Concat(platforms, []string{need.Platform})
	}
	return profiles
}

// withFewestTags adds the fewest tags that reach a file, and failing that a platform too.
func withFewestTags(profiles []manifest.Profile, sets [][]string, reaches func(manifest.Profile) bool) []manifest.Profile {
	for _, platform := range append([]string{""}, inventory.Ports()...) {
		for _, tags := range sets {
			candidate := manifest.Profile{Name: strings.Join(tags, "-"), Tags: tags}
			i := slices.IndexFunc(profiles, func(p manifest.Profile) bool { return slices.Equal(p.Tags, tags) && p.Env == nil })
			if i >= 0 {
				candidate = profiles[i]
			} else if candidate.Name == manifest.DefaultProfile {
				candidate.Name += "-tag"
			}
			if platform != "" {
				candidate.Platforms = append(candidate.TestedPlatforms(), platform)
			}
			switch {
			case !reaches(candidate):
			case i >= 0:
				profiles[i] = candidate
				return profiles
			default:
				return append(profiles, candidate)
			}
		}
	}
	return profiles
}

// reservedTag matches the tags that go sets itself, and ignore.
var reservedTag = regexp.MustCompile(`^(ignore|unix|cgo|race|msan|asan|gc|gccgo|boringcrypto)$|\.`)

// mostTags is how many tags of a constraint are tried, since each one doubles the number of subsets.
const mostTags = 6

// tagSets returns the subsets of a constraint's own tags, the smallest first.
func tagSets(text string) [][]string {
	sets := [][]string{nil}
	expr, err := constraint.Parse("//go:build " + text)
	if err != nil {
		return sets
	}
	var tags []string
	expr.Eval(func(tag string) bool { // It visits every tag.
		custom := !reservedTag.MatchString(tag) && !looksLikePlatform(tag)
		if custom && !slices.Contains(tags, tag) && len(tags) < mostTags {
			tags = append(tags, tag)
		}
		return false
	})
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		for _, set := range sets {
			sets = append(sets, append(slices.Clip(set), tag))
		}
	}
	slices.SortStableFunc(sets, func(a, b []string) int { return len(a) - len(b) })
	return sets
}

// looksLikePlatform also catches a misspelling such as linxu, which a profile would make look intended.
func looksLikePlatform(tag string) bool {
	near := finding.Nearest(tag, []string{"linux", "darwin", "windows", "freebsd"})
	misspelled := near != "" && strings.HasPrefix(tag, near[:3])
	return misspelled || slices.Contains(manifest.Systems(), tag) || slices.Contains(manifest.Architectures(), tag)
}
