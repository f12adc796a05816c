package proc

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// groups is the job object that holds a child and its descendants. Windows ends them all
// when its handle is closed, and so when canonrun itself is killed.
type groups struct{ job windows.Handle }

func (g *groups) close() {
	if g.job != 0 {
		_ = windows.CloseHandle(g.job) // It is open.
		g.job = 0
	}
}

// startInGroup keeps the child suspended until it is in the job, so that it can start nothing outside.
// Windows has no background groups, so every child is in the foreground.
func (d *Daemon) startInGroup(bool) (err error) {
	joinOwnJob()
	if d.groups.job, err = newJob(); err != nil {
		return fmt.Errorf("making a job object for %s: %w", d.cmd.Path, err)
	}
	d.cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED}
	if err := d.cmd.Start(); err != nil {
		d.groups.close()
		return err
	}

	var resumeErr error
	err = d.cmd.Process.WithHandle(func(child uintptr) {
		// A job that canonrun is in may forbid this. The child then runs all the same, and only it can be ended.
		_ = windows.AssignProcessToJobObject(d.groups.job, windows.Handle(child))
		resumeErr = resumeProcess(child)
	})
	if err = cmp.Or(err, resumeErr); err != nil {
		d.signal(syscall.SIGKILL)
		_ = d.cmd.Wait() // It was killed.
		d.groups.close()
		return fmt.Errorf("starting %s: %w", d.cmd.Path, err)
	}
	return nil
}

// joinOwnJob puts this process into a job that ends with it. Else a kill would leave for ever a child that is not yet in its own.
var joinOwnJob = sync.OnceFunc(func() {
	if job, err := newJob(); err == nil {
		_ = windows.AssignProcessToJobObject(job, windows.CurrentProcess()) // Each child's own job covers all but that moment.
	}
})

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}

	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// Without BREAKAWAY_OK, a test could not start a process that asks to leave the job, as it can under go test.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	var pinner runtime.Pinner // The call takes the address as a number.
	pinner.Pin(&limits)
	defer pinner.Unpin()
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job) // It is open.
		return 0, err
	}
	return job, nil
}

// os/exec closes the handle of the child's thread, which ResumeThread would need.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func resumeProcess(process uintptr) error {
	if status, _, _ := ntResumeProcess.Call(process); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// signal ends the child and its descendants: Windows has no gentler signal for them.
func (d *Daemon) signal(syscall.Signal) {
	// They may be gone already.
	_ = windows.TerminateJobObject(d.groups.job, 1)
	_ = d.cmd.Process.Kill()
}

// suspend and resume are never called: Windows does not suspend jobs.
func (*Daemon) suspend() {}

func (*Daemon) resume() {}

// endGroup is for after the child's exit. It waits up to patience for the rest of the job, then ends those and returns their names.
func (d *Daemon) endGroup(patience time.Duration) []string {
	isEmpty := func() bool { return len(d.groups.members()) == 0 }
	if poll(patience, isEmpty) {
		return nil
	}

	survivors := d.groups.members()
	d.signal(syscall.SIGKILL)
	poll(stopGrace, isEmpty) // Until they are gone, their files and folders cannot be removed.
	return survivors
}

// End waits up to patience for the child's descendants to exit, then ends the rest and returns their names.
func (d *Daemon) End(_ string, patience time.Duration) []string {
	defer d.groups.close()
	return d.endGroup(max(patience, exitGrace))
}

// members returns the sorted names of the programs that run in the job.
func (g *groups) members() (names []string) {
	// This is JOBOBJECT_BASIC_PROCESS_ID_LIST. Of a larger job it takes as many as fit.
	list := new(struct {
		assigned, listed uint32
		pids             [256]uintptr
	})
	var pinner runtime.Pinner
	pinner.Pin(list)
	defer pinner.Unpin()
	_ = windows.QueryInformationJobObject(g.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(list)), uint32(unsafe.Sizeof(*list)), nil)

	for _, pid := range list.pids[:list.listed] {
		// Windows itself starts a conhost for a child that has no console to inherit.
		if name := programOf(uint32(pid)); name != "" && !strings.EqualFold(name, "conhost.exe") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// programOf returns "" for a process that is gone, or that may not be asked.
func programOf(pid uint32) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()

	path := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(path))
	if err := windows.QueryFullProcessImageName(process, 0, &path[0], &size); err != nil {
		return ""
	}
	return filepath.Base(windows.UTF16ToString(path[:size]))
}

// EndMarked finds nothing: only Linux shows the environment of other processes.
func EndMarked(string) map[string][]string { return nil }

// HasFamily cannot rule out that a descendant still runs, as one may have left the job.
func (*Daemon) HasFamily(string) bool { return true }

func hadChildren(int) bool { return false }
