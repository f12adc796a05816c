package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
)

// newEnding is that of a run sealed in folder. dir is what -C gave, which the evidence cannot know.
func newEnding(p process, record *traceability.Record, folder, dir string) report.Ending {
	shown := *record
	shown.Run.Findings = slices.Clone(record.Run.Findings)
	if slices.ContainsFunc(record.Run.Findings, events.IsCut) {
		if whole, err := verify.RebuildWhole(folder); err == nil { // Else it was pruned just now, and the excerpts must do.
			shown.Run.Findings = whole.Run.Findings
		}
	}

	for i, f := range shown.Run.Findings {
		if dir != "" && f.Rerun != "" {
			shown.Run.Findings[i] = f.RerunWith(inFolder(f.Rerun, dir))
		}
	}
	name := nearby(folder)
	return report.Ending{Record: &shown, Style: p.style(), Folder: name, Name: finding.ShellWord(name), Terminal: p.interactive()}
}

// inFolder adds -C to a command of canonrun's.
func inFolder(command, dir string) string {
	program := "canonrun "
	if strings.HasPrefix(command, "canonrun test ") {
		program = "canonrun test "
	}
	return program + "-C " + finding.ShellWord(dir) + " " + strings.TrimPrefix(command, program)
}

// advise points out a likely typing error on the command line, or else the command to run after a refusal.
func advise(p process, root *cobra.Command, request load.Request, result gate.Result, dir string) {
	run := &result.Record.Run
	refused := run.Verdict == traceability.Refused
	if near := mistypedCommand(request.Packages, commandNames(root)); near != "" && refused {
		fmt.Fprintf(p.stderr, "Did you mean the command `canonrun %s`?\n", near)
	} else if near := mistypedFlag(root, slices.Concat(result.Admission, run.Findings)); near != "" {
		fmt.Fprintf(p.stderr, "Did you mean the flag %s?\n", near)
	} else if refused && !run.Flags.Strict { // The step could lead past the refusal.
		showNextStep(p, run.Root, result.Admission, dir)
	}
}

// failInEvents fails each package with its text, so that a reader of go test -json does not take the run for a pass.
func (p process) failInEvents(texts map[string]string) {
	for _, importPath := range slices.Sorted(maps.Keys(texts)) {
		text := texts[importPath] + "FAIL\t" + importPath + "\n"
		_, _ = p.stdout.Write(p.disarmedJSON(events.OfPackage(importPath, text, events.Fail)))
	}
}

// compilerPlace matches a path from the root at the start of a line of go's.
var compilerPlace = regexp.MustCompile(`(?m)^[^\s#:/][^:\n]*\.go:\d+`)

// placeAsGo makes the paths in what the compiler said start from the working directory, as editors expect of go test.
func placeAsGo(findings []finding.Finding, root, dir string) {
	from := tree.ResolveExisting(cmp.Or(dir, "."))
	for i, f := range findings {
		if f.Code != admission.BuildFailed.Code {
			continue
		}
		findings[i].Output = compilerPlace.ReplaceAllStringFunc(f.Output, func(place string) string {
			rel, _ := filepath.Rel(from, filepath.Join(root, place)) // Both are absolute.
			return cmp.Or(rel, place)
		})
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
	unknownFlag := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.UnknownFlag != "" })
	if !finding.AnyStops(findings) || unknownFlag {
		return
	}
	next := lock.NextStep(root, findings)
	if dir != "" {
		next.Args += " -C " + finding.ShellWord(dir)
	}
	fmt.Fprintf(p.stderr, "\n%s:\n  %s\n\n", next.Advice, p.style().Paint(report.Bold, report.SafeLine("canonrun "+next.Args)))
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
