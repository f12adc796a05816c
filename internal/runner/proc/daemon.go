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
	// groups holds the process group that the child started in, and the one that it may make for itself.
	groups []int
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
	d.cmd.SysProcAttr = ownGroup()
	d.cmd.WaitDelay = exitGrace

	if c.Foreground {
		release, err := d.joinLedGroup()
		if err != nil {
			return nil, err
		}
		defer release()
	}
	if err := d.cmd.Start(); err != nil {
		return nil, err
	}

	d.groups = append(d.groups, d.cmd.Process.Pid)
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

func (d *Daemon) signal(signal syscall.Signal) {
	for _, group := range d.groups {
		signalGroup(group, signal)
	}
}

// Abort terminates the child, then gives the rest of its group the same grace before killing it.
func (d *Daemon) Abort(grace time.Duration) {
	d.Terminate(grace)
	d.endGroup(grace)
}
