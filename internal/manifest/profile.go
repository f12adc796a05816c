package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/gotool/flags"
)

// A Profile is one way to build and run the suite.
type Profile struct {
	Name  string   `json:"name"`
	Tags  []string `json:"tags,omitempty"`
	Race  bool     `json:"race,omitempty"`
	Short bool     `json:"short,omitempty"`
	// Platforms is empty for the default ones.
	Platforms   []string          `json:"platforms,omitempty"`
	Timeout     string            `json:"timeout,omitempty"`
	TestTimeout string            `json:"test_timeout,omitempty"`
	Env         map[string]string `json:"env,omitempty"`
	BuildFlags  []string          `json:"build_flags,omitempty"`
	Requires    *Requires         `json:"requires,omitempty"`
	Services    []string          `json:"services,omitempty"`
	Canary      *Canary           `json:"canary,omitempty"`
	Line        int               `json:"-"`
	Rules       Rules             `json:"rules,omitempty"`
}

// AllProfiles returns the default profile, which always exists, and then the others.
func (m *Manifest) AllProfiles() []Profile {
	all := []Profile{{Name: DefaultProfile}}
	for _, p := range m.Profiles {
		if p.Name == DefaultProfile {
			all[0] = p
		} else {
			all = append(all, p)
		}
	}
	return all
}

// Profile returns the profile of a name.
func (m *Manifest) Profile(name string) (Profile, bool) {
	for _, p := range m.AllProfiles() {
		if p.Name == name {
			return p, true
		}
	}
	return Profile{}, false
}

// ProfileNames returns the names of AllProfiles.
func (m *Manifest) ProfileNames() []string {
	var names []string
	for _, p := range m.AllProfiles() {
		names = append(names, p.Name)
	}
	return names
}

// TestedPlatforms returns the profile's platforms, or the default ones.
func (p Profile) TestedPlatforms() []string {
	if len(p.Platforms) > 0 {
		return slices.Clone(p.Platforms)
	}
	return []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
}

// BuildTags returns the profile's tags with those that its build flags imply.
func (p Profile) BuildTags() []string {
	tags := slices.Clone(p.Tags)
	for _, word := range p.BuildFlags {
		if f, _ := flags.Find(strings.TrimPrefix(word, "-")); f.SetsTag {
			tags = append(tags, f.Name)
		}
	}
	return tags
}

// Environ returns the profile's variables as NAME=value, sorted.
func (p Profile) Environ() []string {
	var entries []string
	for name, value := range p.Env {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}

// Settings returns the flags that the profile gives.
func (p Profile) Settings() (settings []flags.Setting) {
	add := func(name, value string, on bool) {
		if on {
			settings = append(settings, flags.Setting{Name: name, Value: value, Origin: FileName})
		}
	}
	add("tags", strings.Join(p.Tags, ","), len(p.Tags) > 0)
	add("race", "true", p.Race)
	add("short", "true", p.Short)
	add("timeout", p.Timeout, p.Timeout != "")
	add("test-timeout", p.TestTimeout, p.TestTimeout != "")
	for _, word := range p.BuildFlags {
		settings = append(settings, flags.ParseWord(word, FileName))
	}
	return settings
}

// KeptBy reports whether a run with these flags asks as much of each test as the profile does.
func (p Profile) KeptBy(f flags.Values) bool {
	own, _ := flags.Read(p.Settings()...) // An error here would have stopped any run under the profile.
	return !f.Weakens(own)
}

// CanSkipMoreThan reports whether the profile gives tests a cause to skip that the other does not.
func (p Profile) CanSkipMoreThan(other Profile) bool {
	addsShort := p.Short && !other.Short
	settingsDiffer := p.Race != other.Race || !maps.Equal(p.Env, other.Env)
	lacksServices := other.Live() && (!p.Live() || !slices.Equal(p.Services, other.Services))
	return addsShort || settingsDiffer || lacksServices
}

// Live reports whether the profile's tests depend on something outside the tree.
func (p Profile) Live() bool { return p.Requires != nil || len(p.Services) > 0 }

// Requires holds what a profile needs before anything is built or started.
type Requires struct {
	Env   []string `json:"env,omitempty"`
	Tools []string `json:"tools,omitempty"`
	// Match maps a variable to an expression that its value must match.
	Match map[string]string `json:"match,omitempty"`
	// Root names a variable that must be the absolute path of the root.
	Root string `json:"root,omitempty"`
}

// Systems returns every GOOS that go knows.
func Systems() []string {
	return strings.Fields("aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris " +
		"wasip1 windows zos")
}

// Architectures returns every GOARCH that go knows, the most used first.
func Architectures() []string {
	return strings.Fields("amd64 arm64 386 arm wasm riscv64 ppc64le s390x loong64 ppc64 mips mipsle mips64 mips64le " +
		"amd64p32 armbe arm64be mips64p32 mips64p32le ppc riscv s390 sparc sparc64")
}
