//go:build unix && !linux

package proc

import (
	"context"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func processes() []process {
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	table, _ := exec.CommandContext(ctx, "/bin/ps", "-A", "-o", "pid=", "-o", "pgid=", "-o", "stat=", "-o", "comm=").Output()
	var all []process
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 3 && !strings.HasPrefix(fields[2], "Z") {
			pid, pidErr := strconv.Atoi(fields[0])
			group, groupErr := strconv.Atoi(fields[1])
			if pidErr == nil && groupErr == nil {
				all = append(all, process{pid: pid, group: group, name: path.Base(strings.Join(fields[3:], " "))})
			}
		}
	}
	return all
}

func marked(string) []process { return nil }

func hadChildren(int) bool { return false }
