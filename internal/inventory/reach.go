package inventory

import (
	"cmp"
	"fmt"
	"go/build"
	"go/version"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/manifest"
)

// futureReleases is how far past the toolchain in use a test may wait for its Go.
const futureReleases = 2

// ToolTags returns the tags that go sets by itself under a profile, such as
// amd64.v1. It is called only for a constraint that could depend on them.
type ToolTags func(profile manifest.Profile, goos, goarch string) []string

// A World is one choice of everything that selects files.
type World struct {
	Profile, Platform string
	Race, Cgo         bool
	// Release is the N of Go 1.N.
	Release int
}

// Minor returns the N of a version like "go1.N.2" or "1.N", or 0.
func Minor(v string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(version.Lang("go"+strings.TrimPrefix(v, "go")), "go1."))
	return n
}

// Reach works out the worlds of each test file. The answer does not depend on
// the host. toolchain is the N of the Go 1.N in use.
func (s *Suite) Reach(profiles []manifest.Profile, toolchain int, toolTags ToolTags) {
	known := map[condition][]World{}
	for p, f := range s.Files() {
		if f.Hidden != "" {
			continue
		}
		c := p.conditionOf(f, toolchain)
		if _, ok := known[c]; !ok {
			known[c] = nil
			for _, profile := range profiles {
				known[c] = append(known[c], c.worlds(profile, toolTags)...)
			}
		}
		f.Worlds = known[c]
	}
}

// Reaches reports whether a profile would build one of the package's files, tool tags aside.
func (p *Package) Reaches(f *File, profile manifest.Profile, toolchain int) bool {
	return len(p.conditionOf(f, toolchain).worlds(profile, func(manifest.Profile, string, string) []string { return nil })) > 0
}

// A condition is all that decides where a file is built.
type condition struct {
	suffix, constraint string
	oldest, newest     int
}

func (p *Package) conditionOf(f *File, toolchain int) condition {
	oldest := Minor(cmp.Or(p.Module.Go, "1.16")) // go's reading of a missing go line
	return condition{PlatformSuffix(f.Path), f.Constraint, oldest, max(oldest, toolchain) + futureReleases}
}

var systems, architectures = manifest.Systems(), manifest.Architectures()

// PlatformSuffix returns the words that limit a test file to a platform, such as "linux_arm64", or "".
func PlatformSuffix(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")[1:]
	switch n := len(words); {
	case n >= 2 && slices.Contains(systems, words[n-2]) && slices.Contains(architectures, words[n-1]):
		return words[n-2] + "_" + words[n-1]
	case n >= 1 && (slices.Contains(systems, words[n-1]) || slices.Contains(architectures, words[n-1])):
		return words[n-1]
	}
	return ""
}

var toolTag = regexp.MustCompile(`\b(goexperiment|386|amd64|arm|arm64|mips\w*|ppc64\w*|riscv64|wasm)\.\w|boringcrypto`)

// UsesToolTags reports whether the file's constraint depends on GOEXPERIMENT,
// GOAMD64 or their kin.
func (f *File) UsesToolTags() bool { return toolTag.MatchString(f.Constraint) }

func (when condition) worlds(p manifest.Profile, toolTags ToolTags) []World {
	var releases []string
	for n := 1; n <= when.newest; n++ {
		releases = append(releases, fmt.Sprintf("go1.%d", n))
	}
	var worlds []World
	for _, platform := range p.TestedPlatforms() {
		c := build.Context{Compiler: "gc"}
		c.GOOS, c.GOARCH, _ = strings.Cut(platform, "/")
		if toolTag.MatchString(when.constraint) {
			c.ToolTags = toolTags(p, c.GOOS, c.GOARCH)
		}
		for _, w := range []World{{}, {Race: true}, {Cgo: true}, {Race: true, Cgo: true}} {
			w.Profile = p.Name
			w.Platform = platform
			c.CgoEnabled = w.Cgo
			c.BuildTags = p.BuildTags()
			if w.Race {
				c.BuildTags = append(c.BuildTags, "race")
			}
			matched := false
			for w.Release = when.oldest; w.Release <= when.newest; w.Release++ {
				c.ReleaseTags = releases[:w.Release]
				if w.Release == when.oldest || strings.Contains(when.constraint, "go1.") {
					matched = when.matches(c)
				}
				if matched {
					worlds = append(worlds, w)
				}
			}
		}
	}
	return worlds
}

// matches has go/build judge a file that holds only the constraint.
func (when condition) matches(c build.Context) bool {
	content := "package p\n"
	if when.constraint != "" {
		content = "//go:build " + when.constraint + "\n\n" + content
	}
	c.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
	matched, err := c.MatchFile(".", "x_"+when.suffix+"_test.go")
	return matched && err == nil
}

// BuiltWith reports whether some world builds both files.
func (f *File) BuiltWith(other *File) bool {
	return f.Built && other.Built || slices.ContainsFunc(f.Worlds, func(w World) bool { return slices.Contains(other.Worlds, w) })
}

// WhyUnreachable says what keeps every world from building the file. It names no profile, since there may be no manifest.
func (f *File) WhyUnreachable() string {
	switch {
	case f.Hidden != "":
		return f.Hidden
	case f.Constraint == "":
		return "its file is named for " + PlatformSuffix(f.Path) + ", which is none of the tested platforms"
	case PlatformSuffix(f.Path) != "":
		return "the tested tags and platforms never satisfy both its file's name and //go:build " + f.Constraint
	}
	return "the tested tags and platforms never satisfy //go:build " + f.Constraint
}

// whyNotIn says what sets the file's worlds apart from here, or "" if nothing does.
func (f *File) whyNotIn(here World) string {
	worlds := f.Worlds
	// narrow keeps the worlds that are like here in one more way, unless there is none.
	narrow := func(same func(World) bool) bool {
		if !slices.ContainsFunc(worlds, same) {
			return false
		}
		worlds = slices.DeleteFunc(slices.Clone(worlds), func(w World) bool { return !same(w) })
		return true
	}
	with := map[bool]string{true: "with", false: "without"}
	switch {
	case f.Need != nil:
		return "it needs " + f.Need.String()
	case len(worlds) == 0:
		return f.WhyUnreachable()
	case !narrow(func(w World) bool { return w.Profile == here.Profile }):
		return "it belongs to profile " + strings.Join(f.otherProfiles(here), ", ")
	case !narrow(func(w World) bool { return w.Platform == here.Platform }):
		return "it is built only on " + strings.Join(distinct(worlds, func(w World) string { return w.Platform }), ", ")
	case !narrow(func(w World) bool { return w.Race == here.Race }):
		return "it is built only " + with[!here.Race] + " --race"
	case !narrow(func(w World) bool { return w.Cgo == here.Cgo }):
		return "it is built only " + with[!here.Cgo] + " cgo"
	case !narrow(func(w World) bool { return w.Release == here.Release }):
		return fmt.Sprintf("it is not built by Go 1.%d (//go:build %s)", here.Release, f.Constraint)
	}
	return ""
}

// otherProfiles names the profiles that build the file, unless that of here does.
func (f *File) otherProfiles(here World) []string {
	profiles := distinct(f.Worlds, func(w World) string { return w.Profile })
	if slices.Contains(profiles, here.Profile) {
		return nil
	}
	slices.Sort(profiles)
	return profiles
}

func distinct(worlds []World, aspect func(World) string) []string {
	var values []string
	for _, w := range worlds {
		if !slices.Contains(values, aspect(w)) {
			values = append(values, aspect(w))
		}
	}
	return values
}
