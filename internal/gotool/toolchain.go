// Package gotool runs every go command, from one environment, and keeps the
// test binaries that it links.
package gotool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

const (
	// oldestGo is the first release whose go test reports build failures as events.
	oldestGo = "1.24"
	// queryDeadline leaves room to download a toolchain or every module.
	queryDeadline = 30 * time.Minute
	buildDeadline = 6 * time.Hour
)

// Env holds values of `go env`.
type Env map[string]string

// linkSettings are the variables that can change a binary without changing any build id.
var linkSettings = []string{
	"GOVERSION", "GOROOT", "GOOS", "GOARCH", "GOEXPERIMENT", "GOFIPS140", "CGO_ENABLED", "CC", "CXX", "GO_EXTLINK_ENABLED",
	"GO386", "GOAMD64", "GOARM", "GOARM64", "GOMIPS", "GOMIPS64", "GOPPC64", "GORISCV64", "GOWASM",
}

// Ambient returns go's effective settings outside any module. A variable that
// is empty in the environment falls back to the `go env -w` file, so only go can say.
func Ambient(ctx context.Context, environ []string) (Env, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, fmt.Errorf("no go command on PATH: install Go %s or later", oldestGo)
	}
	outside := filepath.VolumeName(os.TempDir()) + string(filepath.Separator)
	return goEnv(ctx, outside, append(slices.Clip(environ), "GOWORK=off"))
}

// CheckVet returns go's complaint about a -vet list, which only go test reads.
func CheckVet(ctx context.Context, environ []string, list string) error {
	if list == "" || list == "off" || list == "all" {
		return nil
	}
	_, err := proc.Output(ctx, proc.Command{
		Args: []string{"go", "test", "-vet=" + list, "-h"}, Dir: os.TempDir(),
		Env: append(slices.Clip(environ), "GOFLAGS= "), Deadline: queryDeadline,
	})
	if failure, ok := errors.AsType[*proc.Failure](err); ok && strings.HasPrefix(failure.Stderr, "invalid value") {
		complaint, _, _ := strings.Cut(failure.Stderr, "\n")
		return errors.New(complaint)
	}
	return nil
}

func goEnv(ctx context.Context, dir string, environ []string) (Env, error) {
	args := append([]string{"go", "env", "-json", "GOFLAGS", "GO111MODULE", "GOTOOLCHAIN", "GOTOOLDIR", "GOHOSTOS", "GOHOSTARCH",
		"GOCACHE", "GOCACHEPROG", "GOMODCACHE", "GOTELEMETRYDIR", "GOTMPDIR", "GOEXE"}, linkSettings...)
	out, err := proc.Output(ctx, proc.Command{Args: args, Dir: dir, Env: environ, Deadline: queryDeadline})
	if err != nil {
		return nil, err
	}
	var env Env
	if err := json.Unmarshal(out, &env); err != nil || env["GOVERSION"] == "" {
		return nil, fmt.Errorf("the go command on PATH does not say its version: install Go %s or later", oldestGo)
	}
	return env, nil
}

// Release is the toolchain's language version, such as "go1.26".
func (e Env) Release() string {
	for word := range strings.FieldsSeq(e["GOVERSION"]) { // It may be "devel go1.27-abcdef ...".
		if lang := version.Lang(word); lang != "" {
			return lang
		}
	}
	return ""
}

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
	// Env is set by Load.
	Env Env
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

// dir is the folder in which go is started.
func (u *Unit) dir() string {
	top := filepath.Dir(u.abs(u.File))
	if _, inside := tree.Relative(top, u.Dir); !u.StartInDir || !inside {
		return top
	}
	for dir := u.Dir; dir != top && filepath.Base(u.File) == "go.mod"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return top // From there go would see another module.
		}
	}
	return u.Dir
}

// goEnviron is the environment of canonrun's own go commands.
func (u *Unit) goEnviron() []string {
	work := "off"
	if filepath.Base(u.File) == "go.work" {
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
	if path, err := ask("tool", "-n", "test2json"); err == nil {
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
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
