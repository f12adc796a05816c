package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
)

// showResult prints the findings and the summary. dir is what -C gave, which the evidence cannot know.
func showResult(p process, record *traceability.Record, folder, dir string) {
	findings := slices.Clone(record.Run.Findings)
	for i, f := range findings {
		if dir != "" && f.Rerun != "" {
			program, args, _ := strings.Cut(f.Rerun, " ")
			findings[i] = f.RerunWith(program + " -C " + finding.ShellWord(dir) + " " + args)
		}
	}
	fmt.Fprint(p.stderr, report.Findings(findings, p.style(), traceability.RunFile), report.Summary(record, p.style(), nearby(folder)))
}

// adviseOnRefusal points out a likely typing error on the command line, or else the command to run next.
func adviseOnRefusal(p process, cmd *cobra.Command, request load.Request, result gate.Result, dir string) {
	run := &result.Record.Run
	if near := mistypedCommand(request.Packages, commandNames(cmd)); near != "" {
		fmt.Fprintf(p.stderr, "\nDid you mean the command `canonrun %s`?\n", near)
	} else if near := mistypedFlag(cmd, request.Args, run.Findings); near != "" {
		fmt.Fprintf(p.stderr, "\nDid you mean the flag %s?\n", near)
	} else {
		showNextStep(p, run.Root, result.Admission, dir)
	}
}

// mistypedCommand returns the command that the first package was probably meant to be, or "".
func mistypedCommand(packages, commands []string) string {
	if len(packages) == 0 || strings.ContainsAny(packages[0], "./") {
		return ""
	}
	return finding.Nearest(packages[0], commands)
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

// showRerun prints the command that runs the failures again.
func showRerun(p process, request load.Request, result gate.Result) {
	run := &result.Record.Run
	name := result.Folder
	if result.InStore {
		name = verify.Last
	}
	command := rerunCommand(maskSettings(request), name, run.Flags.Args)
	if command != rerunCommand(request.Settings, name, request.Args) {
		command += "  # put the masked secrets back first"
	}
	fmt.Fprintf(p.stderr, "  rerun     %s\n", report.SafeLine(command))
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
