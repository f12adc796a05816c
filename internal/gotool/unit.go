package gotool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// Settings are the same for load, build, list and run.
type Settings struct {
	// Environ is what tests inherit.
	Environ []string
	// Flags holds all that go is told: canonrun's own go commands get no GOFLAGS.
	Flags flags.Values
	// Dir is the folder that the flags were given in.
	Dir string
	// StartInDir has go started in Dir, because a flag holds paths that go reads from its own folder.
	StartInDir bool
	// Excluded says whether the manifest takes a file out of scope.
	Excluded func(name string) bool
	// Notes keeps go's answers between runs.
	Notes bincache.Notes
}

// buildFlags select and compile files.
func (s Settings) buildFlags() []string { return s.Flags.For(flags.Go) }

// A Unit is what one go command can see: a workspace, or a module outside any.
// Its go.mod or go.work may switch the toolchain.
type Unit struct {
	Settings
	Root string
	// File is the go.work or go.mod, relative to the root.
	File    string
	Modules []*tree.Module
	// Only, if it is set, holds patterns by folder, from the root. Load then asks for those, and not for the whole modules.
	Only []string
	// Env is set by Load, and so is asked, unless what go read for its answer cannot be told.
	Env   Env
	asked *basis
	// installed is nil until the first binary needs a key.
	installed *installedFiles
}

// Units groups modules by the go command that sees them.
func Units(root string, modules []*tree.Module, settings Settings) []*Unit {
	var units []*Unit
	for _, module := range modules {
		file := module.Work
		if file == "" || proc.Getenv(settings.Environ, "GOWORK") == "off" {
			file = filepath.ToSlash(filepath.Join(module.Dir, "go.mod"))
		}
		i := slices.IndexFunc(units, func(u *Unit) bool { return u.File == file })
		if i < 0 {
			i = len(units)
			units = append(units, &Unit{Settings: settings, Root: root, File: file})
		}
		units[i].Modules = append(units[i].Modules, module)
	}
	return units
}

func (u *Unit) abs(name string) string { return filepath.Join(u.Root, filepath.FromSlash(name)) }

func (u *Unit) isWorkspace() bool { return filepath.Base(u.File) == "go.work" }

// dir is the folder in which go is started.
func (u *Unit) dir() string {
	top := filepath.Dir(u.abs(u.File))
	if _, inside := tree.Relative(top, u.Dir); !u.StartInDir || !inside {
		return top
	}
	for dir := u.Dir; dir != top && !u.isWorkspace(); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return top // From there go would see another module.
		}
	}
	return u.Dir
}

// goEnviron is the environment of canonrun's own go commands.
func (u *Unit) goEnviron() []string {
	work := "off"
	if u.isWorkspace() {
		work = u.abs(u.File)
	}
	godebug := strings.TrimPrefix(proc.Getenv(u.Environ, "GODEBUG")+",gotestjsonbuildtext=0", ",")
	// The space keeps an empty GOFLAGS from falling back to the `go env -w` file.
	return append(slices.Clip(u.Environ), "GOFLAGS= ", "GOWORK="+work, "GO111MODULE=on",
		"GOPACKAGESDRIVER=off", "GODEBUG="+godebug, "PWD="+u.dir())
}

func (u *Unit) command(args ...string) proc.Command {
	return proc.Command{Args: append([]string{"go"}, args...), Dir: u.dir(), Env: u.goEnviron(), Deadline: queryDeadline}
}

// TestEnviron is the environment that go test gives a binary in the package's folder.
func (u *Unit) TestEnviron(dir string) []string {
	path := filepath.Join(u.Env["GOROOT"], "bin")
	if rest := proc.Getenv(u.Environ, "PATH"); rest != "" {
		path += string(os.PathListSeparator) + rest
	}
	return append(u.switchedEnviron(), "PATH="+path, "PWD="+u.abs(dir))
}

// switchedEnviron is the environment after any switch of toolchain. go sets GOROOT for
// a toolchain in the module cache, and unsets it for one that it finds on PATH.
func (u *Unit) switchedEnviron() []string {
	root := u.Env["GOROOT"]
	if filepath.Clean(proc.Getenv(u.Environ, "GOROOT")) == root {
		return slices.Clip(u.Environ)
	}
	environ := slices.DeleteFunc(slices.Clone(u.Environ), func(entry string) bool { return strings.HasPrefix(entry, "GOROOT=") })
	if _, downloaded := tree.Relative(u.Env["GOMODCACHE"], root); downloaded {
		return append(environ, "GOROOT="+root)
	}
	return environ
}

// Converter returns the toolchain's own test2json, which go builds on first
// use. Where go does not keep it, as under GOCACHEPROG, or keeps it
// where no program may start, it is built into scratch.
func (u *Unit) Converter(ctx context.Context, scratch string) (string, error) {
	ask := func(args ...string) (string, error) {
		command := u.command(args...)
		command.Env = append(command.Env, "GOOS="+u.Env["GOHOSTOS"], "GOARCH="+u.Env["GOHOSTARCH"])
		out, err := proc.Output(ctx, command)
		return strings.TrimSpace(string(out)), err
	}
	starts := func(path string) bool {
		_, err := exec.LookPath(path)
		return err == nil
	}
	question := []string{"test2json", fmt.Sprint(u.Env)}
	if path, _ := bincache.Recall[string](u.Notes, question...); starts(path) {
		return path, nil
	}
	if path, err := ask("tool", "-n", "test2json"); err == nil && starts(path) {
		bincache.Keep(u.Notes, path, question...)
		return path, nil
	}
	dir, err := os.MkdirTemp(scratch, "converter")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, filepath.Base(u.tool("test2json")))
	if _, err := ask("build", "-o", path, "cmd/test2json"); err != nil {
		return "", fmt.Errorf("cannot build go's test2json: %w", err)
	}
	return path, nil
}

// ToolTags returns the tags that go sets by itself for a platform, such as
// amd64.v1 and the experiments that are on. Ambient values do not count.
func (u *Unit) ToolTags(ctx context.Context, goos, goarch string, env []string) []string {
	modFlags := slices.DeleteFunc(u.buildFlags(), func(word string) bool {
		f, _ := flags.Find(flags.ParseWord(word, "").Name)
		return !f.FindsModules
	})
	command := u.command(slices.Concat([]string{"list", "-e", "-f", `{{join context.ToolTags " "}}`}, modFlags, []string{"unsafe"})...)
	command.Env = slices.Concat(command.Env, []string{"GOENV=off", "GOEXPERIMENT=", "GOAMD64=", "GOARM64=", "GOARM=", "GO386="},
		env, []string{"GOOS=" + goos, "GOARCH=" + goarch})
	out, _ := proc.Output(ctx, command) // A platform that go does not know has no tags.
	return strings.Fields(string(out))
}

// Parses reports whether the toolchain's own parser accepts a file.
func (u *Unit) Parses(ctx context.Context, name string) bool {
	gofmt := filepath.Join(u.Env["GOROOT"], "bin", "gofmt")
	_, err := proc.Output(ctx, proc.Command{Args: []string{gofmt, "-l", u.abs(name)}, Env: u.Environ, Deadline: time.Minute})
	// Without a gofmt to ask, the build has the last word.
	_, rejected := errors.AsType[*proc.Failure](err)
	return !rejected
}

// tool is the path of one of the toolchain's programs.
func (u *Unit) tool(name string) string {
	if u.Env["GOHOSTOS"] == "windows" {
		name += ".exe"
	}
	return filepath.Join(u.Env["GOTOOLDIR"], name)
}

// batches splits packages to fit a command line; Windows allows 32 KiB.
func batches(pkgs []*Package) [][]*Package {
	const limit = 28 << 10
	var all [][]*Package
	size := limit
	for _, p := range pkgs {
		if size += len(p.ImportPath) + 1; size > limit {
			all = append(all, nil)
			size = len(p.ImportPath)
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	return all
}

func importPaths(pkgs []*Package) []string {
	paths := make([]string, len(pkgs))
	for i, p := range pkgs {
		paths[i] = p.ImportPath
	}
	return paths
}
