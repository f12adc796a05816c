package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	interruptGrace = 15 * time.Second      // lets canonrun end its children and seal
	memoryInterval = 20 * time.Millisecond // rare enough not to disturb the timing
	tailLines      = 20
)

// A sample is one finished command.
type sample struct {
	elapsed time.Duration
	status  int
	peakKiB int64 // without children; 0 where the platform does not tell
	stderr  string
}

// interruptible returns a command that is interrupted when ctx ends. Killing it
// at once would orphan its children.
func interruptible(ctx context.Context, dir string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.WaitDelay = interruptGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// timeCommand runs a command in dir with stdout discarded, and with its cache and stderr in
// work, so that no reader of a pipe competes with it. A non-zero exit status is not an error.
func timeCommand(ctx context.Context, dir, work string, args []string, env ...string) (sample, error) {
	file, err := os.Create(filepath.Join(work, "stderr"))
	if err != nil {
		return sample{}, err
	}
	defer file.Close()
	cmd := interruptible(ctx, dir, args)
	cmd.Env = append(cmd.Environ(), "CANONRUN_CACHE="+filepath.Join(work, "cache"), "CANONRUN_OUT=")
	cmd.Env = append(cmd.Env, env...)
	cmd.Stderr = file

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return sample{}, err
	}
	exited := make(chan struct{})
	peak := make(chan int64, 1)
	go func() { peak <- watchMemory(cmd.Process.Pid, exited) }()
	err = cmd.Wait()
	elapsed := time.Since(start)
	close(exited)
	if _, ok := errors.AsType[*exec.ExitError](err); err != nil && !ok {
		return sample{}, err
	}
	stderr, err := os.ReadFile(file.Name())
	return sample{elapsed: elapsed, status: cmd.ProcessState.ExitCode(), peakKiB: <-peak, stderr: string(stderr)}, err
}

// watchMemory returns the highest resident size of pid, in KiB, that it saw
// before exited was closed. It polls because the figure from wait4 includes
// children, and so would be the linker's.
func watchMemory(pid int, exited <-chan struct{}) int64 {
	var peak int64
	for {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if err != nil {
			return peak
		}
		peak = max(peak, highWaterKiB(string(status)))
		select {
		case <-exited:
			return peak
		case <-time.After(memoryInterval):
		}
	}
}

// highWaterKiB reads VmHWM from the text of /proc/PID/status. A process that
// has exited has none, which gives 0.
func highWaterKiB(status string) int64 {
	_, rest, _ := strings.Cut(status, "\nVmHWM:")
	var kib int64
	_, _ = fmt.Sscan(rest, &kib) // Without a number it stays 0.
	return kib
}

// tail returns the last lines of output, indented to follow an error message.
func tail(output string) string {
	output = strings.TrimSpace(output)
	if output == "" {
		return ""
	}
	lines := strings.Split(output, "\n")
	return "\n\t" + strings.Join(lines[max(0, len(lines)-tailLines):], "\n\t")
}
