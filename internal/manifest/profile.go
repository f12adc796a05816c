package manifest

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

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

func readProfile(t *table, taken *[]string, services []string) Profile {
	defer t.done(topKeys...)
	p := Profile{
		Name: readName(t, taken), Tags: t.set("tags", normalTag), Race: t.flag("race"), Short: t.flag("short"),
		Platforms: t.set("platforms", normalPlatform), Timeout: readDuration(t, "timeout"), Env: readVariables(t.table("env")),
		BuildFlags: t.list("build_flags", normalBuildFlag), Rules: readRules(t),
		Requires: readRequires(t.table("requires")), Services: readServiceNames(t, services), Line: t.line(),
	}
	p.Canary = readCanary(t, p.Services)
	if items, isList := t.values["platforms"].([]any); isList && len(items) == 0 {
		t.fail("platforms", "platforms is empty: name some, or remove the key for the default ones")
	}
	return p
}

var (
	validTag      = regexp.MustCompile(`^[\pL\pN_.]+$`)
	validVariable = regexp.MustCompile(`^[^=\x00\s]+$`)
)

func normalTag(tag string) (string, error) {
	if !validTag.MatchString(tag) {
		return "", errors.New("is not one build tag")
	}
	return tag, nil
}

func normalPlatform(platform string) (string, error) {
	goos, goarch, _ := strings.Cut(platform, "/")
	switch {
	case !slices.Contains(Systems(), goos):
		return "", fmt.Errorf("is not a platform like linux/amd64%s", finding.Suggest(goos, Systems()))
	case !slices.Contains(Architectures(), goarch):
		return "", fmt.Errorf("is not a platform like %s/amd64%s", goos, finding.Suggest(goarch, Architectures()))
	}
	return platform, nil
}

func readVariables(t *table) map[string]string {
	variables := map[string]string{}
	for _, name := range t.keys() {
		variables[name] = t.text(name)
		if !validVariable.MatchString(name) || strings.Contains(variables[name], "\x00") {
			t.fail(name, "%q cannot be set as a variable", name)
		}
	}
	return variables
}

// CanSkipMoreThan reports whether the profile gives tests a cause to skip that the other does not.
func (p Profile) CanSkipMoreThan(other Profile) bool {
	return p.Short && !other.Short || p.Race != other.Race || !maps.Equal(p.Env, other.Env) ||
		other.Live() && (!p.Live() || !slices.Equal(p.Services, other.Services))
}

func normalBuildFlag(word string) (string, error) {
	setting := flags.ParseWord(word, "")
	bare := strings.TrimLeft(word, "-")
	f, known := flags.Find(setting.Name)
	switch {
	case slices.Contains([]string{"tags", "race", "short", "timeout"}, setting.Name):
		return "", fmt.Errorf("has a key of its own: use %s", setting.Name)
	case bare == word || !known || !f.IsGos():
		return "", errors.New("is not a flag of go build or go test, such as -trimpath or -ldflags=VALUE")
	case f.Arg != "" && !strings.Contains(word, "="):
		return "", fmt.Errorf("needs its value in the same item, as in -%s=VALUE", setting.Name)
	}
	return "-" + bare, nil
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
	for _, word := range p.BuildFlags {
		settings = append(settings, flags.ParseWord(word, FileName))
	}
	return settings
}

// KeptBy reports whether a run with these flags asks as much of each test as the profile does.
func (p Profile) KeptBy(f flags.Values) bool {
	own, _ := flags.Read(p.Settings()...) // A run under the profile has read them too.
	return !f.Weakens(own)
}
