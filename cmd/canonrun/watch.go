package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/watch"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/tree"
)

// watchLoop calls runOnce, and again after each save, until a signal comes.
func watchLoop(ctx context.Context, request load.Request, p process, runOnce func(load.Request) (gate.Result, error)) error {
	project, err := load.Open(ctx, request)
	if err != nil {
		return err
	}
	if err := project.Flags.CheckWatch(); err != nil {
		return err
	}

	watcher, err := watch.Start(ctx, watchScope(project, p))
	if err != nil {
		return err
	}
	defer watcher.Close()

	for first := true; ; first = false {
		_, err := runOnce(request)
		if first { // The runs after it draw on the store, whatever this one reused.
			request.Settings = append(slices.Clip(request.Settings), flags.Setting{Name: "reuse", Value: verify.Last})
		}
		switch _, usage := errors.AsType[flags.UsageError](err); {
		case ctx.Err() != nil:
			return ctx.Err()
		case usage && first: // No save can mend the command line.
			return err
		case err != nil:
			fmt.Fprintln(p.stderr, "canonrun:", report.Safe(err.Error()))
		}

		fmt.Fprintln(p.stderr, "\nWatching for saves. Ctrl-C ends it.")
		saved, err := watcher.Next(ctx)
		if err != nil {
			return err
		}
		changed := saved[0]
		if len(saved) > 1 {
			changed += " and " + finding.Count(len(saved)-1, "other file")
		}
		fmt.Fprintf(p.stderr, "\nChanged: %s\n", report.SafeLine(changed))
	}
}

func watchScope(project *load.Project, p process) watch.Scope {
	scope := watch.Scope{Git: project.Git(), Streams: project.Streams, Notef: func(format string, args ...any) {
		fmt.Fprintln(p.stderr, "canonrun:", report.SafeLine(fmt.Sprintf(format, args...)))
	}}
	outputs := []string{project.Flags.CoverProfile, project.Getenv("CANONRUN_CACHE"), project.Getenv("GOCACHE")}
	outputs = append(outputs, project.Store().Folders()...)
	for _, profile := range project.Flags.Profiles() {
		outputs = append(outputs, profile.Value)
	}
	for _, name := range outputs {
		if name != "" {
			scope.Outputs = append(scope.Outputs, tree.ResolveExisting(project.Path(name)))
		}
	}
	return scope
}
