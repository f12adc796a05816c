package build

import (
	"slices"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/framework"
)

// withHooks returns copies of the packages, each with the hook of every framework that its tests start.
func withHooks(suite *inventory.Suite, packages []*gotool.Package) []*gotool.Package {
	var all []*gotool.Package
	for _, pkg := range packages {
		hooked := *pkg
		if len(pkg.TestFiles) > 0 {
			hooked.Added = hooks(suite.Package(pkg.Dir), pkg)
		}
		all = append(all, &hooked)
	}
	return all
}

// hooks returns the source of each hook, by the name of its file.
func hooks(declared *inventory.Package, pkg *gotool.Package) map[string]string {
	sources := map[string]string{}
	for name, runners := range declared.Frameworks() {
		f, known := framework.Named(name)
		home := fileOfRunner(declared, runners)
		if !known || home == nil {
			continue
		}

		clause := pkg.Name()
		if home.External {
			clause += "_test"
		}
		file, source := f.Hook(clause, pkg.Links)
		sources[file] = source
	}
	return sources
}

// fileOfRunner returns a built file that declares one of the runners, or nil.
func fileOfRunner(declared *inventory.Package, runners []string) *inventory.File {
	isRunner := func(t *inventory.Test) bool { return slices.Contains(runners, t.Name) }
	for _, file := range declared.Files {
		mainRuns := file.MainFramework != "" && slices.Contains(runners, inventory.MainName)
		if file.Built && (mainRuns || slices.ContainsFunc(file.Tests, isRunner)) {
			return file
		}
	}
	return nil
}
