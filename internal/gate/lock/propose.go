package lock

import (
	"go/build/constraint"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
)

// roleWords are the names of folders and file suffixes that say what sort of test lies there.
var roleWords = []string{"e2e", "acceptance", "integration", "functional", "smoke", "robustness", "interop"}

// proposeRoles proposes a role for each of the usual words that the tree uses, and one for the rest.
func proposeRoles(suite *inventory.Suite) []manifest.Role {
	paths := map[string]manifest.Globs{}
	for _, f := range suite.Files() {
		if len(f.Tests) > 0 {
			word, pattern := roleOf(f.Path)
			paths[word] = append(paths[word], pattern)
		}
	}
	m := new(manifest.Manifest)
	for _, word := range append(slices.Clone(roleWords), "unit") {
		if patterns := slices.Compact(slices.Sorted(slices.Values(paths[word]))); len(patterns) > 0 {
			m.Roles = append(m.Roles, manifest.Role{Name: word, Paths: patterns})
		}
	}
	// An earlier role can take all the tests of a later one.
	hasTests := map[string]bool{}
	for t := range suite.Tests() {
		hasTests[m.RoleOf(t.File).Name] = true
	}
	roles := slices.DeleteFunc(m.Roles, func(r manifest.Role) bool { return !hasTests[r.Name] })
	if len(roles) > 0 {
		roles[len(roles)-1].Paths = manifest.Globs{"**"}
	}
	return roles
}

func roleOf(file string) (word, pattern string) {
	elements := strings.Split(path.Dir(file), "/")
	for i, element := range elements {
		if slices.Contains(roleWords, element) {
			return element, manifest.Literal(path.Join(elements[:i+1]...)) + "/**"
		}
	}
	for _, word := range roleWords {
		if name := path.Base(file); name == word+"_test.go" || strings.HasSuffix(name, "_"+word+"_test.go") {
			return word, "**/*" + word + "_test.go"
		}
	}
	return "unit", "**"
}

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
			profiles = meet(profiles, *f.Need)
		default:
			profiles = extend(profiles, tagSets(f.Constraint), reaches)
		}
	}
	// Where every test of this platform has a tag, a default profile without any would find no test.
	if !defaultRuns && len(profiles) > 1 {
		i := max(1, slices.IndexFunc(profiles, func(p manifest.Profile) bool { return slices.Contains(p.Tags, "unit") }))
		platforms := slices.Compact(slices.Sorted(slices.Values(slices.Concat(profiles[0].Platforms, profiles[i].Platforms))))
		profiles[0].Tags, profiles[0].Env, profiles[0].Platforms = profiles[i].Tags, profiles[i].Env, platforms
		return slices.Delete(profiles, i, i+1)
	}
	if len(profiles[0].Platforms) == 0 {
		return profiles[1:]
	}
	return profiles
}

// meet adds what the repository itself says that a file needs.
func meet(profiles []manifest.Profile, need inventory.Need) []manifest.Profile {
	split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
	tags := split(need.Tags)
	i := slices.IndexFunc(profiles, func(p manifest.Profile) bool {
		return slices.Equal(p.Tags, tags) && p.Env[inventory.ExperimentSetting] == need.Experiments
	})
	if i < 0 {
		p := manifest.Profile{Name: strings.Join(slices.Concat(tags, split(need.Experiments)), "-"), Tags: tags}
		if need.Experiments != "" {
			p.Name = p.Name + "-experiment"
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

// extend adds the fewest tags that reach a file, and failing that a platform too.
func extend(profiles []manifest.Profile, sets [][]string, reaches func(manifest.Profile) bool) []manifest.Profile {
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

// tagSets returns the subsets of a constraint's own tags, the smallest first.
func tagSets(text string) [][]string {
	sets := [][]string{nil}
	expr, err := constraint.Parse("//go:build " + text)
	if err != nil {
		return sets
	}
	var tags []string
	expr.Eval(func(tag string) bool { // It visits every tag.
		if !reservedTag.MatchString(tag) && !looksLikePlatform(tag) && !slices.Contains(tags, tag) && len(tags) < 6 {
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
	return slices.Contains(manifest.Systems(), tag) || slices.Contains(manifest.Architectures(), tag) ||
		near != "" && strings.HasPrefix(tag, near[:3])
}

// mostTests is how many tests a waiver names before it names their files.
const mostTests = 40

// proposeWaivers proposes one waiver for each code among the findings.
func proposeWaivers(findings []finding.Finding, rules finding.Rules) []manifest.Waiver {
	var waivers []manifest.Waiver
	for _, rule := range rules {
		var tests, files, ids []string
		for _, f := range findings {
			if f.Code == rule.Code && len(f.Subjects) == 1 && (rule.Code == traceability.UnverifiedRequirement.Code ||
				rule.Code == requirement.UnknownRequirement.Code) {
				ids = append(ids, f.Subjects[0]) // A waiver of the file would excuse later requirements too.
			} else if f.Code == rule.Code {
				tests = append(tests, f.Test)
				files = append(files, manifest.Literal(f.File))
			}
		}
		w := manifest.Waiver{Rule: rule.Code, Reason: "was so when canonrun was adopted"}
		tests = slices.Compact(slices.Sorted(slices.Values(tests)))
		switch {
		case len(files)+len(ids) == 0:
			continue
		case len(ids) > 0:
			w.Tests = slices.Compact(slices.Sorted(slices.Values(ids)))
			w.Paths = slices.Compact(slices.Sorted(slices.Values(files)))
		case tests[0] != "" && len(tests) <= mostTests && rule.Code != admission.UnreachableTest.Code:
			w.Tests = tests
		default:
			w.Paths = slices.Compact(slices.Sorted(slices.Values(files)))
		}
		waivers = append(waivers, w)
	}
	return waivers
}
