//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// passOnSuspension has Ctrl-Z suspend the whole job.
func passOnSuspension(job *proc.Job) {
	// In the group that leads the session, as under `ssh -t` or `docker run`, no shell could continue it.
	// There the kernel discards the signal, unless it is caught.
	session, _ := unix.Getsid(0)
	if group, _ := unix.Getpgid(0); group == session {
		return
	}

	requests := make(chan os.Signal, 1)
	signal.Notify(requests, syscall.SIGTSTP)
	go func() {
		defer fault.Exit()
		for range requests {
			job.Suspend(func() {
				stopUntilContinued()
				if len(requests) > 0 { // Ctrl-Z was pressed twice.
					<-requests
				}
			})
		}
	}()
}

// stopUntilContinued uses SIGSTOP, since Go cannot give SIGTSTP its default action back.
func stopUntilContinued() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}
