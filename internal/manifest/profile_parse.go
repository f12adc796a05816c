package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

func readProfile(t *table, taken *[]string, services []string) Profile {
	defer t.rejectUnknownKeys(topKeys...)
	p := Profile{
		Name:        readName(t, taken),
		Tags:        t.set("tags", normalTag),
		Race:        t.flag("race"),
		Short:       t.flag("short"),
		Platforms:   t.set("platforms", normalPlatform),
		Timeout:     t.duration("timeout"),
		TestTimeout: t.duration("test_timeout"),
		Env:         readVariables(t.table("env")),
		BuildFlags:  t.list("build_flags", normalBuildFlag),
		Rules:       readRules(t),
		Requires:    readRequires(t.table("requires")),
		Services:    readServiceNames(t, services),
		Line:        t.line(),
	}
	p.Canary = readCanary(t, p.Services)
	if t.isEmptyList("platforms") {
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

func normalBuildFlag(word string) (string, error) {
	setting := flags.ParseWord(word, "")
	bare := strings.TrimLeft(word, "-")
	f, known := flags.Find(setting.Name)
	switch {
	case f.ProfileKey:
		return "", fmt.Errorf("has a key of its own: use %s", setting.Name)
	case bare == word || !known || !f.IsGos():
		return "", errors.New("is not a flag of go build or go test, such as -trimpath or -ldflags=VALUE")
	case f.Arg != "" && !strings.Contains(word, "="):
		return "", fmt.Errorf("needs its value in the same item, as in -%s=VALUE", setting.Name)
	}
	return "-" + bare, nil
}

// readRequires returns nil if nothing is required.
func readRequires(t *table) *Requires {
	defer t.rejectUnknownKeys()
	match := t.table("match")
	r := Requires{
		Env:   t.set("env", normalVariable),
		Tools: t.set("tools", nil),
		Match: readVariables(match),
		Root:  t.text("root"),
	}
	for name, expr := range r.Match {
		if _, err := regexp.Compile(expr); err != nil {
			match.fail(name, "the pattern for %s is not valid: %v", name, err)
		}
	}
	if _, err := normalVariable(r.Root); r.Root != "" && err != nil {
		t.fail("root", "root %v", err)
	}

	if len(r.Env)+len(r.Tools)+len(r.Match)+len(r.Root) == 0 {
		return nil
	}
	return &r
}

func normalVariable(name string) (string, error) {
	if !validVariable.MatchString(name) || strings.HasPrefix(name, "$") {
		return "", errors.New("is not the name of a variable")
	}
	return name, nil
}
