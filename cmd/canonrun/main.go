// Canonrun proves that every test that was written is a test that ran.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/runner/secrets"
)

// A status is the process's exit status.
type status int

const (
	statusPassed  status = 0
	statusFailed  status = 1
	statusRefused status = 2
	statusBroken  status = 3
	// statusSignal is added to the number of the signal that interrupted a run.
	statusSignal status = 128
)

// A process is what a command gets from the outside.
type process struct {
	args, environ         []string
	stdin, stdout, stderr *os.File
}

func (p process) getenv(name string) string { return proc.Getenv(p.environ, name) }

// interactive reports whether standard error is a terminal that can be drawn on.
func (p process) interactive() bool {
	return p.getenv("TERM") != "dumb" && takesEscapes(p.stderr)
}

func (p process) style() report.Style {
	return report.Style{Colour: p.interactive() && p.getenv("NO_COLOR") == ""}
}

// streams returns the files that the output is redirected to.
func (p process) streams() (streams []fs.FileInfo) {
	for _, stream := range []*os.File{p.stdout, p.stderr} {
		if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() {
			streams = append(streams, info)
		}
	}
	return streams
}

func main() {
	// Nothing can catch a fatal error of the runtime. This makes it abort the process, and not exit 2 as a refusal does.
	debug.SetTraceback("crash")

	os.Exit(int(run(interruptible(), process{os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr})))
}

// run does what the arguments ask, prints any error, and returns the exit status.
func run(ctx context.Context, p process) status {
	var result status
	err := fault.Catch(func() (err error) {
		result, err = dispatch(ctx, p.args, p)
		return err
	})

	// A signal that came too late to cut anything short does not change the status.
	cutShort := err != nil || result == statusSignal
	if interrupt, ok := errors.AsType[gate.Interrupt](context.Cause(ctx)); ok && cutShort {
		if err != nil {
			fmt.Fprintln(p.stderr, "canonrun:", interrupt)
		}
		return statusSignal + status(interrupt.Signal)
	}

	if err != nil {
		showError(p, err, secrets.NewMasker(p.environ, p.args))
		return errorStatus(err)
	}
	return result
}

func showError(p process, err error, masker *secrets.Masker) {
	if refusal, ok := errors.AsType[lock.Refusal](err); ok {
		fmt.Fprintln(p.stderr, masker.Text(report.Findings(refusal.Findings, p.style(), "`canonrun --collect-only --static`")))
	}
	fmt.Fprintln(p.stderr, "canonrun:", report.Safe(masker.Text(err.Error())))
	if errors.Is(err, syscall.ENOSPC) {
		fmt.Fprintln(p.stderr, "Free some space there: `canonrun clean` and `go clean -cache` empty the two caches.")
	}
}

// errorStatus tells input that canonrun refuses from a failure of its own.
func errorStatus(err error) status {
	switch {
	case errors.As(err, new(*fault.Error)):
		return fault.Status
	case errors.As(err, new(flags.UsageError)),
		errors.As(err, new(lock.Refusal)),
		errors.As(err, new(verify.Unsound)),
		errors.Is(err, evidence.ErrTaken):
		return statusRefused
	}
	return statusBroken
}
