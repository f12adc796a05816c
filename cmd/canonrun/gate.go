package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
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
			return statusSignal, watchLoop(ctx, request, p, runOnce)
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
	if run := &result.Record.Run; run.Verdict == traceability.Refused {
		if near := slipFor(request.Packages, commandNames(cmd)); near != "" {
			fmt.Fprintf(p.stderr, "\nDid you mean the command `canonrun %s`?\n", near)
		} else if near := flagSlip(cmd, request.Args, run.Findings); near != "" {
			fmt.Fprintf(p.stderr, "\nDid you mean the flag %s?\n", near)
		} else {
			showNextStep(p, run.Root, result.Admission, f.Dir)
		}
	} else if run.Verdict != traceability.Passed && len(result.Record.ToRerun()) > 0 {
		name := verify.Last
		if filepath.Dir(filepath.Dir(result.Folder)) != filepath.Join(run.Root, tree.StoreDir) {
			name = result.Folder
		}
		fmt.Fprintf(p.stderr, "  rerun     %s\n", report.SafeLine(rerunCommand(request.Settings, name, run.Flags.Args)))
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

// slipFor returns the command that the first package is most likely a slip for, or "".
func slipFor(packages, commands []string) string {
	if len(packages) == 0 || strings.ContainsAny(packages[0], "./") {
		return ""
	}
	return finding.Nearest(packages[0], commands)
}

func collect(ctx context.Context, request load.Request, p process, dir string) (status, error) {
	step := p.beginStep()
	defer step.resume()
	progress := newProgress(p, stagesOnly)
	defer progress.stop()
	request.Observer = progress
	collection, err := gate.Collect(ctx, request, version())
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

// showResult prints the findings and the summary. dir is what -C gave, which the evidence cannot know.
func showResult(p process, record *traceability.Record, folder, dir string) {
	findings := slices.Clone(record.Run.Findings)
	for i, f := range findings {
		if program, args, _ := strings.Cut(f.Rerun, " "); dir != "" && f.Rerun != "" {
			findings[i] = f.RerunWith(program + " -C " + finding.ShellWord(dir) + " " + args)
		}
	}
	fmt.Fprint(p.stderr, report.Findings(findings, p.style(), traceability.RunFile), report.Summary(record, p.style(), nearby(folder)))
}

// showNextStep ends a refusal with one command. dir is what -C gave.
func showNextStep(p process, root string, findings []finding.Finding, dir string) {
	if !finding.AnyStops(findings) {
		return
	}
	next := lock.NextStep(root, findings)
	if dir != "" {
		next.Args += " -C " + finding.ShellWord(dir)
	}
	fmt.Fprintf(p.stderr, "\n%s:\n  %s\n", next.Advice, p.style().Paint(report.Bold, report.SafeLine("canonrun "+next.Args)))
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

// nearby shortens a path that lies under the working directory.
func nearby(path string) string {
	if cwd, err := tree.Resolve("."); err == nil {
		if rel, inside := tree.Relative(cwd, path); inside {
			return filepath.FromSlash(rel)
		}
	}
	return path
}
