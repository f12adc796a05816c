package proc

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownGroup also has the kernel end the child if canonrun itself is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func processes() []process {
	entries, _ := os.ReadDir("/proc") // Without /proc there is nothing to name.
	var all []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		data, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The line is "pid (name) state parent group ...", and the name may hold anything.
		stat := string(data)
		open := strings.IndexByte(stat, '(')
		end := strings.LastIndexByte(stat, ')')
		if err != nil || open < 0 || end < open {
			continue
		}
		if fields := strings.Fields(stat[end+1:]); len(fields) > 2 && fields[0] != "Z" {
			group, _ := strconv.Atoi(fields[2])
			all = append(all, process{pid: pid, group: group, name: stat[open+1 : end]})
		}
	}
	return all
}

func marked(variable string) []process {
	var found []process
	for _, p := range processes() {
		environ, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/environ") // Other users' are closed.
		for entry := range strings.SplitSeq(string(environ), "\x00") {
			if value, ok := strings.CutPrefix(entry, variable+"="); ok {
				p.mark = value
				found = append(found, p)
				break
			}
		}
	}
	return found
}

// hadChildren waits for a child to exit, and leaves it to be reaped. Until then the kernel counts the page faults
// of the children that it waited for, and no program starts without one.
func hadChildren(pid int) bool {
	for unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // Without /proc it cannot be ruled out.
	const childFaults = 8                                          // counted from the state, which follows the name
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	return len(fields) <= childFaults || fields[childFaults] != "0"
}
