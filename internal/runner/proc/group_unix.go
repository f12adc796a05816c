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
	// mark is the value of the variable that it was found by.
	mark string
}

func signalGroup(group int, sig syscall.Signal) {
	_ = syscall.Kill(-group, sig) // An empty group is what the caller wants.
}

// follow has the child start in a new group that it does not lead, since a leader may not call setsid.
// An idle shell leads the group until release, and the group outlasts it.
func (d *Daemon) follow() (release func(), err error) {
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

// endGroup ends and names what is left of the group once the child has exited.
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

func (d *Daemon) family(mark string) []process {
	return append(d.members(), slices.DeleteFunc(marked(mark), d.holds)...)
}

func (d *Daemon) holds(p process) bool { return slices.Contains(d.groups, p.group) }

func (d *Daemon) members() []process {
	if !slices.ContainsFunc(d.groups, func(group int) bool { return syscall.Kill(-group, 0) == nil }) {
		return nil
	}
	return slices.DeleteFunc(processes(), func(p process) bool { return !d.holds(p) })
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

// end gives the processes that find returns patience to exit, then kills them.
func end(patience time.Duration, find func() []process) []process {
	if goneWithin(patience, find) {
		return nil
	}
	survivors := find()
	goneWithin(stopGrace, func() []process {
		left := find()
		for _, p := range left {
			_ = syscall.Kill(p.pid, syscall.SIGKILL) // It may be gone already.
		}
		return left
	})
	return survivors
}

func goneWithin(limit time.Duration, find func() []process) bool {
	// Each look reads the whole process table, so the pauses grow.
	for began := time.Now(); len(find()) > 0; time.Sleep(10*time.Millisecond + time.Since(began)/20) {
		if time.Since(began) > limit {
			return false
		}
	}
	return true
}
