package service

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

var Blocked = finding.Rule{
	Code: inventory.BlockedCode, Severity: finding.Error, Yields: finding.Never,
	What:   "Something that the profile requires is missing, or one of its services did not become healthy and attest the commit.",
	Why:    "End-to-end tests that skip without their environment, or talk to yesterday's server, pass without proving anything.",
	Remedy: "Provide what is missing. `canonrun --collect-only` needs none of it.",
}

// Preflight reports each prerequisite of a profile that is unmet. It never shows
// a variable's value, other than that of the root.
func Preflight(profile manifest.Profile, root string, environ []string) []finding.Finding {
	var found []finding.Finding
	block := func(problem, remedy string) {
		f := Blocked.New(fmt.Sprintf("profile %s needs %s", profile.Name, problem))
		found = append(found, f.At(manifest.FileName, profile.Line).Fix(remedy))
	}
	requires := cmp.Or(profile.Requires, new(manifest.Requires))

	for _, name := range requiredVariables(requires, profile.Canary) {
		if why := whyUnset(environ, name); why != "" {
			block(fmt.Sprintf("the variable %s, which %s in the environment or the profile's env", name, why),
				"Set "+name+". No .env file is read.")
		} else if expr, ok := requires.Match[name]; ok && !regexp.MustCompile(expr).MatchString(proc.Getenv(environ, name)) {
			block(fmt.Sprintf("the variable %s to match %s, and its value does not", name, expr),
				"Set "+name+" to a value that this profile may use.")
		}
	}

	path := proc.Getenv(environ, "PATH")
	for _, tool := range requires.Tools {
		if _, err := proc.LookPath(tool, path, root); err != nil {
			block(fmt.Sprintf("the tool %s, which is not on PATH (tried %s)", tool, path), "Install "+tool+", or add its folder to PATH.")
		}
	}

	if requires.Root != "" {
		if problem := whyNotRoot(environ, requires.Root, root); problem != "" {
			block(fmt.Sprintf("%s to be the absolute path of this root, and it %s", requires.Root, problem),
				howToSet(requires.Root, root))
		}
	}
	return found
}

// requiredVariables includes those of the canary, which may be nil: a search for an empty secret would prove nothing.
func requiredVariables(requires *manifest.Requires, canary *manifest.Canary) []string {
	names := slices.Collect(maps.Keys(requires.Match))
	names = append(names, requires.Env...)
	if canary != nil {
		names = append(names, canary.Env...)
		for _, confined := range canary.Confined {
			names = append(names, confined.Env...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// whyUnset returns "" if the variable has a value.
func whyUnset(environ []string, name string) string {
	switch value, set := proc.LookupEnv(environ, name); {
	case !set:
		return "is not set"
	case strings.TrimSpace(value) == "":
		return "is empty"
	}
	return ""
}

// whyNotRoot returns "" if the variable holds an absolute path to the root.
func whyNotRoot(environ []string, name, root string) string {
	if why := whyUnset(environ, name); why != "" {
		return why
	}
	path := proc.Getenv(environ, name)
	if !filepath.IsAbs(path) {
		return "is a relative path: " + path
	}
	info, err := os.Stat(path)
	if err != nil {
		return "names a path that does not exist: " + path
	}
	if !info.IsDir() {
		return "names something that is not a folder: " + path
	}
	if own, err := os.Stat(root); err != nil || !os.SameFile(info, own) {
		return "names another tree: " + path
	}
	return ""
}

func howToSet(variable, value string) string {
	if runtime.GOOS == "windows" { // Its two shells share no command for this.
		return fmt.Sprintf("Set it to %s.", value)
	}
	return fmt.Sprintf("Set it: export %s=%s", variable, finding.ShellWord(value))
}
