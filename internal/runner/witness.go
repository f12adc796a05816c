package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/reuse/witness"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// watch calls run, which starts the binary, and returns what that read.
func (p *packageRun) watch(t Target, spool *spool, run func() proc.Exit) witness.Log {
	if gap := p.whyUnwatched(); gap != "" {
		run()
		return witness.Log{Gap: gap}
	}

	var exit proc.Exit
	log := witness.Watch(t.Binary, func() { exit = run() })
	if !log.Whole {
		return log
	}

	isOurs := func(path string) bool {
		isReport := path == p.Spool || strings.HasPrefix(path, spool.sibling(""))
		return isReport || holds(filepath.Dir(t.Binary), path) || holds(p.CoverDir, path)
	}
	log.Opened = slices.DeleteFunc(log.Opened, isOurs)
	log.Looked = slices.DeleteFunc(log.Looked, isOurs)
	// These also show a process that a raw system call has started.
	log.Started = log.Started || exit.Spawned || exit.HeldOutput || len(exit.Survivors) > 0
	return log
}

// whyUnwatched is empty if the binaries are to log their reads.
func (r *Runner) whyUnwatched() string {
	asksForTestLog := func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "test.testlogfile") }
	switch {
	case len(r.Exec) > 0:
		return "-exec starts it, and may read anything"
	case r.Bench || r.Fuzz:
		return "benchmarks and fuzzing log no reads"
	case slices.ContainsFunc(r.Args, asksForTestLog):
		return "-test.testlogfile takes its log of reads"
	}
	return ""
}

func holds(folder, path string) bool {
	_, inside := tree.Relative(folder, path)
	return folder != "" && inside
}
