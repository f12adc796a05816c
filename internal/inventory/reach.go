package inventory

import (
	"fmt"
	"go/build"
	"go/version"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// DefaultPlatforms returns the platforms of a profile that names none.
func DefaultPlatforms() []string {
	return []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
}

// futureReleases is how far past the toolchain in use a test may wait for its Go.
const futureReleases = 2

// A Profile is what reachability needs to know of one.
type Profile struct {
	Name      string
	Tags      []string
	Platforms []string
	// ToolTags returns the tags that go sets by itself, such as amd64.v1. It is
	// called only for a constraint that could depend on them.
	ToolTags func(goos, goarch string) []string
}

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
func (s *Suite) Reach(profiles []Profile, toolchain int) {
	type key struct {
		name, constraint string
		oldest           int
	}
	known := map[key][]World{}
	for p, f := range s.Files() {
		if f.Hidden != "" {
			continue
		}
		k := key{name: platformName(f.Path), constraint: f.Constraint, oldest: 16} // go's reading of a missing go line
		if p.Module.Go != "" {
			k.oldest = Minor(p.Module.Go)
		}
		if _, ok := known[k]; !ok {
			known[k] = nil
			for _, profile := range profiles {
				known[k] = append(known[k], profile.worlds(k.name, k.constraint, k.oldest, max(k.oldest, toolchain)+futureReleases)...)
			}
		}
		f.Worlds = known[k]
	}
}

const plainName = "x_test.go"

// platformName returns a short file name that selects the same platforms.
func platformName(file string) string {
	if name := path.Base(file); !matches(build.Context{GOOS: "none", GOARCH: "none"}, name, "") {
		stem, _, _ := strings.Cut(name, ".")
		words := strings.Split(stem, "_")
		return "x_" + strings.Join(words[max(1, len(words)-3):], "_") + ".go"
	}
	return plainName
}

// NamedForPlatform reports whether the file's name alone limits where it is built.
func (f *File) NamedForPlatform() bool { return platformName(f.Path) != plainName }

var toolTag = regexp.MustCompile(`\b(goexperiment|386|amd64|arm|arm64|mips\w*|ppc64\w*|riscv64|wasm)\.\w|boringcrypto`)

// UsesToolTags reports whether the file's constraint depends on GOEXPERIMENT,
// GOAMD64 or their kin.
func (f *File) UsesToolTags() bool { return toolTag.MatchString(f.Constraint) }

func (p Profile) worlds(name, constraint string, oldest, newest int) []World {
	var releases []string
	for n := 1; n <= newest; n++ {
		releases = append(releases, fmt.Sprintf("go1.%d", n))
	}
	var worlds []World
	for _, platform := range p.Platforms {
		c := build.Context{Compiler: "gc"}
		c.GOOS, c.GOARCH, _ = strings.Cut(platform, "/")
		if toolTag.MatchString(constraint) {
			c.ToolTags = p.ToolTags(c.GOOS, c.GOARCH)
		}
		for choice := range 4 {
			w := World{Profile: p.Name, Platform: platform, Race: choice&1 != 0, Cgo: choice&2 != 0}
			if c.CgoEnabled, c.BuildTags = w.Cgo, p.Tags; w.Race {
				c.BuildTags = append(slices.Clip(p.Tags), "race")
			}
			matched := false
			for w.Release = oldest; w.Release <= newest; w.Release++ {
				if c.ReleaseTags = releases[:w.Release]; w.Release == oldest || strings.Contains(constraint, "go1.") {
					matched = matches(c, name, constraint)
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
func matches(c build.Context, name, constraint string) bool {
	content := "package p\n"
	if constraint != "" {
		content = "//go:build " + constraint + "\n\n" + content
	}
	c.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
	matched, err := c.MatchFile(".", name)
	return matched && err == nil
}

// BuiltWith reports whether some world builds both files.
func (f *File) BuiltWith(other *File) bool {
	return f.Built && other.Built || slices.ContainsFunc(f.Worlds, func(w World) bool { return slices.Contains(other.Worlds, w) })
}

// WhyUnreachable says what keeps every world from building the file.
func (f *File) WhyUnreachable() string {
	switch {
	case f.Hidden != "":
		return f.Hidden
	case f.Constraint == "":
		return "its file is named for a platform that is not tested"
	case f.NamedForPlatform():
		return "no tested platform and tags satisfy both its file's name and //go:build " + f.Constraint
	}
	return "no tested platform and tags satisfy //go:build " + f.Constraint
}

// whyNotIn says what sets the file's worlds apart from here, or "" if nothing does.
func (f *File) whyNotIn(here World) string {
	if len(f.Worlds) == 0 {
		return f.WhyUnreachable()
	}
	worlds := f.Worlds
	for _, aspect := range []struct {
		same func(World) bool
		why  func() string
	}{
		{func(w World) bool { return w.Profile == here.Profile }, func() string {
			return "it belongs to profile " + strings.Join(distinct(worlds, func(w World) string { return w.Profile }), ", ")
		}},
		{func(w World) bool { return w.Platform == here.Platform }, func() string {
			return "it is built only on " + strings.Join(distinct(worlds, func(w World) string { return w.Platform }), ", ")
		}},
		{func(w World) bool { return w.Race == here.Race }, func() string { return "it is built only " + with(!here.Race) + " --race" }},
		{func(w World) bool { return w.Cgo == here.Cgo }, func() string { return "it is built only " + with(!here.Cgo) + " cgo" }},
		{func(w World) bool { return w.Release == here.Release }, func() string {
			return fmt.Sprintf("it is not built by Go 1.%d (//go:build %s)", here.Release, f.Constraint)
		}},
	} {
		if !slices.ContainsFunc(worlds, aspect.same) {
			return aspect.why()
		}
		worlds = slices.DeleteFunc(slices.Clone(worlds), func(w World) bool { return !aspect.same(w) })
	}
	return ""
}

func with(on bool) string {
	if on {
		return "with"
	}
	return "without"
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
