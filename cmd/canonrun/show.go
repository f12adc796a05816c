package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

func showCommand(cmd *cobra.Command) action {
	dir := dirFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the run's run.json")
	asPath := cmd.Flags().Bool("path", false, "print the run's folder")
	return func(_ context.Context, args []string, p process) (status, error) {
		if len(args) == 1 && !namesRun(args[0], *dir) {
			args = []string{verify.Last, args[0]}
		}
		folder, err := p.runFolder(*dir, args)
		if err != nil {
			return 0, err
		}

		switch hasTest := len(args) == 2; {
		case *asJSON && *asPath, hasTest && (*asJSON || *asPath):
			return 0, flags.Usagef("show takes only one of a TEST, --json and --path")
		case hasTest:
			return statusPassed, showTest(p, folder, args[1])
		case *asJSON, *asPath:
			return statusPassed, showFile(p, folder, *asPath)
		}

		trace, err := verify.Rebuild(folder)
		if err != nil {
			return 0, err
		}
		ending := newEnding(p, trace.Record, folder, *dir)
		ending.Style = report.Style{Colour: ending.Style.Colour && takesEscapes(p.stdout)}
		ending.Terminal = false
		_, err = io.WriteString(p.stdout, p.disarmed(strings.TrimPrefix(ending.Body(), "\n")+ending.Verdict()))
		return statusPassed, err
	}
}

// namesRun tells a RUN from a TEST where only one is given. No test's name starts as a path does.
func namesRun(arg, dir string) bool {
	_, err := os.Stat(resolvePath(dir, arg))
	return err == nil || arg == verify.Last || filepath.IsAbs(arg) || strings.HasPrefix(arg, ".")
}

// showFile prints the run's run.json, or only its folder.
func showFile(p process, folder string, onlyPath bool) error {
	sealed, err := verify.Open(folder)
	if err != nil {
		return err
	}
	defer sealed.Close()
	if onlyPath {
		_, err = fmt.Fprintln(p.stdout, folder)
		return err
	}

	if problems := sealed.Damaged(func(name string) bool { return name == traceability.RunFile }); len(problems) > 0 {
		return verify.Unsoundf("%s", problems[0])
	}
	data, err := sealed.ReadFile(traceability.RunFile)
	if err != nil {
		return verify.Unsoundf("%w", err)
	}
	_, err = p.stdout.Write(p.disarmedJSON(data))
	return err
}

// showTest prints all that the named tests and their subtests printed. A suite's method or a spec goes by its own name too.
func showTest(p process, folder, name string) error {
	found := false
	known := map[string]bool{}
	out := bufio.NewWriter(p.stdout)
	err := verify.EachEvent(folder, func(e events.Event) {
		test := e.Test
		if e.Case != nil {
			test = e.Case.Runner + "/" + events.CaseName(e.Case.Name)
		}
		if test == "" {
			return
		}
		known[test] = true
		if holdsTest(e.Package, test, name) {
			found = true
			_, _ = out.WriteString(p.disarmed(report.Safe(e.Output))) // Flush reports it.
		}
	})
	if err == nil && !found {
		return flags.Usagef("no test %q ran in %s%s", name, folder, finding.Suggest(name, slices.Sorted(maps.Keys(known))))
	}
	return errors.Join(err, out.Flush())
}

// holdsTest reports whether the user's words name a test or subtest, or one above it.
func holdsTest(importPath, test, words string) bool {
	words = strings.ReplaceAll(words, " ", "_")
	for {
		if inventory.Names(words, importPath+"."+test) || strings.HasSuffix(test, "/"+words) {
			return true
		}
		cut := strings.LastIndexByte(test, '/')
		if cut < 0 {
			return false
		}
		test = test[:cut]
	}
}
