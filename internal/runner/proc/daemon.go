package proc

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/canonrun/canonrun/internal/fault"
)

// A Daemon is a child that is left running, and whose descendants may outlive it on purpose.
type Daemon struct {
	cmd    *exec.Cmd
	exited chan struct{}
	groups groups
	// spawned becomes Exit.Spawned. It may be read only once exited is closed.
	spawned bool
}

// Start starts the command with all its output in log. It has no deadline: the caller must End it.
func Start(c Command, log *os.File) (*Daemon, error) {
	return launch(c, log, log)
}

// launch starts the child in a new process group.
func launch(c Command, stdout, stderr *os.File) (*Daemon, error) {
	d := &Daemon{cmd: exec.Command(c.Args[0], c.Args[1:]...), exited: make(chan struct{})}
	d.cmd.Dir = c.Dir
	d.cmd.Env = c.Env
	d.cmd.Stdin = c.Stdin
	d.cmd.Stdout = stdout
	d.cmd.Stderr = stderr
	d.cmd.WaitDelay = exitGrace
	if err := d.startInGroup(c.Foreground); err != nil {
		return nil, err
	}

	go func() {
		defer fault.Exit()
		d.spawned = hadChildren(d.cmd.Process.Pid)
		_ = d.cmd.Wait() // ProcessState holds the answer.
		close(d.exited)
	}()
	return d, nil
}

// Exited is closed once the child itself has exited.
func (d *Daemon) Exited() <-chan struct{} { return d.exited }

// Exit reports how the child ended, if it has.
func (d *Daemon) Exit() (Exit, bool) {
	select {
	case <-d.exited:
		exit := Exit{Code: d.cmd.ProcessState.ExitCode(), Spawned: d.spawned}
		if status, ok := d.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			exit.Signal = status.Signal().String()
		}
		return exit, true
	default:
		return Exit{}, false
	}
}

// Terminate asks the whole group to stop, and kills the child if it has not within grace.
func (d *Daemon) Terminate(grace time.Duration) { d.stop(syscall.SIGTERM, grace) }

// stop sends a signal to the child's groups, kills them if the child is still there after grace, and returns once it has exited.
func (d *Daemon) stop(signal syscall.Signal, grace time.Duration) {
	d.signal(signal)
	select {
	case <-d.exited:
	case <-time.After(grace):
		d.signal(syscall.SIGKILL)
		_ = d.cmd.Process.Kill() // It may have left its group.
		<-d.exited
	}
}

// Abort terminates the child, then gives the rest of its group the same grace before killing it.
func (d *Daemon) Abort(grace time.Duration) {
	d.Terminate(grace)
	d.endGroup(grace)
}

// poll calls done until it returns true, and reports whether that happened within the limit.
func poll(limit time.Duration, done func() bool) bool {
	began := time.Now()
	for !done() {
		waited := time.Since(began)
		if waited > limit {
			return false
		}
		time.Sleep(10*time.Millisecond + waited/20) // A call may read the whole process table, so the pauses grow.
	}
	return true
}
