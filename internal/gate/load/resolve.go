package load

import (
	"cmp"
	"context"
	"go/build/constraint"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/buildtags"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// resolve works out where each test is built, and which are owed here. It returns the N of the newest Go 1.N in use.
func resolve(ctx context.Context, p *Project, scanned Tree, suite *inventory.Suite) (newest int) {
	newest = inventory.Minor(p.Go.Release())
	here := inventory.World{
		Profile: p.Profile.Name, Platform: scanned.Toolchain.Platform, Race: p.Flags.Race, Cgo: scanned.Toolchain.Cgo, Release: newest,
	}
	profiles := p.Manifest.AllProfiles()
	commandLine := p.Profile
	commandLine.Name = "--tags"
	commandLine.Tags = p.Flags.Tags
	commandLine.BuildFlags = p.Flags.BuildFlags
	if !slices.Equal(commandLine.BuildTags(), p.Profile.BuildTags()) { // -asan and -msan set tags too.
		here.Profile = commandLine.Name
		profiles = append(profiles, commandLine)
	}

	builds := map[*tree.Module]inventory.Build{}
	for _, u := range scanned.Units {
		if u.Problem != "" {
			continue
		}
		build := inventory.Build{World: here, Files: map[string]bool{}}
		build.World.Release = inventory.Minor(u.Go.Env.Release())
		newest = max(newest, build.World.Release)
		for _, pkg := range u.Packages {
			for _, name := range pkg.TestFiles {
				build.Files[name] = true
			}
		}
		for _, module := range u.Go.Modules {
			builds[module] = build
		}
		excuseNewerSyntax(ctx, suite, u.Go)
	}

	for _, pkg := range suite.Packages {
		pkg.Selected = p.Selection.selects(pkg)
	}
	toolTags := p.toolTags(ctx, scanned.Units)
	suite.Reach(profiles, newest, toolTags)
	if p.undescribed() {
		suite.FindNeeds(inventory.Intent{
			Sources:    sync.OnceValue(func() inventory.SettingSources { return tagsInUse(p, scanned.Snapshot) }),
			Constraint: func(name string) string { return constraintOf(scanned.Snapshot, name) },
			ToolTags:   toolTags, Platform: here.Platform, Toolchain: newest,
		})
	}
	suite.Resolve(func(pkg *inventory.Package) inventory.Build {
		if build, ok := builds[pkg.Module]; ok {
			return build
		}
		return inventory.Build{World: here}
	}, inventory.Selection{Filter: p.Selection.Filter, Roles: p.Selection.Roles, Rerun: p.Selection.Rerun})
	return newest
}

// undescribed reports that the tree has no manifest, or only the empty proposal with which init starts.
func (p *Project) undescribed() bool {
	if p.proposed {
		return len(p.Manifest.Roles) == 0
	}
	return !p.Config.HasManifest()
}

// tagsInUse finds the tags that the repository's scripts, and the command line, give to go. It skips files that cannot be read.
func tagsInUse(p *Project, snapshot *tree.Snapshot) inventory.SettingSources {
	links := snapshot.Links()
	paths := slices.DeleteFunc(snapshot.Paths(), func(name string) bool { return links[name] != "" })
	handed := buildtags.Search(paths, func(name string) []byte {
		data, _ := tree.ReadRegular(filepath.Join(p.Root, name), buildtags.MaxFile)
		return data
	})
	for _, tag := range p.Flags.Tags {
		setting := inventory.BuildSetting{Name: inventory.TagsSetting, Value: tag}
		handed[setting] = cmp.Or(handed[setting], "the command line")
	}
	return handed
}

// constraintOf returns what a file's //go:build or +build lines say, or "" if it cannot be read.
func constraintOf(snapshot *tree.Snapshot, name string) (text string) {
	data, _ := snapshot.Read(name)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "package ") {
			break
		} else if expr, err := constraint.Parse(line); err == nil {
			text += expr.String() + " "
		}
	}
	return text
}

// toolTags asks go once for each profile and platform.
func (p *Project) toolTags(ctx context.Context, units []Unit) inventory.ToolTags {
	unit := &gotool.Unit{Settings: gotool.Settings{Environ: p.Environ, Flags: p.Flags}, Root: p.Root, File: "go.mod"}
	// Under a version manager, go may run only inside the modules.
	if i := slices.IndexFunc(units, func(u Unit) bool { return u.Problem == "" }); i >= 0 {
		unit.File = units[i].Go.File
	}
	known := map[[3]string][]string{}
	return func(profile manifest.Profile, goos, goarch string) []string {
		key := [3]string{strings.Join(profile.Environ(), "\x00"), goos, goarch}
		if _, ok := known[key]; !ok {
			known[key] = unit.ToolTags(ctx, goos, goarch, profile.Environ())
		}
		return known[key]
	}
}

// excuseNewerSyntax withdraws the syntax errors that come only from canonrun's
// parser being older than the Go that a file is written for.
func excuseNewerSyntax(ctx context.Context, suite *inventory.Suite, unit *gotool.Unit) {
	ours := inventory.Minor(runtime.Version())
	theirs := inventory.Minor(unit.Env.Release())
	for p, f := range suite.Files() {
		if f.Syntax == nil || !slices.Contains(unit.Modules, p.Module) {
			continue
		}
		needs := 0
		if expr, err := constraint.Parse("//go:build " + f.Constraint); err == nil {
			needs = inventory.Minor(constraint.GoVersion(expr))
		}
		if needs > max(ours, theirs) || theirs > ours && unit.Parses(ctx, f.Path) {
			f.Syntax = nil
		}
	}
}
