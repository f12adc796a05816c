package gotool

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/reuse/witness"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// A goCommand makes a command of go's arguments.
type goCommand func(args ...string) proc.Command

// witnessSources is empty where no result is carried: the binary is measured, goes to the user, or passes through a foreign tool.
func (u *Unit) witnessSources() map[string]string {
	f := u.Flags
	measured := f.Bench != "" || f.Fuzz != "" || f.WantsBinary()
	foreign := f.Get("exec") != "" || f.Get("toolexec") != "" || f.Get("compiler") == "gccgo"
	if measured || foreign {
		return nil
	}
	return witness.Sources()
}

// addWitness adds the witness to an overlay's files, if it is wanted and compiles. It returns how go must then be started.
func (b *Builder) addWitness(ctx context.Context, u *Unit, pkgs []*Package, files map[string]string) goCommand {
	sources := u.witnessSources()
	if len(sources) == 0 || !slices.ContainsFunc(pkgs, func(p *Package) bool { return len(p.TestFiles) > 0 }) {
		return u.command
	}

	placed, command, err := b.compileWitness(ctx, u, sources)
	if err == nil {
		maps.Copy(files, placed)
		return command
	}
	if failure, ok := errors.AsType[*proc.Failure](err); ok {
		err = errors.New(strings.TrimSpace(failure.Stderr))
	}
	if ctx.Err() == nil {
		b.Notef("no result of this run can be reused, since the code that logs what tests read does not build: %v", err)
	}
	return u.command
}

// compileWitness compiles it apart from the user's packages, so that neither's failure is taken for the other's.
// go test then finds the result in go's cache. It returns the sources by the paths at which go saw them.
func (b *Builder) compileWitness(ctx context.Context, u *Unit, sources map[string]string) (map[string]string, goCommand, error) {
	root, command, err := b.overlayableRoot(u)
	if err != nil {
		return nil, nil, err
	}
	placed := map[string]string{}
	for name, source := range sources {
		placed[filepath.Join(root, "src", filepath.FromSlash(name))] = source
	}
	question := slices.Concat([]string{"the witness compiles", fmt.Sprint(u.Env), sourcesSum(sources)}, u.buildFlags())
	if compiles, _ := bincache.Recall[bool](u.Notes, question...); compiles && !u.Flags.Relinks() {
		return placed, command, nil
	}
	overlay, err := b.overlayFlags(u, placed)
	if err != nil {
		return nil, nil, err
	}

	build := command(slices.Concat([]string{"build"}, u.buildFlags(), overlay, []string{witness.Importer})...)
	build.Env = append(build.Env, "GOTMPDIR="+b.Cache.Work)
	_, err = proc.Output(ctx, build)
	bincache.Keep(u.Notes, err == nil, question...)
	return placed, command, err
}

// overlayableRoot returns a GOROOT to which an overlay may add files, and how to start the go that uses it.
// From Go 1.25 on, go refuses an overlay below GOMODCACHE, where a switched toolchain lies, but not through a link.
func (b *Builder) overlayableRoot(u *Unit) (string, goCommand, error) {
	root := u.Env["GOROOT"]
	_, downloaded := tree.Relative(u.Env["GOMODCACHE"], root)
	if !downloaded || version.Compare(u.Env.Release(), "go1.25") < 0 {
		return root, u.command, nil
	}

	alias, err := b.Cache.Alias(root)
	return alias, func(args ...string) proc.Command {
		command := u.command(args...)
		command.Args[0] = filepath.Join(alias, "bin", "go") // The go on PATH would set GOROOT back as it switches.
		command.Env = append(command.Env, "GOROOT="+alias, "GOTOOLCHAIN=local")
		return command
	}, err
}
