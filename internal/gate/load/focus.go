package load

import (
	"slices"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/tree"
)

// focuses reports whether the run reads only the selected packages, and what they import. A review compares whole trees.
func (p *Project) focuses() bool {
	return p.Flags.Desk && !p.Selection.EveryPackage() && p.Flags.Base == ""
}

// focus takes the selected packages back into a snapshot that has set all aside, and returns the units that load just those.
// If a pattern names none of them, go may still know the package, as in a folder that git ignores: it then returns nil.
func focus(p *Project, snapshot *tree.Snapshot, modules tree.Modules) []*gotool.Unit {
	dirs := map[string]bool{}
	var wanted []*tree.Module
	patterns := map[*tree.Module][]string{}
	unmatched := slices.Clone(p.Selection.Patterns)
	for _, pkg := range discover.Folders(snapshot.Aside(), modules) {
		unmatched = slices.DeleteFunc(unmatched, func(pattern inventory.Pattern) bool { return pattern.Matches(pkg) })
		if !p.Selection.Names(pkg) || p.Selection.Rerun != nil && !p.Selection.rerunDirs[pkg.Dir] {
			continue
		}

		dirs[pkg.Dir] = true
		if pkg.Module == nil {
			continue
		}
		if patterns[pkg.Module] == nil {
			wanted = append(wanted, pkg.Module)
		}
		patterns[pkg.Module] = append(patterns[pkg.Module], p.Selection.goPattern(pkg))
	}
	if len(unmatched) > 0 || len(wanted) == 0 {
		snapshot.TakeBack(nil)
		return nil
	}

	snapshot.TakeBack(dirs)
	units := gotool.Units(p.Root, wanted, goSettings(p, snapshot.Checkout.Attested()))
	for _, u := range units {
		for _, m := range u.Modules {
			u.Only = append(u.Only, patterns[m]...)
		}
		slices.Sort(u.Only)
		u.Only = slices.Compact(u.Only)
	}
	return units
}

// goPattern returns a pattern, from the root, by which go finds a selected package.
func (s Selection) goPattern(pkg *inventory.Package) string {
	i := slices.IndexFunc(s.Patterns, func(pattern inventory.Pattern) bool { return pattern.Matches(pkg) })
	if i < 0 || s.Rerun != nil {
		return pkg.Dir
	}
	return s.Patterns[i].Within(pkg)
}
