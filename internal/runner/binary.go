package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// convert passes what produce writes through the toolchain's test2json. The
// converter outlasts an interrupt, so that the last events are not lost.
func convert(ctx context.Context, t Target, produce func(io.Writer) error, each func(line []byte) error) error {
	input, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	converter := fault.NewGroup()
	converter.Go(func() error {
		var stderr events.Excerpt
		exit, err := proc.Run(context.WithoutCancel(ctx), proc.Command{
			Args: []string{t.Converter, "-t", "-p", t.Package}, Env: t.Env,
			Stdin: input, Stdout: &events.Lines{Each: each}, Stderr: &stderr, Linger: time.Minute,
		})
		input.Close() // Should the converter die, writes to it must fail and not block.
		if err == nil && !exit.OK() {
			err = fmt.Errorf("test2json %s: %s", exit, stderr.String())
		}
		return err
	})
	err = errors.Join(produce(feed), feed.Close())
	return errors.Join(converter.Wait(), err)
}

// marker starts each line that package testing means for the converter.
const marker = "\x16"

// runBinary writes the binary's output, then the closing lines that go test adds. It also returns the seconds that it took.
// Closing expired ends the binary as its deadline would.
func (r *Runner) runBinary(
	ctx context.Context, t Target, only []string, expired <-chan struct{}, to io.Writer,
) (proc.Exit, float64, error) {
	flags := slices.Concat([]string{"-test.v=test2json"}, r.Flags, t.Flags)
	if only != nil {
		flags = append(flags, r.selecting(only)...)
	}
	command := r.command(t, flags...)
	if err := r.addCoverage(&command, t); err != nil {
		return proc.Exit{}, 0, err
	}
	command.Stdout = to
	command.Expired = expired

	// go's own limits: -test.timeout covers neither TestMain nor a child that holds the output.
	command.Linger = time.Minute
	if r.Timeout > 0 {
		command.Linger = max(5*time.Second, r.Timeout/10)
	}
	if r.Timeout > 0 && !r.Bench && !r.Fuzz { // -test.timeout does not cover those, so neither does go.
		command.Deadline = r.Timeout + max(time.Minute, command.Linger)
	}

	began := time.Now()
	exit, err := proc.Run(ctx, command)
	elapsed := time.Since(began).Round(time.Millisecond).Seconds()
	if err != nil {
		return exit, elapsed, err
	}

	_, err = io.WriteString(to, closingLines(t.Package, command, exit, elapsed))
	return exit, elapsed, err
}

// closingLines returns what go test prints once a binary has ended.
func closingLines(pkg string, command proc.Command, exit proc.Exit, elapsed float64) string {
	// An empty name keeps the closing event from taking that of a test that is still open.
	closing := marker + "=== NAME  \n"
	switch {
	case exit.HeldOutput:
		closing += fmt.Sprintf("*** Test I/O incomplete %v after exiting.\n", command.Linger)
	case exit.TimedOut && isClosed(command.Expired):
		closing += "*** Test killed: one test ran too long.\n"
	case exit.TimedOut:
		closing += fmt.Sprintf("*** Test killed: ran too long (%v).\n", command.Deadline)
	case exit.Signal != "":
		closing += "signal: " + exit.Signal + "\n"
	}
	if exit.OK() && !exit.HeldOutput {
		return closing + fmt.Sprintf("ok  \t%s\t%.3fs\n", pkg, elapsed)
	}
	return closing + fmt.Sprintf("%sFAIL\t%s\t%.3fs\n", marker, pkg, elapsed)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
