package gate

import (
	"context"
	"go/build/constraint"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/toolchain"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
)

// A load is go's answer about one unit.
type load struct {
	unit *toolchain.Unit
	toolchain.Loaded
}

// takeInventory sets what the walk found beside what go builds, and applies the static rules.
func (g *gate) takeInventory(ctx context.Context) error {
	g.Observer.Stage("taking the inventory", 0)
	settings, err := g.readAmbient(ctx)
	if err != nil {
		return err
	}
	modules, err := tree.ReadModules(g.root, g.snapshot)
	if err != nil {
		return err
	}
	loads, err := g.load(ctx, toolchain.Units(g.root, g.covered(modules), settings))
	if err != nil {
		return err
	}
	if links := g.settleScope(loads); finding.AnyStops(links) {
		return nil
	}
	if err := g.snapshot.Hash(ctx); err != nil {
		return err
	}
	suite, err := inventory.Parse(ctx, g.snapshot, modules)
	if err != nil {
		return err
	}
	g.suite = suite
	g.selectPackages()
	g.resolve(ctx, loads, settings)
	g.admitStatically(loads)
	return nil
}

// readAmbient judges go's ambient settings, and returns those that every go command gets.
func (g *gate) readAmbient(ctx context.Context) (settings toolchain.Settings, err error) {
	if g.ambient, err = toolchain.Ambient(ctx, g.Environ); err != nil {
		return settings, err
	}
	g.flags = g.Flags
	goFlags, refused := admission.ReadGoFlags(g.ambient["GOFLAGS"], g.flags.Tags, g.flags.Short)
	if err := g.settleFlags(goFlags); err != nil {
		return settings, err
	}
	g.report(refused...)
	g.report(admission.Ambient(admission.Environment{Root: g.root, Environ: g.Environ, Go: g.ambient, Race: g.flags.Race, Runs: !g.static})...)
	g.seen.Toolchain = traceability.Toolchain{
		Version: g.ambient["GOVERSION"], Platform: g.ambient["GOOS"] + "/" + g.ambient["GOARCH"],
		Cgo: g.ambient["CGO_ENABLED"] == "1", Switched: map[string]string{},
	}
	return toolchain.Settings{
		Environ: g.testEnviron(), GOFLAGS: goFlags.Build, Tags: g.flags.Tags, Race: g.flags.Race, Vet: g.flags.Vet, Jobs: g.flags.Jobs,
	}, nil
}

func (g *gate) everyPackage() bool {
	return len(g.patterns) == 0 || slices.ContainsFunc(g.patterns, func(p inventory.Pattern) bool { return p.All })
}

func (g *gate) selects(p *inventory.Package) bool {
	return len(g.patterns) == 0 || slices.ContainsFunc(g.patterns, func(pattern inventory.Pattern) bool { return pattern.Matches(p) })
}

// covered returns the modules that go must load: those with selected tests, and
// those that go test would build in the root whether or not they have any.
func (g *gate) covered(modules tree.Modules) []*tree.Module {
	var covered []*tree.Module
	for _, p := range inventory.Folders(g.snapshot, modules) {
		m := p.Module
		if m != nil && g.selects(p) && !slices.Contains(covered, m) && (p.HasTestFiles() || m.Dir == "." || m.Work == "go.work" || !g.everyPackage()) {
			covered = append(covered, m)
		}
	}
	return covered
}

func (g *gate) load(ctx context.Context, units []*toolchain.Unit) ([]load, error) {
	loads := make([]load, len(units))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, unit := range units {
		group.Go(func() (err error) {
			loads[i].unit = unit
			loads[i].Loaded, err = unit.Load(ctx)
			return err
		})
	}
	return loads, group.Wait()
}

// settleScope takes in what go compiles although git ignores it, and refuses links among that.
func (g *gate) settleScope(loads []load) []finding.Finding {
	inputs := tree.Inputs{Files: map[string]bool{}, Dirs: map[string]bool{}}
	for _, l := range loads {
		maps.Copy(inputs.Files, l.Inputs.Files)
		maps.Copy(inputs.Dirs, l.Inputs.Dirs)
		inputs.Embeds = append(inputs.Embeds, l.Inputs.Embeds...)
	}
	g.snapshot.Settle(inputs)
	links := admission.Irregular(g.snapshot.Irregular())
	g.report(links...)
	return links
}

func (g *gate) selectPackages() {
	for _, p := range g.suite.Packages {
		p.Selected = g.selects(p)
	}
	for _, pattern := range g.patterns {
		if !slices.ContainsFunc(g.suite.Packages, pattern.Matches) {
			g.report(finding.New(finding.NoTests, pattern.Text+" matches no package under the root"))
		}
	}
}

// resolve works out where each test is built, and which are owed here.
func (g *gate) resolve(ctx context.Context, loads []load, settings toolchain.Settings) {
	here := inventory.World{
		Profile: defaultProfile, Platform: g.seen.Toolchain.Platform, Race: g.flags.Race, Cgo: g.seen.Toolchain.Cgo,
		Release: inventory.Minor(g.ambient.Release()),
	}
	asked := &toolchain.Unit{Settings: settings, Root: g.root, File: "go.mod"}
	profiles := []inventory.Profile{reachOf(ctx, asked, defaultProfile, nil)}
	if len(g.flags.Tags) > 0 {
		here.Profile = commandLineProfile
		profiles = append(profiles, reachOf(ctx, asked, commandLineProfile, g.flags.Tags))
	}
	builds := map[*tree.Module]inventory.Build{}
	newest := here.Release
	for _, l := range loads {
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
		if version := l.unit.Env["GOVERSION"]; version != g.seen.Toolchain.Version {
			g.seen.Toolchain.Switched[l.unit.File] = version
		}
		g.excuseNewerSyntax(ctx, l.unit)
	}
	g.suite.Reach(profiles, newest)
	g.suite.Resolve(func(p *inventory.Package) inventory.Build {
		if build, ok := builds[p.Module]; ok {
			return build
		}
		return inventory.Build{World: here}
	}, g.filter)
}

const (
	defaultProfile     = "default"
	commandLineProfile = "--tags"
)

func reachOf(ctx context.Context, unit *toolchain.Unit, name string, tags []string) inventory.Profile {
	known := map[string][]string{}
	return inventory.Profile{Name: name, Tags: tags, Platforms: inventory.DefaultPlatforms(), ToolTags: func(goos, goarch string) []string {
		if _, ok := known[goos+goarch]; !ok {
			known[goos+goarch] = unit.ToolTags(ctx, goos, goarch, nil)
		}
		return known[goos+goarch]
	}}
}

// excuseNewerSyntax withdraws the syntax errors that come only from canonrun's
// parser being older than the Go that a file is written for.
func (g *gate) excuseNewerSyntax(ctx context.Context, unit *toolchain.Unit) {
	ours, theirs := inventory.Minor(runtime.Version()), inventory.Minor(unit.Env.Release())
	for p, f := range g.suite.Files() {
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

// admitStatically judges only the selected packages.
func (g *gate) admitStatically(loads []load) {
	for _, l := range loads {
		if l.Problem != "" {
			g.report(admission.Unloadable(l.unit, l.Problem))
		}
		for _, loaded := range l.Packages {
			if p := g.suite.Package(loaded.Dir); p != nil && p.Selected && slices.Contains(l.unit.Modules, p.Module) {
				g.packages = append(g.packages, loaded)
				g.report(admission.Loaded(p, loaded)...)
			}
		}
	}
	for _, p := range g.suite.Packages {
		if p.Selected {
			g.report(admission.Package(p)...)
		}
	}
	if !g.refused() {
		g.report(admission.Something(g.suite)...)
	}
}
