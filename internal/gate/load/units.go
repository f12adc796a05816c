package load

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Unit is a module or workspace, with go's answer about its packages.
type Unit struct {
	Go *gotool.Unit
	gotool.Loaded
}

// GoSettings are those that every go command gets.
func GoSettings(p *Project, commit string) gotool.Settings {
	here := flags.StartInDir(p.given)
	return gotool.Settings{
		Environ: p.TestEnviron(commit), Flags: p.Flags, Dir: p.Dir, StartInDir: here, Excluded: p.Manifest.Exclude.Match, Notes: p.Notes(),
	}
}

// modulesToLoad returns the modules with selected tests, and those that go test would build in the root even without tests.
func modulesToLoad(selection Selection, snapshot *tree.Snapshot, modules tree.Modules) []*tree.Module {
	var wanted []*tree.Module
	for _, p := range discover.Folders(snapshot, modules) {
		m := p.Module
		if m == nil || !selection.Names(p) || slices.Contains(wanted, m) {
			continue
		}
		builtInRoot := m.Dir == "." || m.Work == "go.work"
		if p.HasTestFiles() || builtInRoot || !selection.EveryPackage() {
			wanted = append(wanted, m)
		}
	}
	for i := range modules {
		if m := &modules[i]; selection.EveryPackage() && !slices.Contains(wanted, m) && snapshot.IgnoresTestsOf(m, modules) {
			wanted = append(wanted, m)
		}
	}
	return wanted
}

// loadUnits runs go list for each unit.
func loadUnits(ctx context.Context, units []*gotool.Unit) ([]Unit, error) {
	all := make([]Unit, len(units))
	group, ctx := fault.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, unit := range units {
		group.Go(func() (err error) {
			all[i].Go = unit
			all[i].Loaded, err = unit.Load(ctx)
			if err != nil && ctx.Err() == nil && isHidden(unit) { // An example may be tied to a go that is too old.
				all[i].Problem = err.Error()
				return nil
			}
			return err
		})
	}
	return all, group.Wait()
}

// compiledInputs returns all that go compiles.
func compiledInputs(all []Unit) tree.Inputs {
	inputs := tree.Inputs{Files: map[string]bool{}, Dirs: map[string]bool{}}
	for _, u := range all {
		maps.Copy(inputs.Files, u.Inputs.Files)
		maps.Copy(inputs.Dirs, u.Inputs.Dirs)
		inputs.Embeds = append(inputs.Embeds, u.Inputs.Embeds...)
	}
	return inputs
}

// selectedPackages returns the packages that the suite selects.
func selectedPackages(all []Unit, suite *inventory.Suite) (selected []*gotool.Package) {
	for _, u := range all {
		for _, loaded := range u.Packages {
			if p := suite.Package(loaded.Dir); p != nil && p.Selected && slices.Contains(u.Go.Modules, p.Module) {
				selected = append(selected, loaded)
			}
		}
	}
	return selected
}

func describeToolchain(env gotool.Env, all []Unit) observation.Toolchain {
	t := observation.Toolchain{
		Version: env["GOVERSION"], Platform: env["GOOS"] + "/" + env["GOARCH"], Cgo: env["CGO_ENABLED"] == "1",
		Switched: map[string]string{},
	}
	for _, u := range all {
		if version := u.Go.Env["GOVERSION"]; u.Problem == "" && version != t.Version {
			t.Switched[u.Go.File] = version
		}
	}
	return t
}
