// Package gotool runs every go command, from one environment, and computes the key of each test binary.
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

	"github.com/canonrun/canonrun/internal/runner/proc"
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

// toolchainSettings name the toolchain and what it builds for. None depends on where it is installed.
var toolchainSettings = []string{
	"GOVERSION", "GOOS", "GOARCH", "GOEXPERIMENT", "GOFIPS140", "CGO_ENABLED", "CC", "CXX", "GO_EXTLINK_ENABLED",
	"GO386", "GOAMD64", "GOARM", "GOARM64", "GOMIPS", "GOMIPS64", "GOPPC64", "GORISCV64", "GOWASM",
}

// Ambient returns go's effective settings outside any module. A variable that
// is empty in the environment falls back to the `go env -w` file, so only go can say.
//
// go starts in dir, because a version manager's shim picks the go to run by the working folder.
// With -C it leaves again before it looks for a go.mod, so it reads nothing of the tree.
func Ambient(ctx context.Context, dir string, environ []string) (Env, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, fmt.Errorf("no go command on PATH: install Go %s or later", oldestGo)
	}
	env, err := goEnv(ctx, dir, append(slices.Clip(environ), "GOWORK=off", "PWD="+dir), "-C", outsideModules())
	if failure, ok := errors.AsType[*proc.Failure](err); ok && strings.Contains(failure.Stderr, "not defined: -C") {
		return nil, fmt.Errorf("the go command on PATH is older than Go 1.20: install Go %s or later", oldestGo)
	}
	return env, err
}

// outsideModules is a folder that belongs to no project.
func outsideModules() string { return filepath.VolumeName(os.TempDir()) + string(filepath.Separator) }

// CheckVet returns go's complaint about a -vet list, which only go test reads. It starts go as Ambient does.
func CheckVet(ctx context.Context, dir string, environ []string, list string) error {
	if list == "" || list == "off" || list == "all" {
		return nil
	}
	_, err := proc.Output(ctx, proc.Command{
		Args: []string{"go", "test", "-C", outsideModules(), "-vet=" + list, "-h"}, Dir: dir,
		Env: append(slices.Clip(environ), "GOFLAGS= ", "GOWORK=off", "PWD="+dir), Deadline: queryDeadline,
	})
	if failure, ok := errors.AsType[*proc.Failure](err); ok && strings.HasPrefix(failure.Stderr, "invalid value") {
		complaint, _, _ := strings.Cut(failure.Stderr, "\n")
		return errors.New(complaint)
	}
	return nil
}

func goEnv(ctx context.Context, dir string, environ []string, flags ...string) (Env, error) {
	names := append([]string{"GOFLAGS", "GO111MODULE", "GOTOOLCHAIN", "GOTOOLDIR", "GOHOSTOS", "GOHOSTARCH",
		"GOCACHE", "GOCACHEPROG", "GOMODCACHE", "GOTELEMETRYDIR", "GOTMPDIR", "GOEXE", "GOROOT", "GOENV"}, toolchainSettings...)
	args := slices.Concat([]string{"go", "env"}, flags, []string{"-json"}, names)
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
