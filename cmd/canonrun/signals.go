package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// interruptible returns a context that the first signal ends. Later ones change
// nothing, so that the children are always ended and the evidence sealed.
func interruptible() context.Context {
	job := new(proc.Job)
	passOnSuspension(job)
	ctx, cancel := context.WithCancelCause(proc.WithJob(context.Background(), job))

	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		underNohup := s == syscall.SIGHUP && signal.Ignored(s)
		if !underNohup {
			signal.Notify(signals, s)
		}
	}
	// A closed pipe becomes a failed write. Ignoring the signal would be inherited by tests.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	go func() {
		number, _ := (<-signals).(syscall.Signal)
		var cause error = gate.Interrupt{Signal: number}
		if number == syscall.SIGQUIT {
			cause = fmt.Errorf("%w: %w", cause, proc.ErrQuit)
		}
		cancel(cause)
	}()
	return ctx
}
