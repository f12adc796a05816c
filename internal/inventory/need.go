package inventory

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/manifest"
)

// A Need is what it takes to build a test that a repository with no manifest leaves out on purpose.
type Need struct {
	// Tags and Experiments are separated by commas.
	Tags        string `json:"tags,omitempty"`
	Experiments string `json:"experiments,omitempty"`
	// Platform is empty if that of the run will do.
	Platform string `json:"platform,omitempty"`
	// Source holds the places that hand these to go, such as "Makefile:31".
	Source string `json:"source,omitempty"`
}

// String is like "-tags integration (Makefile:31)".
func (n Need) String() string {
	var parts []string
	for _, part := range [][2]string{{"-tags ", n.Tags}, {"GOEXPERIMENT=", n.Experiments}, {"", n.Platform}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	if n.Source == "" {
		return strings.Join(parts, " and ")
	}
	return strings.Join(parts, " and ") + " (" + n.Source + ")"
}

// A NeedCount says how many tests have one need.
type NeedCount struct {
	Need
	Tests int `json:"tests"`
}

// CountNeeds puts those first that this platform can meet, and then the most common.
func CountNeeds(tests []*Test) (counts []NeedCount) {
	byNeed := map[Need]int{}
	for _, t := range tests {
		if !t.Owed() && t.LeftOut.Need != nil {
			byNeed[*t.LeftOut.Need]++
		}
	}
	for need, n := range byNeed {
		counts = append(counts, NeedCount{need, n})
	}
	slices.SortFunc(counts, func(a, b NeedCount) int {
		return cmp.Or(min(len(a.Platform), 1)-min(len(b.Platform), 1), b.Tests-a.Tests, cmp.Compare(a.String(), b.String()))
	})
	return counts
}

// Needs counts the tests that are left out on purpose.
func (inv *Inventory) Needs() []NeedCount {
	tests := make([]*Test, len(inv.Tests))
	for i := range inv.Tests {
		tests[i] = &inv.Tests[i]
	}
	return CountNeeds(tests)
}

// Ports returns the platforms of go's beside the default ones, the most used first.
func Ports() []string {
	return strings.Fields(`linux/386 linux/arm freebsd/amd64 openbsd/amd64 netbsd/amd64 js/wasm wasip1/wasm android/arm64 ios/arm64
		windows/386 linux/riscv64 linux/ppc64le linux/s390x linux/loong64 linux/ppc64 linux/mips linux/mipsle linux/mips64 linux/mips64le
		dragonfly/amd64 solaris/amd64 illumos/amd64 aix/ppc64 plan9/amd64 zos/s390x android/386 android/amd64 android/arm ios/amd64
		freebsd/386 freebsd/arm freebsd/arm64 freebsd/riscv64 netbsd/386 netbsd/arm netbsd/arm64 openbsd/386 openbsd/arm openbsd/arm64
		openbsd/ppc64 openbsd/riscv64 plan9/386 plan9/arm`)
}

// A BuildSetting is one value of -tags, GOEXPERIMENT, GOOS or GOARCH.
type BuildSetting struct{ Name, Value string }

// The names of build settings.
const (
	TagsSetting       = "-tags"
	ExperimentSetting = "GOEXPERIMENT"
	SystemSetting     = "GOOS"
	ArchSetting       = "GOARCH"
)

// SettingSources maps each setting to a place in the repository that hands it to go, such as "Makefile:31".
type SettingSources map[BuildSetting]string

// Intent is what a repository itself says about where its tests are built. It is asked only about a file that no world builds.
type Intent struct {
	// Sources returns the settings that its scripts and docs hand to go.
	Sources func() SettingSources
	// Constraint returns the build constraint of a file that is no test file.
	Constraint func(file string) string
	ToolTags   ToolTags
	// Platform is that of the run, and Toolchain the N of the Go 1.N in use.
	Platform  string
	Toolchain int
}

// FindNeeds gives a Need to each file that no world builds, if the repository shows that it is built elsewhere. It follows Reach.
func (s *Suite) FindNeeds(intent Intent) {
	known := map[condition]*Need{}
	for p, f := range s.Files() {
		if len(f.Worlds) > 0 || f.Hidden != "" || len(f.Tests) == 0 {
			continue
		}
		when := p.conditionOf(f, intent.Toolchain)
		if _, ok := known[when]; !ok {
			known[when] = intent.need(when)
		}
		if known[when] != nil && intent.meansSuffix(p, when) {
			f.Need = known[when]
		}
	}
}

var constraintWord = regexp.MustCompile(`[\pL\pN_.]+`)

func (when condition) words() []string {
	words := slices.Concat(constraintWord.FindAllString(when.constraint, -1), strings.Split(when.suffix, "_"))
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// meansSuffix tells poll_freebsd_test.go from minify_js_test.go, whose name only happens to end in a platform.
func (in Intent) meansSuffix(p *Package, when condition) bool {
	rare := slices.DeleteFunc(strings.Split(when.suffix, "_"), func(w string) bool { return w == "" || isUsual(w) })
	if slices.Contains(rare, "wasm") {
		rare = append(rare, "js", "wasip1")
	} else if slices.Contains(rare, "js") || slices.Contains(rare, "wasip1") {
		rare = append(rare, "wasm")
	}
	namesIt := func(c condition) bool {
		return slices.ContainsFunc(c.words(), func(w string) bool { return slices.Contains(rare, w) })
	}
	if len(rare) == 0 || namesIt(condition{constraint: when.constraint}) {
		return true
	}
	if in.platformSource(strings.Split(when.suffix, "_")) != "" {
		return true
	}
	// The package's own code has a file for that platform.
	return slices.ContainsFunc(p.GoFiles, func(file string) bool {
		return !IsTestFile(file) && namesIt(condition{suffix: PlatformSuffix(file), constraint: in.Constraint(file)})
	})
}

// platformSource returns a place that hands go one of the words as its system or architecture, unless that is a usual one.
func (in Intent) platformSource(words []string) string {
	for _, name := range []string{SystemSetting, ArchSetting} {
		for _, word := range words {
			if source := in.Sources()[BuildSetting{Name: name, Value: word}]; source != "" && !isUsual(word) {
				return source
			}
		}
	}
	return ""
}

// isUsual reports whether a system or architecture is among the default platforms.
func isUsual(word string) bool {
	return slices.Contains(strings.Split(strings.Join(manifest.Profile{}.TestedPlatforms(), "/"), "/"), word)
}

// need finds the fewest handed settings that meet a condition, on the run's platform if it can. It is nil if none do.
func (in Intent) need(when condition) *Need {
	sets := in.settingSets(when)
	for _, platform := range slices.Concat([]string{in.Platform}, manifest.Profile{}.TestedPlatforms(), Ports()) {
		for _, set := range sets {
			tags := valuesOf(set, TagsSetting)
			experiments := valuesOf(set, ExperimentSetting)
			if len(when.worlds(manifest.Profile{Tags: tags, Platforms: []string{platform}}, in.toolTagsWith(when, experiments))) == 0 {
				continue
			}
			need := &Need{Tags: strings.Join(tags, ","), Experiments: strings.Join(experiments, ",")}
			sources := map[string]bool{}
			for _, setting := range set {
				sources[in.Sources()[setting]] = true
			}
			if platform != in.Platform || len(set) == 0 {
				named := slices.DeleteFunc(strings.Split(platform, "/"), func(w string) bool { return !slices.Contains(when.words(), w) })
				need.Platform = platform
				sources[in.platformSource(named)] = true
			}
			delete(sources, "")
			need.Source = strings.Join(slices.Sorted(maps.Keys(sources)), ", ")
			return need
		}
	}
	return nil
}

// mostSettings bounds the subsets that are tried for one constraint.
const mostSettings = 6

// settingSets returns the subsets of the handed settings that a condition mentions, the smallest first.
func (in Intent) settingSets(when condition) [][]BuildSetting {
	sets := [][]BuildSetting{nil}
	for _, word := range when.words() {
		candidates := []BuildSetting{{Name: TagsSetting, Value: word}}
		if name, ok := strings.CutPrefix(word, "goexperiment."); ok || word == "boringcrypto" {
			candidates = []BuildSetting{{Name: ExperimentSetting, Value: name}, {Name: ExperimentSetting, Value: "no" + name}}
		} else if word == "ignore" || slices.Contains(systems, word) || slices.Contains(architectures, word) {
			continue
		}
		for _, setting := range candidates {
			if in.Sources()[setting] != "" && len(sets) < 1<<mostSettings {
				for _, set := range sets {
					sets = append(sets, append(slices.Clip(set), setting))
				}
			}
		}
	}
	slices.SortStableFunc(sets, func(a, b []BuildSetting) int { return len(a) - len(b) })
	return sets
}

func valuesOf(set []BuildSetting, name string) (values []string) {
	for _, setting := range set {
		if setting.Name == name {
			values = append(values, setting.Value)
		}
	}
	return values
}

// toolTagsWith applies experiments by their names, since the go in use may not know those of another release.
func (in Intent) toolTagsWith(when condition, experiments []string) ToolTags {
	return func(_ manifest.Profile, goos, goarch string) []string {
		levels := strings.Contains(when.constraint, goarch+".")
		if !levels { // Only the experiments matter, and Reach has asked go about this platform.
			goos = "linux"
			goarch = "amd64"
		}
		tags := slices.DeleteFunc(slices.Clone(in.ToolTags(manifest.Profile{}, goos, goarch)), func(tag string) bool {
			name, isExperiment := strings.CutPrefix(tag, "goexperiment.")
			return !isExperiment && !levels || slices.Contains(experiments, "no"+name)
		})
		for _, name := range experiments {
			tags = append(tags, "goexperiment."+name)
		}
		return tags
	}
}
