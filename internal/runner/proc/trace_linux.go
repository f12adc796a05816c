//go:build amd64 || arm64

package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Trace runs a Go program under ptrace, with its output discarded, and returns the paths that it read once its runtime was up.
// An error means that they are not all known. The command must have a deadline.
func Trace(ctx context.Context, c Command) ([]Access, error) {
	runtime.LockOSThread() // The kernel takes requests only from the thread that started the child.
	defer runtime.UnlockOSThread()
	ctx, cancel := context.WithTimeout(ctx, c.Deadline)
	defer cancel()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	cmd.SysProcAttr = ownGroup()
	cmd.SysProcAttr.Ptrace = true
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("it cannot be traced here: %w", errors.Unwrap(err))
	}
	defer cmd.Process.Release() //nolint:errcheck // The tracer has waited for it.
	t := &tracer{pid: cmd.Process.Pid}
	defer context.AfterFunc(ctx, func() { signalGroup(t.pid, unix.SIGKILL) })()
	err := t.follow()
	return t.accesses, err
}

type tracer struct {
	pid int
	// started says that the options are set, and passed that the program exited with status 0.
	started, passed bool
	// threaded says that it has a second thread. Until then only the dynamic loader and the runtime have run.
	threaded bool
	accesses []Access
}

// follow returns when the process group is gone, and kills it at the first problem.
func (t *tracer) follow() (problem error) {
	for {
		var status unix.WaitStatus
		switch thread, err := unix.Wait4(-t.pid, &status, unix.WALL, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil && t.passed:
			return problem
		case err != nil:
			return cmp.Or(problem, errors.New("it fails when no test is selected"))
		case !status.Stopped():
			t.passed = t.passed || thread == t.pid && status.ExitStatus() == 0
		default:
			signal, err := t.stopped(thread, status)
			if err != nil && !errors.Is(err, unix.ESRCH) { // A thread can vanish at any moment, as the process exits.
				problem = cmp.Or(problem, err)
				signalGroup(t.pid, unix.SIGKILL)
			}
			_ = unix.PtraceSyscall(thread, int(signal))
		}
	}
}

// stopped deals with a thread that waits for the tracer, and returns the signal that is to reach it.
func (t *tracer) stopped(thread int, status unix.WaitStatus) (unix.Signal, error) {
	const atSystemCall = unix.SIGTRAP | 0x80
	switch signal := status.StopSignal(); {
	case !t.started:
		t.started = true
		return 0, unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL|
			unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACEFORK|unix.PTRACE_O_TRACEVFORK|unix.PTRACE_O_TRACEEXEC)
	case signal == atSystemCall && t.threaded:
		return 0, t.systemCall(thread)
	case status.TrapCause() == unix.PTRACE_EVENT_CLONE:
		t.threaded = true
	case status.TrapCause() > 0:
		return 0, errors.New("it starts a process")
	case signal != atSystemCall && signal != unix.SIGSTOP: // Each new thread begins with SIGSTOP.
		return signal, nil
	}
	return 0, nil
}

// callInfo is the kernel's struct ptrace_syscall_info, as it is on entry to a call.
type callInfo struct {
	op     uint8
	arch   uint32
	_      [2]uint64
	number uint64
	args   [6]uint64
}

// systemCall knows the calls through which package os reads, on these two architectures.
func (t *tracer) systemCall(thread int) error {
	var call callInfo
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread),
		unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	switch {
	case errno != 0:
		return fmt.Errorf("it cannot be traced here: %w", errno)
	case call.op != unix.PTRACE_SYSCALL_INFO_ENTRY:
		return nil
	case call.arch != unix.AUDIT_ARCH_X86_64 && call.arch != unix.AUDIT_ARCH_AARCH64:
		return errors.New("it is built for another architecture")
	}
	switch call.number {
	case unix.SYS_CHDIR, unix.SYS_FCHDIR:
		return errors.New("it changes its folder")
	case unix.SYS_OPENAT, unix.SYS_OPENAT2:
		if call.number == unix.SYS_OPENAT2 || call.args[2]&unix.O_ACCMODE != unix.O_WRONLY {
			return t.add(thread, call, true)
		}
	case unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_READLINKAT, unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2:
		return t.add(thread, call, false)
	}
	return nil
}

// add takes a call whose first arguments are an open folder and a path from there.
func (t *tracer) add(thread int, call callInfo, opened bool) error {
	var name []byte
	for !slices.Contains(name, 0) && len(name) < unix.PathMax {
		word := make([]byte, 8-(call.args[1]+uint64(len(name)))%8) // An aligned word never crosses into a page that is not mapped.
		if _, err := unix.PtracePeekData(thread, uintptr(call.args[1])+uintptr(len(name)), word); err != nil {
			return err
		}
		name = append(name, word...)
	}
	path := unix.ByteSliceToString(name)
	if folder := int32(call.args[0]); path != "" && folder != unix.AT_FDCWD && !filepath.IsAbs(path) {
		from, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, folder))
		if err != nil {
			return errors.New("it reads from a folder without a name")
		}
		path = filepath.Join(from, path)
	}
	if path != "" {
		t.accesses = append(t.accesses, Access{path, opened})
	}
	return nil
}
