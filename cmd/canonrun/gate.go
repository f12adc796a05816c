package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/traceability"
)

func gateCommand(cmd *cobra.Command) action { return runCommand(cmd, false) }

func testCommand(cmd *cobra.Command) action { return runCommand(cmd, true) }

// runCommand is the gate, or with likeGo `canonrun test`.
func runCommand(cmd *cobra.Command, likeGo bool) action {
	newRequest := requestFlags(cmd)
	return func(ctx context.Context, args []string, p process) (status, error) {
		request := newRequest(p)
		request.LikeGo = likeGo
		request.Packages = args
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			request.Packages = args[:dash]
			request.Args = args[dash:]
		}
		if likeGo && slices.ContainsFunc(request.Settings, runsNoTests) {
			return handToGo(ctx, p)
		}
		f, err := flags.Read(request.Settings...)
		if err != nil {
			return 0, err
		}

		runOnce := func(request load.Request) (gate.Result, error) { return runGate(ctx, cmd, request, f, p) }
		switch {
		case f.Watch:
			return statusPassed, watchLoop(ctx, request, p, runOnce)
		case f.CollectOnly:
			return collect(ctx, request, p, f.Dir)
		}
		result, err := runOnce(request)
		if err != nil {
			return 0, err
		}
		return verdictStatus(result.Record.Run.Verdict), nil
	}
}

// runGate makes one run, and shows it.
func runGate(ctx context.Context, cmd *cobra.Command, request load.Request, f flags.Values, p process) (gate.Result, error) {
	atDesk := request.LikeGo || f.Watch
	step := p.beginStep()
	defer step.resume()
	progress := newProgress(p, detailOf(f, atDesk))
	progress.measures = f.Measures()
	progress.atDesk = atDesk
	progress.bare = request.LikeGo && len(request.Packages) == 0 && f.Rerun == ""
	defer progress.stop()
	request.Observer = progress

	result, err := gate.Run(ctx, request, version())
	progress.stop()
	if err != nil {
		if f.JSON {
			p.failInEvents(map[string]string{report.NoPackage: secrets.NewMasker(p.environ, p.args).Text(err.Error()) + "\n"})
		}
		return result, err
	}
	if f.JSON {
		p.failInEvents(report.BeyondEvents(result.Record))
	}

	ending := newEnding(p, result.Record, result.Folder, f.Dir)
	if request.LikeGo {
		placeAsGo(ending.Record.Run.Findings, result.Record.Run.Root, f.Dir)
	}
	ending.Brief = atDesk
	ending.Quiet = f.Quiet
	ending.OutputShown = progress.showsFailures()
	if result.InStore {
		ending.Name = verify.Last
	}
	verdict := result.Record.Run.Verdict
	if verdict != traceability.Passed && verdict != traceability.Refused && len(result.Record.ToRerun()) > 0 {
		ending.Rerun = rerunAll(request, ending.Name, result.Record.Run.Flags)
	}

	fmt.Fprint(p.stderr, ending.Body())
	if !f.Quiet {
		advise(p, cmd.Root(), request, result, f.Dir)
	}
	step.finish(result.Record)
	fmt.Fprint(p.stderr, ending.Verdict())
	return result, nil
}

func detailOf(f flags.Values, atDesk bool) detail {
	switch {
	case f.JSON:
		return jsonEvents
	case f.Verbose:
		return allOutput
	case f.Quiet:
		return silent
	case atDesk:
		return goLines
	}
	return packageLines
}

// collect is the gate under --collect-only: it admits the suite and prints the inventory. dir is what -C gave.
func collect(ctx context.Context, request load.Request, p process, dir string) (status, error) {
	step := p.beginStep()
	defer step.resume()
	progress := newProgress(p, stagesOnly)
	defer progress.stop()
	request.Observer = progress

	collection, err := gate.Collect(ctx, request)
	progress.stop()
	if err != nil {
		return 0, err
	}

	inv := collection.Inventory
	if err := evidence.EncodeTo(progress.stdout, inv); err != nil {
		return 0, fmt.Errorf("cannot print the inventory: %w", err)
	}
	fmt.Fprint(p.stderr, report.Findings(inv.Findings, progress.style, "the inventory"))
	if !collection.Strict {
		showNextStep(p, collection.Root, inv.Findings, dir)
	}
	fmt.Fprint(p.stderr, report.Collected(inv, collection.Root, progress.style))
	step.finishCollected(collection)

	if !inv.Admitted {
		return statusRefused, nil
	}
	return statusPassed, nil
}

func verdictStatus(verdict traceability.Verdict) status {
	switch verdict {
	case traceability.Passed:
		return statusPassed
	case traceability.Refused, traceability.Blocked:
		return statusRefused
	case traceability.Interrupted:
		return statusSignal
	}
	return statusFailed
}
