package reuse

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/gate/load"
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
	for _, f := range flags.Table() {
		if f.Afresh() && p.Flags.Get(f.Name) != "" {
			return flags.Dashed(f.Name) + " needs every package to run"
		}
	}
	if stamp := p.Flags.Get("buildvcs"); stamp == "true" || stamp == "1" {
		return "--buildvcs stamps the commit into every binary"
	} else if strings.Contains(strings.Join(p.Flags.BuildFlags, " "), "-extld") {
		return "an external linker can read any file"
	}
	return ""
}

// unloggedVariables are read by the runtime or by go's C compiler, which no test log covers.
var unloggedVariables = []string{
	"GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "GOTRACEBACK", "TZ",
	"CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_FFLAGS", "CGO_LDFLAGS",
}

// settings digests what bears on every package, under the names that a user knows.
func settings(s *load.Survey) map[string]string {
	all := map[string]string{}
	add := func(name string, values ...string) {
		if text := strings.Join(values, "\x00"); text != "" {
			all[name] = digest(all[name], strings.ReplaceAll(text, s.Root, "$ROOT"))
		}
	}
	f := s.Flags
	for _, word := range slices.Concat(f.Key(), f.For(flags.Binary)) {
		switch setting := flags.ParseWord(word, ""); {
		case setting.Name == "pgo" && filepath.IsAbs(setting.Value): // The keys cover the file.
		case setting.Name != "failfast": // It changes nothing in a package that passes.
			add(flags.Dashed(setting.Name), word)
		}
	}
	if f.CoverPkg != "" || strings.Contains(strings.Join(f.BuildFlags, " "), "flags=.") {
		dir, _ := filepath.Rel(s.Root, s.Dir) // Patterns are read from there.
		add("the working directory", dir)
	}
	add("--watch", f.Get("watch"))
	add("--cover", f.Get("cover"))
	add("--timeout", f.TimeLimit().String())
	add("the binaries' arguments", f.Args...)
	add("the profile's env", s.Profile.Environ()...)
	add("the toolchain", s.Toolchain.Version)
	add("the platform", s.Toolchain.Platform, s.Go["GOHOSTOS"], s.Go["GOHOSTARCH"])
	for _, name := range unloggedVariables {
		add(name, proc.Getenv(s.ProfileEnviron(), name))
	}
	return all
}

func digest(words ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return fmt.Sprintf("%x", sum[:16])
}
