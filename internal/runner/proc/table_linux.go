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

// Indexes into the fields that readStat returns. proc_pid_stat(5) calls them state, pgrp and cminflt.
const (
	statState       = 0
	statGroup       = 2
	statChildFaults = 8
)

// readStat returns a process's name and the fields that follow it in /proc/PID/stat, or no fields if that cannot be read.
func readStat(pid int) (name string, fields []string) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return "", nil
	}
	// The line is "pid (name) state parent group ...", and the name may hold anything.
	_, rest, _ := strings.Cut(string(data), "(")
	end := strings.LastIndexByte(rest, ')')
	if end < 0 {
		return "", nil
	}
	return rest[:end], strings.Fields(rest[end+1:])
}

func processes() []process {
	entries, _ := os.ReadDir("/proc") // Without /proc there is nothing to name.
	var all []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		name, fields := readStat(pid)
		if len(fields) > statGroup && fields[statState] != "Z" {
			group, _ := strconv.Atoi(fields[statGroup])
			all = append(all, process{pid: pid, group: group, name: name})
		}
	}
	return all
}

// marked returns the processes whose environment holds the variable.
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

// hadChildren waits for a child to exit, without reaping it, and reports whether it waited for a child of its own.
// Until it is reaped the kernel shows the page faults of such children, and no program starts without a page fault.
func hadChildren(pid int) bool {
	for unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
	_, fields := readStat(pid)
	if len(fields) <= statChildFaults {
		return true // Without /proc it cannot be ruled out.
	}
	return fields[statChildFaults] != "0"
}
