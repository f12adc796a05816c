package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/watch"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/tree"
)

// watchLoop calls runOnce, and again after each save or key, until a signal comes or the user quits.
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

	keys := newKeyboard(ctx, p)
	defer keys.close()

	next := request
	// The runs after the first draw on the store, whatever that one reuses.
	request = withoutSettings(request, "reuse")
	selection := request // Its failures are those that keyFailed runs.
	p.clearScreen()
	for first := true; ; first = false {
		result, err := runOnce(next)
		switch _, usage := errors.AsType[flags.UsageError](err); {
		case ctx.Err() != nil:
			return ctx.Err()
		case usage && first: // No save can mend the command line.
			return err
		case err != nil:
			fmt.Fprintln(p.stderr, "canonrun:", report.Safe(err.Error()))
		default:
			watcher.Follow(result.Compiled)
		}

		fmt.Fprintln(p.stderr, "\nWatching for saves.", keys.help())
		saved, pressed, err := awaitSaveOrKey(ctx, watcher, keys)
		if err != nil || pressed == keyQuit {
			return err
		}
		p.clearScreen()
		showSaved(p, saved)
		switch pressed {
		case keyAll:
			selection = everything(request)
			next = afresh(selection)
		case keyFailed:
			next = withSetting(selection, "rerun", verify.Last)
		default:
			selection = request
			next = request
		}
	}
}

// awaitSaveOrKey returns the saved files, or else the key that was pressed.
func awaitSaveOrKey(ctx context.Context, watcher *watch.Watcher, keys *keyboard) ([]string, key, error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	var saved []string
	saves := fault.NewGroup()
	saves.Go(func() (err error) {
		defer stop()
		saved, err = watcher.Next(waiting)
		return err
	})
	pressed := keys.await(waiting)
	stop()
	err := saves.Wait()

	if pressed == keyQuit || pressed != noKey && errors.Is(err, context.Canceled) {
		return nil, pressed, ctx.Err()
	}
	return saved, noKey, err
}

func (p process) clearScreen() {
	if p.interactive() {
		fmt.Fprint(p.stderr, "\x1b[H\x1b[2J")
	}
}

func showSaved(p process, saved []string) {
	if len(saved) == 0 {
		return
	}
	changed := saved[0]
	if len(saved) > 1 {
		changed += " and " + finding.Count(len(saved)-1, "other file")
	}
	if !p.interactive() {
		fmt.Fprintln(p.stderr)
	}
	fmt.Fprintln(p.stderr, "Changed:", report.SafeLine(changed))
}

func withSetting(request load.Request, name, value string) load.Request {
	request.Settings = append(slices.Clip(request.Settings), flags.Setting{Name: name, Value: value})
	return request
}

func withoutSettings(request load.Request, names ...string) load.Request {
	request.Settings = slices.DeleteFunc(slices.Clone(request.Settings), func(s flags.Setting) bool { return slices.Contains(names, s.Name) })
	return request
}

// everything widens a request to all tests of the root.
func everything(request load.Request) load.Request {
	request.Packages = nil
	request.LikeGo = false
	return withoutSettings(request, "run", "skip", "role")
}

// afresh has a request carry no earlier result. A count that the user gave comes later, and so stands.
func afresh(request load.Request) load.Request {
	request.Settings = slices.Insert(slices.Clone(request.Settings), 0, flags.Setting{Name: "count", Value: "1"})
	return request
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
