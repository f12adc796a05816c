package build

import (
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// quarantined returns a function that says, by the name under which it runs, whether a test or subtest of the package may fail.
// It returns nil if none may.
func quarantined(policy *manifest.Policy, pkg *inventory.Package) func(name string) bool {
	var concerned []*inventory.Test
	for _, file := range pkg.Files {
		for _, t := range file.Tests {
			if policy.QuarantinesWithin(t.ID) {
				concerned = append(concerned, t)
			}
		}
	}
	if concerned == nil {
		return nil
	}

	return func(name string) bool {
		return policy.Quarantines(pkg.ImportPath+"."+name) || slices.ContainsFunc(concerned, func(t *inventory.Test) bool {
			rest, isUnder := belowMethod(t, name)
			return isUnder && policy.Quarantines(t.ID+rest)
		})
	}
}

// belowMethod returns what follows the name of a suite's method or a spec in that of a subtest.
func belowMethod(t *inventory.Test, name string) (rest string, isUnder bool) {
	runner, _, _ := strings.Cut(name, "/")
	if !slices.Contains(t.Runners, runner) {
		return "", false
	}
	for _, own := range t.RunsAs() {
		if _, rest, found := strings.Cut(name+"/", "/"+events.CaseName(own)+"/"); found {
			return strings.TrimSuffix("/"+rest, "/"), true
		}
	}
	return "", false
}
