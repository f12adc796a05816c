package load

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/tree"
)

// A load is go's answer about one unit.
type load struct {
	unit *gotool.Unit
	gotool.Loaded
}

type loads []load

// goSettings are those that every go command gets.
func (s *Survey) goSettings() gotool.Settings {
	here := flags.StartInDir(s.Settings)
	return gotool.Settings{Environ: s.TestEnviron(), Flags: s.Flags, Dir: s.Dir, StartInDir: here, Excluded: s.Manifest.Exclude.Match}
}

// coveredModules returns those that go must load: the ones with selected tests, and
// the ones that go test would build in the root whether or not they have any.
func (s *Survey) coveredModules() []*tree.Module {
	var covered []*tree.Module
	for _, p := range discover.Folders(s.Snapshot, s.Modules) {
		m := p.Module
		if m == nil || !s.names(p) || slices.Contains(covered, m) {
			continue
		}
		if p.HasTestFiles() || m.Dir == "." || m.Work == "go.work" || !s.everyPackage() {
			covered = append(covered, m)
		}
	}
	for i := range s.Modules {
		if m := &s.Modules[i]; s.everyPackage() && !slices.Contains(covered, m) && s.Snapshot.IgnoresTestsOf(m, s.Modules) {
			covered = append(covered, m)
		}
	}
	return covered
}

func loadUnits(ctx context.Context, units []*gotool.Unit) (loads, error) {
	all := make(loads, len(units))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, unit := range units {
		group.Go(func() (err error) {
			all[i].unit = unit
			all[i].Loaded, err = unit.Load(ctx)
			return err
		})
	}
	return all, group.Wait()
}

// inputs returns all that go compiles.
func (all loads) inputs() tree.Inputs {
	inputs := tree.Inputs{Files: map[string]bool{}, Dirs: map[string]bool{}}
	for _, l := range all {
		maps.Copy(inputs.Files, l.Inputs.Files)
		maps.Copy(inputs.Dirs, l.Inputs.Dirs)
		inputs.Embeds = append(inputs.Embeds, l.Inputs.Embeds...)
	}
	return inputs
}

// selected returns the packages that the suite selects.
func (all loads) selected(suite *inventory.Suite) (selected []*gotool.Package) {
	for _, l := range all {
		for _, loaded := range l.Packages {
			if p := suite.Package(loaded.Dir); p != nil && p.Selected && slices.Contains(l.unit.Modules, p.Module) {
				selected = append(selected, loaded)
			}
		}
	}
	return selected
}

func describeToolchain(env gotool.Env, all loads) observation.Toolchain {
	t := observation.Toolchain{
		Version: env["GOVERSION"], Platform: env["GOOS"] + "/" + env["GOARCH"], Cgo: env["CGO_ENABLED"] == "1", Switched: map[string]string{},
	}
	for _, l := range all {
		if version := l.unit.Env["GOVERSION"]; l.Problem == "" && version != t.Version {
			t.Switched[l.unit.File] = version
		}
	}
	return t
}
