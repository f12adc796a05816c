// Package manifest reads and writes canonrun.toml and canonrun.lock. It works on bytes alone.
package manifest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/tree"
)

// The files' names, and the names that exist without being declared.
const (
	FileName       = tree.ManifestName
	LockName       = tree.LockName
	DefaultRole    = "default"
	DefaultProfile = "default"
)

// MaxSize bounds a manifest.
const MaxSize = 4 << 20

// A Manifest is the meaning of canonrun.toml, in normal form. The zero value
// is that of a project without one.
//
// Its JSON form is what the lock's digest covers. Every field must be left out
// when it is empty, so that a new key does not change the digest of old manifests.
type Manifest struct {
	Exclude Globs `json:"exclude,omitempty"`
	// SupportFiles is nil if any test file may hold no test.
	SupportFiles *Globs    `json:"support_files,omitempty"`
	Requirements Globs     `json:"requirements,omitempty"`
	Rules        Rules     `json:"rules,omitempty"`
	Roles        []Role    `json:"roles,omitempty"`
	Profiles     []Profile `json:"profiles,omitempty"`
	Services     []Service `json:"services,omitempty"`
	Waivers      []Waiver  `json:"waivers,omitempty"`

	// Citations holds regular expressions, each with one or two groups.
	Citations      []string        `json:"citations,omitempty"`
	Specifications []Specification `json:"specifications,omitempty"`
}

// Rules maps codes to the severity that they are to have.
type Rules map[finding.Code]finding.Severity

// A Role is a sort of test, told by where its file lies.
type Role struct {
	Name  string `json:"name"`
	Paths Globs  `json:"paths"`
	Class
	Pinned bool  `json:"pinned,omitempty"`
	Rules  Rules `json:"rules,omitempty"`
	Line   int   `json:"-"`
}

// A Profile is one way to build and run the suite.
type Profile struct {
	Name  string   `json:"name"`
	Tags  []string `json:"tags,omitempty"`
	Race  bool     `json:"race,omitempty"`
	Short bool     `json:"short,omitempty"`
	// Platforms is empty for the default ones.
	Platforms  []string          `json:"platforms,omitempty"`
	Timeout    string            `json:"timeout,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	BuildFlags []string          `json:"build_flags,omitempty"`
	Requires   *Requires         `json:"requires,omitempty"`
	Services   []string          `json:"services,omitempty"`
	Canary     *Canary           `json:"canary,omitempty"`
	Line       int               `json:"-"`
	Rules      Rules             `json:"rules,omitempty"`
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
	for _, sanitizer := range []string{"asan", "msan"} {
		if slices.Contains(p.BuildFlags, "-"+sanitizer) {
			tags = append(tags, sanitizer)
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

// A Waiver excuses findings of one code. With neither Tests nor Paths it excuses them all.
type Waiver struct {
	Rule   finding.Code `json:"rule"`
	Tests  []string     `json:"tests,omitempty"`
	Paths  Globs        `json:"paths,omitempty"`
	Reason string       `json:"reason"`
	Owner  string       `json:"owner,omitempty"`
	// Expires is the last day, in UTC, as 2006-01-02.
	Expires string `json:"expires,omitempty"`
	Line    int    `json:"-"`
}

// NamesTest reports whether the waiver names a test or subtest, or a test above it.
func (w *Waiver) NamesTest(id string) bool {
	return id != "" && slices.ContainsFunc(w.Tests, func(pattern string) bool { return matchTest(pattern, id) })
}

// Reaches reports whether the waiver can concern the test or one of its subtests.
func (w *Waiver) Reaches(id, file string) bool {
	namesSubtest := func(pattern string) bool {
		for i := range len(pattern) {
			if pattern[i] == '/' && matchTest(pattern[:i], id) && !matchTest(pattern[:i], id[:strings.LastIndexByte(id, '.')]) {
				return true
			}
		}
		return false
	}
	return len(w.Tests)+len(w.Paths) == 0 || w.Paths.Match(file) || w.NamesTest(id) || slices.ContainsFunc(w.Tests, namesSubtest)
}

var namesTest = regexp.MustCompile(`\.(Test|Fuzz|Example|Benchmark)`)

// matchTest lets * stand for any text, and a pattern for all that lies under what it matches.
func matchTest(pattern, id string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	id, ok := strings.CutPrefix(id, head)
	if !ok || !wild {
		// After an import path a slash leads to another package, not to a subtest.
		return ok && (id == "" || id[0] == '/' && namesTest.MatchString(head))
	}
	parts := strings.Split(rest, "*")
	for _, part := range parts[:len(parts)-1] {
		_, id, ok = strings.Cut(id, part)
		if !ok {
			return false
		}
	}
	last := parts[len(parts)-1]
	return strings.HasSuffix(id, last) || strings.Contains(id, last+"/")
}

// OutOfScope reports whether exclude takes a file, or a folder with all below
// it, out of the scan. The manifest, the lock and go's module files always stay in.
func (m *Manifest) OutOfScope(name string, isDir bool) bool {
	if isDir {
		return m.Exclude.Covers(name)
	}
	return m.Exclude.Match(name) && !slices.Contains([]string{FileName, LockName, "go.mod", "go.sum", "go.work"}, path.Base(name))
}

// RoleOf returns the first role that matches a file, or nil if none does.
func (m *Manifest) RoleOf(file string) *Role {
	if len(m.Roles) == 0 {
		return &Role{Name: DefaultRole}
	}
	if i := slices.IndexFunc(m.Roles, func(r Role) bool { return r.Paths.Match(file) }); i >= 0 {
		return &m.Roles[i]
	}
	return nil
}

// RoleNames returns the roles' names, in their order.
func (m *Manifest) RoleNames() []string {
	if len(m.Roles) == 0 {
		return []string{DefaultRole}
	}
	var names []string
	for _, role := range m.Roles {
		names = append(names, role.Name)
	}
	return names
}

// Pins reports whether the lock holds the fingerprints of a role's tests.
func (m *Manifest) Pins(role string) bool { return m.role(role).Pinned }

// role returns the zero Role for a name that is not declared.
func (m *Manifest) role(name string) Role {
	if i := slices.IndexFunc(m.Roles, func(r Role) bool { return r.Name == name }); i >= 0 {
		return m.Roles[i]
	}
	return Role{}
}

// AllProfiles starts with the default profile, which always exists.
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

// ProfileNames starts with the default profile's.
func (m *Manifest) ProfileNames() []string {
	var names []string
	for _, p := range m.AllProfiles() {
		names = append(names, p.Name)
	}
	return names
}

// Digest changes with the manifest's meaning, and not with its comments, its
// layout, or the order of anything but roles, specifications, commands and the services that a profile starts.
func (m *Manifest) Digest() string {
	normal := *m
	normal.Profiles = sortedByJSON(m.Profiles)
	normal.Waivers = sortedByJSON(m.Waivers)
	normal.Services = sortedByJSON(m.Services)
	sum := sha256.Sum256([]byte(asJSON(normal)))
	return fmt.Sprintf("%x", sum[:16])
}

func asJSON[T Manifest | Profile | Service | Waiver](value T) string {
	data, _ := json.Marshal(value) // These types hold nothing that cannot be encoded.
	return string(data)
}

func sortedByJSON[T Profile | Service | Waiver](values []T) []T {
	return slices.SortedFunc(slices.Values(values), func(a, b T) int { return strings.Compare(asJSON(a), asJSON(b)) })
}

// Severity is the first that is set of the profile's, the role's, the project's and the rule's own. Either name may be empty.
func (m *Manifest) Severity(rule finding.Rule, role, profile string) finding.Severity {
	p, _ := m.Profile(profile)
	return cmp.Or(p.Rules[rule.Code], m.role(role).Rules[rule.Code], m.Rules[rule.Code], rule.Severity)
}

// Mentions reports whether any rule or waiver names the code.
func (m *Manifest) Mentions(code finding.Code) bool {
	return m.Rules[code] != "" || slices.ContainsFunc(m.Waivers, func(w Waiver) bool { return w.Rule == code }) ||
		slices.ContainsFunc(m.Roles, func(r Role) bool { return r.Rules[code] != "" }) ||
		slices.ContainsFunc(m.Profiles, func(p Profile) bool { return p.Rules[code] != "" })
}
