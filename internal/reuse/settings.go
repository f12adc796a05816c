package reuse

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// unfit says why no result of a run with these flags and this profile is carried, into it or out of it.
func unfit(p *load.Project) string {
	if p.Profile.Live() {
		return "profile " + p.Profile.Name + " is live"
	} else if p.Profile.Canary != nil {
		return "profile " + p.Profile.Name + " searches for canaries"
	}
	return p.Flags.WhyAfresh()
}

// unloggedVariables are read by the runtime or by go's C compiler, which the witness does not see.
var unloggedVariables = []string{
	"GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "GOTRACEBACK", "TZ",
	"CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_FFLAGS", "CGO_LDFLAGS",
}

// settings holds a digest of each thing that bears on every package, under the name that a user knows.
// An argument or variable may be a secret, so these are sealed only with a salt.
type settings map[string]string

// grounds begins those of a new run.
func (s settings) grounds(p *load.Project) observation.Grounds {
	grounds := s.salted(rand.Text())
	grounds.Unfit = unfit(p)
	return grounds
}

// salted returns what this build seals of the settings, with a given salt.
func (s settings) salted(salt string) observation.Grounds {
	grounds := observation.Grounds{Build: bincache.ThisBuild(), Salt: salt, Settings: map[string]string{}}
	for name, value := range s {
		grounds.Settings[name] = digest(salt, name, value)
	}
	return grounds
}

func readSettings(p *load.Project, toolchain observation.Toolchain) settings {
	all := settings{}
	add := func(name string, values ...string) {
		if text := strings.Join(values, "\x00"); text != "" {
			all[name] = digest(all[name], strings.ReplaceAll(text, p.Root, "$ROOT"))
		}
	}
	f := p.Flags
	for name, values := range f.ResultKey() {
		for _, value := range values {
			add(flags.Dashed(name), value)
		}
	}
	if f.HasRelativePatterns() {
		dir, _ := filepath.Rel(p.Root, p.Dir) // Patterns are read from there.
		add("the working directory", dir)
	}
	add("the binaries' arguments", f.Args...)
	add("the profile's env", p.Profile.Environ()...)
	add("the toolchain", toolchain.Version)
	add("the platform", toolchain.Platform, p.Go["GOHOSTOS"], p.Go["GOHOSTARCH"])
	for _, name := range unloggedVariables {
		add(name, proc.Getenv(p.ProfileEnviron(), name))
	}
	return all
}

func digest(words ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return fmt.Sprintf("%x", sum[:16])
}
