//go:build unix

package subject

import (
	"os"
	"syscall"
	"testing"
)

func TestNoDescriptors(t *testing.T) {
	for fd := 3; fd < 100; fd++ {
		syscall.Close(fd)
	}
	syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{})
}

func TestExec(t *testing.T) { syscall.Exec("/bin/sh", []string{"sh", "-c", ":"}, nil) }

func TestLostFolder(t *testing.T) {
	dir := t.TempDir()
	os.Chdir(dir)
	os.Remove(dir)
	os.Stat("../x")
}
