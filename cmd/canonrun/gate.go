package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
)

func gateCommand(cmd *cobra.Command) action {
	newRequest := requestFlags(cmd)
	return func(ctx context.Context, args []string, p process) (status, error) {
		request := newRequest(p)
		request.Packages = args
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			request.Packages = args[:dash]
			request.Args = args[dash:]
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
	step := p.beginStep()
	defer step.resume()
	progress := newProgress(p, detailOf(f))
	progress.measures = f.Measures()
	defer progress.stop()
	request.Observer = progress

	result, err := gate.Run(ctx, request, version())
	progress.stop()
	if err != nil {
		return result, err
	}

	showResult(p, result.Record, result.Folder, f.Dir)
	if verdict := result.Record.Run.Verdict; verdict == traceability.Refused {
		adviseOnRefusal(p, cmd, request, result, f.Dir)
	} else if verdict != traceability.Passed && len(result.Record.ToRerun()) > 0 {
		showRerun(p, request, result)
	}
	step.finish(result.Record)
	return result, nil
}

func detailOf(f flags.Values) detail {
	switch {
	case f.JSON:
		return jsonEvents
	case f.Verbose:
		return allOutput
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
	fmt.Fprint(progress.stderr, report.Findings(inv.Findings, progress.style, "the inventory"),
		report.Collected(inv, collection.Root, progress.style))
	showNextStep(progress.process, collection.Root, inv.Findings, dir)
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
