//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package watch

import "syscall"

// spareDescriptors is how many the watches may take: kqueue holds one open for each file of a watched folder.
// Go has raised the limit as far as the system allows. Half of it is left to the runs.
func spareDescriptors() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return 0
	}
	return int(limit.Cur / 2)
}
