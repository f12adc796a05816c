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
func (s *Survey) resolve(ctx context.Context, all loads) (newest int) {
	newest = inventory.Minor(s.Go.Release())
	here := inventory.World{
		Profile: s.Profile.Name, Platform: s.Toolchain.Platform, Race: s.Flags.Race, Cgo: s.Toolchain.Cgo, Release: newest,
	}
	profiles := s.Manifest.AllProfiles()
	commandLine := s.Profile
	commandLine.Name = "--tags"
	commandLine.Tags = s.Flags.Tags
	commandLine.BuildFlags = s.Flags.BuildFlags
	if !slices.Equal(commandLine.BuildTags(), s.Profile.BuildTags()) { // -asan and -msan set tags too.
		here.Profile = commandLine.Name
		profiles = append(profiles, commandLine)
	}
	builds := map[*tree.Module]inventory.Build{}
	for _, l := range all {
		if l.Problem != "" {
			continue
		}
		build := inventory.Build{World: here, Files: map[string]bool{}}
		build.World.Release = inventory.Minor(l.unit.Env.Release())
		newest = max(newest, build.World.Release)
		for _, p := range l.Packages {
			for _, name := range p.TestFiles {
				build.Files[name] = true
			}
		}
		for _, module := range l.unit.Modules {
			builds[module] = build
		}
		excuseNewerSyntax(ctx, s.Suite, l.unit)
	}
	for _, p := range s.Suite.Packages {
		p.Selected = s.selects(p)
	}
	toolTags := s.toolTags(ctx)
	s.Suite.Reach(profiles, newest, toolTags)
	if s.undescribed() {
		s.Suite.Excuse(inventory.Intent{
			Handed: sync.OnceValue(s.handed), Constraint: s.constraintOf, ToolTags: toolTags, Platform: here.Platform, Toolchain: newest,
		})
	}
	s.Suite.Resolve(func(p *inventory.Package) inventory.Build {
		if build, ok := builds[p.Module]; ok {
			return build
		}
		return inventory.Build{World: here}
	}, inventory.Selection{Filter: s.Filter, Roles: s.roles, Rerun: s.Rerun})
	return newest
}

// undescribed reports whether no manifest speaks for the tree. init's first look at it proposes one with no role.
func (s *Survey) undescribed() bool {
	if s.Proposal != nil {
		return len(s.Proposal.Roles) == 0
	}
	return !s.HasManifest()
}

// handed searches the repository's own commands. A file that cannot be read hands nothing.
func (s *Survey) handed() inventory.SettingSources {
	links := s.Snapshot.Links()
	paths := slices.DeleteFunc(s.Snapshot.Paths(), func(name string) bool { return links[name] != "" })
	handed := buildtags.Search(paths, func(name string) []byte {
		data, _ := tree.ReadRegular(filepath.Join(s.Root, name), buildtags.MaxFile)
		return data
	})
	for _, tag := range s.Flags.Tags {
		setting := inventory.BuildSetting{Name: inventory.TagsSetting, Value: tag}
		handed[setting] = cmp.Or(handed[setting], "the command line")
	}
	return handed
}

// constraintOf returns what a file's //go:build or +build lines say, or "" if it cannot be read.
func (s *Survey) constraintOf(name string) (text string) {
	data, _ := s.Snapshot.Read(name)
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
func (p *Project) toolTags(ctx context.Context) inventory.ToolTags {
	unit := &gotool.Unit{Settings: gotool.Settings{Environ: p.Environ, Flags: p.Flags}, Root: p.Root, File: "go.mod"}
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
