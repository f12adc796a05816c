// Package proc runs child processes, each in a process group of its own and
// under a deadline, and ends whatever they leave behind.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"
)

const (
	// stopGrace is how long a process has between a request to stop and the kill.
	stopGrace = 2 * time.Second
	// exitGrace is how long a process that is already exiting may take before it counts as a survivor.
	exitGrace = 250 * time.Millisecond
)

// A Command describes one child.
type Command struct {
	// Args starts with the program.
	Args []string
	Dir  string
	// Env is the whole environment; of repeated names the last counts.
	Env   []string
	Stdin io.Reader
	// Stdout also takes standard error, through the same pipe, if Stderr is nil.
	Stdout, Stderr io.Writer
	// Deadline ends the child with a goroutine dump; zero means never. Time spent suspended does not count.
	Deadline time.Duration
	// Expired, once it is closed, ends the child in the same way.
	Expired <-chan struct{}
	// Linger is how long the output may stay open after the child has exited.
	Linger time.Duration
	// Foreground lets the child do what a member of a shell's foreground job can: call setsid, set the terminal's modes,
	// and get the SIGQUIT of Ctrl-\.
	Foreground bool
}

// An Exit says how a child ended.
type Exit struct {
	// Code is -1 if a signal ended the child.
	Code   int    `json:"code"`
	Signal string `json:"signal,omitempty"`
	// TimedOut and Stopped say that canonrun ended it: at its deadline, or on an interrupt.
	TimedOut bool `json:"timed_out,omitempty"`
	Stopped  bool `json:"stopped,omitempty"`
	// HeldOutput says that another process kept its output open.
	HeldOutput bool `json:"held_output,omitempty"`
	// Survivors names the processes that outlived it and were ended.
	Survivors []string `json:"survivors,omitempty"`
	// Spawned says that it started a process and waited for it. It is always false outside Linux.
	Spawned bool `json:"-"`
}

// OK reports whether the child exited by itself with status 0.
func (e Exit) OK() bool { return e.Code == 0 && !e.TimedOut && !e.Stopped }

// ByItself reports whether the child chose its own exit status, whatever that was.
func (e Exit) ByItself() bool { return e.Code >= 0 && !e.TimedOut && !e.Stopped }

func (e Exit) String() string {
	switch {
	case e.TimedOut:
		return "ran past its deadline and was ended"
	case e.Stopped:
		return "was interrupted"
	case e.Signal != "":
		return "was ended by a signal (" + e.Signal + ")"
	}
	return fmt.Sprintf("exited with status %d", e.Code)
}

// Run runs the command to its end. When it returns, the child's process group
// is empty and nothing more is written to its writers. An error means that the
// child did not start, or that its output could not be written.
func Run(ctx context.Context, c Command) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}

	var out output
	child, leave, err := JobOf(ctx).start(c, &out)
	drained := out.closeChildEnds()
	if err != nil {
		return Exit{}, errors.Join(err, out.close())
	}
	defer leave()
	defer child.groups.close()

	exit := await(ctx, child, c)
	if !exit.TimedOut && !exit.Stopped {
		exit.HeldOutput = out.staysOpen(ctx, drained, max(c.Linger, exitGrace))
	}

	exit.Survivors = child.endGroup(exitGrace)
	// Take the last output, but only briefly: a process that left the group may hold the pipe for ever.
	out.staysOpen(context.WithoutCancel(ctx), drained, exitGrace)
	return exit, out.close()
}

func start(c Command, out *output) (*Daemon, error) {
	stdout, err := out.pipe(c.Stdout)
	if err != nil {
		return nil, err
	}
	stderr := stdout
	if c.Stderr != nil {
		stderr, err = out.pipe(c.Stderr)
		if err != nil {
			return nil, err
		}
	}

	// A program that was just written is busy while another child, between fork and exec, still has the file open.
	const maxRetries = 100
	for retries := 0; ; retries++ {
		child, err := launch(c, stdout, stderr)
		if !errors.Is(err, syscall.ETXTBSY) || retries == maxRetries {
			return child, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// await waits for the child to exit, and stops it at the deadline or on an interrupt.
func await(ctx context.Context, child *Daemon, c Command) Exit {
	var expired <-chan struct{}
	if c.Deadline > 0 {
		timer, cancel := WithTimeout(context.WithoutCancel(ctx), c.Deadline)
		defer cancel()
		expired = timer.Done()
	}
	var timedOut, stopped bool
	select {
	case <-child.exited:
	case <-expired:
		timedOut = true
		child.stop(syscall.SIGQUIT, stopGrace)
	case <-c.Expired:
		timedOut = true
		child.stop(syscall.SIGQUIT, stopGrace)
	case <-ctx.Done():
		stopped = true
		if c.Foreground && errors.Is(context.Cause(ctx), ErrQuit) {
			child.stop(syscall.SIGQUIT, stopGrace)
		} else {
			child.Terminate(stopGrace)
		}
	}

	exit, _ := child.Exit()
	exit.TimedOut = timedOut
	exit.Stopped = stopped
	return exit
}

// A Failure is a program that ran and did not exit 0.
type Failure struct {
	Command string
	Exit    Exit
	Stderr  string
}

func (f *Failure) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", f.Command, f.Exit, f.Stderr), ": ")
}

// Output runs the command and returns its standard output, with a *Failure if
// it did not exit 0.
func Output(ctx context.Context, c Command) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	c.Stdout = &stdout
	c.Stderr = &stderr
	exit, err := Run(ctx, c)
	switch {
	case err != nil:
		return nil, err
	case exit.Stopped:
		return nil, ctx.Err()
	case !exit.OK():
		name := strings.Join(c.Args[:min(2, len(c.Args))], " ")
		return stdout.Bytes(), &Failure{Command: name, Exit: exit, Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), nil
}
