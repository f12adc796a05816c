//go:build unix

package proc

import (
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A process is a live entry of the process table, never a zombie.
type process struct {
	pid, group int
	// name is the program alone: arguments can hold secrets.
	name string
	// mark is the value of the environment variable that it was found by, if it was.
	mark string
}

// groups holds the process group that a child started in, and the one that it may make for itself.
type groups []int

// close has nothing to do: a process group needs no handle.
func (groups) close() {}

func (d *Daemon) startInGroup(foreground bool) error {
	d.cmd.SysProcAttr = ownGroup()
	if foreground {
		release, err := d.joinLedGroup()
		if err != nil {
			return err
		}
		defer release()
	}
	if err := d.cmd.Start(); err != nil {
		return err
	}
	d.groups = append(d.groups, d.cmd.Process.Pid)
	return nil
}

func (d *Daemon) signal(signal syscall.Signal) {
	for _, group := range d.groups {
		_ = syscall.Kill(-group, signal) // An empty group is what the caller wants.
	}
}

func (d *Daemon) suspend() { d.signal(syscall.SIGTSTP) }

func (d *Daemon) resume() { d.signal(syscall.SIGCONT) }

// joinLedGroup has the child start in a new group that another process leads, since a group's leader may not call setsid.
// The leader is an idle shell, which release ends once the child has started. The group outlasts it.
func (d *Daemon) joinLedGroup() (release func(), err error) {
	// The terminal stops a background group that touches it, unless the group ignores these. Children inherit that.
	signal.Ignore(syscall.SIGTTOU, syscall.SIGTTIN)

	leader := exec.Command("/bin/sh")
	leader.Env = []string{}
	leader.SysProcAttr = ownGroup()
	input, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}

	d.cmd.SysProcAttr.Pgid = leader.Process.Pid
	d.groups = []int{leader.Process.Pid}
	return func() {
		input.Close()
		_ = leader.Process.Kill()
		_ = leader.Wait() // It was killed.
	}, nil
}

// endGroup is for after the child's exit. It waits up to patience for the rest of the group, then kills those and returns their names.
func (d *Daemon) endGroup(patience time.Duration) []string { return namesOf(end(patience, d.members)) }

// End waits up to patience for the child's descendants to exit, then kills the rest and returns their names.
// Those that left the group are found by the environment variable named mark.
func (d *Daemon) End(mark string, patience time.Duration) []string {
	return namesOf(end(max(patience, exitGrace), func() []process { return d.family(mark) }))
}

// HasFamily reports whether any process that End would find may still run.
// It is always true outside Linux, where marked processes cannot be seen.
func (d *Daemon) HasFamily(mark string) bool {
	return runtime.GOOS != "linux" || len(d.family(mark)) > 0
}

// family returns the processes in the child's groups, and those elsewhere whose environment has the variable named mark.
func (d *Daemon) family(mark string) []process {
	return append(d.members(), slices.DeleteFunc(marked(mark), d.isMember)...)
}

func (d *Daemon) isMember(p process) bool { return slices.Contains(d.groups, p.group) }

// members returns the processes in the child's groups.
func (d *Daemon) members() []process {
	// Signal 0 tells whether a group exists, far more cheaply than the process table does.
	exists := func(group int) bool { return syscall.Kill(-group, 0) == nil }
	if !slices.ContainsFunc(d.groups, exists) {
		return nil
	}
	return slices.DeleteFunc(processes(), func(p process) bool { return !d.isMember(p) })
}

func namesOf(found []process) (names []string) {
	for _, p := range found {
		names = append(names, p.name)
	}
	slices.Sort(names)
	return names
}

// EndMarked ends the processes whose environment holds the variable, which
// finds those that left their group. It returns their names by the variable's
// value. Only Linux shows the environment of other processes.
func EndMarked(variable string) map[string][]string {
	byValue := map[string][]string{}
	for _, p := range end(exitGrace, func() []process { return marked(variable) }) {
		byValue[p.mark] = append(byValue[p.mark], p.name)
	}
	return byValue
}

// end waits up to patience for the processes that find returns to exit. It kills those that are left, and returns them.
func end(patience time.Duration, find func() []process) []process {
	if poll(patience, func() bool { return len(find()) == 0 }) {
		return nil
	}

	survivors := find()
	// One kill is not enough: a survivor may have started another process meanwhile.
	poll(stopGrace, func() bool {
		left := find()
		for _, p := range left {
			_ = syscall.Kill(p.pid, syscall.SIGKILL) // It may be gone already.
		}
		return len(left) == 0
	})
	return survivors
}
