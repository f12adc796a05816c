package proc

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// signalGroup ends the process and its descendants: Windows has no gentler signal for them.
func signalGroup(pid int, _ syscall.Signal) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*stopGrace)
	defer cancel()
	_ = exec.CommandContext(ctx, "taskkill", "/T", "/F", "/PID", strconv.Itoa(pid)).Run() // It may be gone already.
}

// suspend and resume are never called: Windows does not suspend jobs.
func (*Daemon) suspend() {}

func (*Daemon) resume() {}

// joinLedGroup has nothing to do: Windows has neither setsid nor background groups.
func (*Daemon) joinLedGroup() (release func(), err error) { return func() {}, nil }

// endGroup finds nothing: Windows forgets a tree once its top has exited.
func (*Daemon) endGroup(time.Duration) []string { return nil }

// EndMarked finds nothing: only Linux shows the environment of other processes.
func EndMarked(string) map[string][]string { return nil }

// End finds nothing, like endGroup and EndMarked.
func (*Daemon) End(string, time.Duration) []string { return nil }

// HasFamily cannot rule out that a descendant still runs.
func (*Daemon) HasFamily(string) bool { return true }

func hadChildren(int) bool { return false }
