package runner

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/framework"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// A Watcher follows a run. Its methods are called from several goroutines.
type Watcher interface {
	// ShowsEvents reports whether it shows any, and so whether holding them back matters.
	ShowsEvents() bool
	// Event gets each line as it happens.
	Event(line []byte, e events.Event)
	// Finished gets an execution with its results, and a reader of the events that were not held back.
	Finished(x observation.Execution, log *events.Log, replay io.Reader)
	// Late gets the lines that were held back.
	Late(line []byte, e events.Event)
}

// A Session is where a run's events go.
type Session struct {
	Journal *Journal
	Watcher Watcher
	// Spool is a folder for the events of binaries that are still running.
	Spool string
	// Hold reports that events may hold a secret, and must wait for Release.
	Hold func() bool
}

// Run runs the binaries, starting them in the order given. After an interrupt
// it returns what did run, with the context's error.
func (r *Runner) Run(ctx context.Context, targets []Target, s Session) ([]observation.Execution, error) {
	var mu sync.Mutex
	var executions []observation.Execution
	var failed atomic.Bool
	err := r.each(ctx, targets, func(ctx context.Context, i int) error {
		if r.FailFast && failed.Load() {
			return nil
		}
		p := packageRun{Runner: r, Session: s, target: targets[i]}
		bad, err := p.run(ctx)
		if bad {
			failed.Store(true)
		}
		mu.Lock()
		defer mu.Unlock()
		executions = append(executions, p.executions...)
		return err
	})
	slices.SortFunc(executions, func(a, b observation.Execution) int { return a.FirstEvent - b.FirstEvent })
	return executions, err
}

// execute runs the named tests, or with nil all that the filter selects.
func (p *packageRun) execute(ctx context.Context, t Target, only []string, attempt int) (observation.Execution, *events.Log, error) {
	x := observation.Execution{Package: t.Package, Dir: t.Dir, Attempt: attempt}
	log := &events.Log{Benchmarks: p.Bench}
	spool, err := os.CreateTemp(p.Spool, "events")
	if err != nil {
		return x, nil, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if !p.Fuzz { // The workers of a fuzz target get the same flags, and would write over the log.
		x.Reads.File = spool.Name() + ".reads"
		t.Flags = append(slices.Clip(t.Flags), "-test.testlogfile="+x.Reads.File)
	}
	for _, f := range t.Frameworks {
		t.Flags = slices.Concat(t.Flags, f.Flags(f.report(spool), f.Selection))
		x.Reads.Own = append(x.Reads.Own, f.report(spool), p.Spool)
	}
	ran := framework.Execution{Args: p.Args, Folder: t.Folder, Began: time.Now().Add(-10 * time.Millisecond)} // A file's clock lags.
	buffered := bufio.NewWriterSize(spool, 64<<10)
	shown := int64(0)
	size := int64(0)
	keep := func(line []byte) error {
		e, err := events.Decode(line)
		if err != nil {
			return err
		}
		x.Events++
		log.Add(e)
		if x.Held > 0 || e.Case == nil && p.Watcher.ShowsEvents() && p.Hold() {
			x.Held++
		} else if e.Case == nil {
			shown += int64(len(line))
			p.Watcher.Event(line, e)
		}
		size += int64(len(line))
		_, err = buffered.Write(line)
		return err
	}
	err = convert(ctx, t, func(to io.Writer) (err error) {
		x.Exit, x.Elapsed, err = p.runBinary(ctx, t, only, to)
		return err
	}, keep)
	if err = errors.Join(err, buffered.Flush()); err == nil {
		err = t.readCases(ran, spool, size, log, keep)
	}
	if err := errors.Join(err, buffered.Flush()); err != nil {
		return x, nil, fmt.Errorf("running %s: %w", t.Package, err)
	}
	log.Close()
	x.Reads.Gap = p.gap(x.Exit, log)
	x.NestsRuns = log.MayNest() && linksRunTests(t.Binary)
	if x.NestsRuns {
		log.DropNested()
	}
	x.Troubled = !x.Exit.OK() || x.Exit.HeldOutput || slices.ContainsFunc(log.Tests, func(test *events.Test) bool {
		_, owed := slices.BinarySearch(t.Owed, test.Name)
		return owed && (test.End == events.Fail || test.End == "")
	})
	if x.Troubled {
		x.Calls = ReadCalls(t.Folder)
	}
	x.FirstEvent, err = p.Journal.add(io.NewSectionReader(spool, 0, size), x.Events)
	if err != nil {
		return x, nil, err
	}
	p.Watcher.Finished(x, log, io.NewSectionReader(spool, 0, shown))
	return x, log, nil
}

// gap says why an execution's test log cannot tell all that was read.
func (r *Runner) gap(exit proc.Exit, log *events.Log) string {
	switch {
	case len(r.Exec) > 0:
		return "-exec starts it, and may read anything"
	case exit.Spawned || exit.HeldOutput || len(exit.Survivors) > 0:
		return "it starts a process, whose reads cannot be seen"
	case slices.ContainsFunc(log.Tests, func(t *events.Test) bool { return t.Round > 0 }):
		return "it calls m.Run more than once, and only the first is logged"
	}
	return ""
}

// linksRunTests reports whether any package of the binary can call testing.RunTests. The linker drops
// a function that nothing reaches, and even a stripped binary names the rest, for stack traces.
func linksRunTests(binary string) bool {
	data, _ := os.ReadFile(binary) // If it cannot be read, nothing is excused.
	return bytes.Contains(data, []byte("\x00testing.RunTests\x00"))
}

// convert passes what produce writes through the toolchain's test2json. The
// converter outlasts an interrupt, so that the last events are not lost.
func convert(ctx context.Context, t Target, produce func(io.Writer) error, each func(line []byte) error) error {
	input, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	var converter errgroup.Group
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

// runBinary writes the binary's output, then the closing lines that go test adds.
func (r *Runner) runBinary(ctx context.Context, t Target, only []string, to io.Writer) (proc.Exit, float64, error) {
	flags := slices.Concat([]string{"-test.v=test2json"}, r.Flags, t.Flags)
	if only != nil {
		flags = append(flags, r.selecting(only)...)
	}
	command := r.command(t, flags...)
	if err := r.addCoverage(&command, t); err != nil {
		return proc.Exit{}, 0, err
	}
	command.Stdout = to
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
	// An empty name keeps the closing event from taking that of a test that is still open.
	closing := marker + "=== NAME  \n"
	switch {
	case exit.HeldOutput:
		closing += fmt.Sprintf("*** Test I/O incomplete %v after exiting.\n", command.Linger)
	case exit.TimedOut:
		closing += fmt.Sprintf("*** Test killed: ran too long (%v).\n", command.Deadline)
	case exit.Signal != "":
		closing += "signal: " + exit.Signal + "\n"
	}
	if exit.OK() && !exit.HeldOutput {
		closing += fmt.Sprintf("ok  \t%s\t%.3fs\n", t.Package, elapsed)
	} else {
		closing += fmt.Sprintf("%sFAIL\t%s\t%.3fs\n", marker, t.Package, elapsed)
	}
	_, err = io.WriteString(to, closing)
	return exit, elapsed, err
}
