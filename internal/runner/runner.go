// Package runner lists and runs test binaries the way go test does.
package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// A Target is one test binary.
type Target struct {
	// Package is the import path, and Dir the folder relative to the root.
	Package, Dir string
	// Folder is Dir as an absolute path.
	Folder string
	Binary string
	Env    []string
	// Converter is the test2json of the toolchain that built the binary.
	Converter string
	// Declared holds the names that the source says it will list, sorted.
	Declared []string
	// Owed holds the names that it is to run. All says that the filter selects no others in the binary.
	Owed []string
	All  bool
	// TearsDown says that its TestMain may work after m.Run. The binary is then started only to run tests, and Table is its listing.
	TearsDown bool
	Table     []string
	// Flags follow the run's own, and so take their place.
	Flags      []string
	Frameworks []Framework
	// Quarantined reports whether a test or subtest of this name may fail. It is nil if none of the package may.
	Quarantined func(name string) bool
}

// A Runner holds what is the same for every binary of a run.
type Runner struct {
	Jobs int
	// Timeout is go test's -timeout; zero means none.
	Timeout time.Duration
	// TestTimeout limits each top-level test likewise.
	TestTimeout time.Duration
	// Flags are the -test flags of a run, and Args the user's own, which a listing gets too.
	Flags, Args []string
	// Exec is the command that starts each binary, if there is one.
	Exec []string
	// Filter is what Flags says with -test.run and -test.skip.
	Filter inventory.Filter
	// Bench and Fuzz say that Flags holds -test.bench and -test.fuzz.
	Bench, Fuzz bool
	// FailFast starts no further binary after a failure.
	FailFast bool
	// Retries is how often a package is run again after a test has failed.
	Retries int
	// CoverDir takes the coverage profiles, or is empty.
	CoverDir string
	// Mark names a variable, unique to the run, by which its descendants are found.
	Mark string
}

func (r *Runner) command(t Target, flags ...string) proc.Command {
	return proc.Command{
		// Without -test.paniconexit0, os.Exit(0) in a test would be a pass.
		Args: slices.Concat(r.Exec, []string{t.Binary, "-test.paniconexit0", "-test.timeout=" + r.Timeout.String()}, flags, r.Args),
		Dir:  t.Folder,
		Env:  append(slices.Clip(t.Env), r.Mark+"="+t.Dir),

		Foreground: true,
	}
}

// selecting returns the flags by which a binary starts only the named functions. They follow the run's own, since the last counts.
func (r *Runner) selecting(names []string) []string {
	flags := []string{"-test.run=" + r.Filter.Only(names)}
	if r.Bench {
		flags = append(flags, "-test.bench="+r.Filter.Bench().Only(names))
	}
	if r.Fuzz && !slices.ContainsFunc(names, r.Filter.Fuzzes) {
		flags = append(flags, "-test.fuzz=")
	}
	return flags
}

// each does the work for every target, Jobs at a time and starting in order.
func (r *Runner) each(ctx context.Context, targets []Target, work func(ctx context.Context, i int) error) error {
	group, inner := fault.WithContext(ctx)
	group.SetLimit(r.Jobs)
	for i := range targets {
		group.Go(func() error {
			if inner.Err() != nil {
				return nil
			}
			return work(inner, i)
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}

// EndStrays ends the descendants that left their process groups, and names
// them by the folder of the package that started them.
func (r *Runner) EndStrays() map[string][]string { return proc.EndMarked(r.Mark) }

// addCoverage gives an execution a coverage folder and a profile of its own.
func (r *Runner) addCoverage(command *proc.Command, t Target) error {
	if r.CoverDir == "" {
		return nil
	}
	dir, err := os.MkdirTemp(r.CoverDir, "")
	if err != nil {
		return err
	}
	command.Args = slices.Insert(command.Args, len(r.Exec)+1, "-test.gocoverdir="+dir, "-test.coverprofile="+dir+".out")
	command.Env = append(command.Env, "GOCOVERDIR="+dir)
	if meta, err := os.ReadFile(filepath.Join(filepath.Dir(t.Binary), gotool.CoverMetaFile)); err == nil {
		return os.WriteFile(filepath.Join(dir, gotool.CoverMetaFile), meta, 0o666)
	}
	return nil
}
