package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/bisect"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/secrets"
)

func bisectCommand(cmd *cobra.Command) action {
	names := []string{"C", "profile", "test-timeout", "no-cache"}
	for _, f := range flags.Table() {
		if f.BearsOnOrder() {
			names = append(names, f.Name)
		}
	}
	newRequest := requestFlags(cmd, names...)
	cmd.Flags().VisitAll(func(f *pflag.Flag) { f.Hidden = f.Usage == "" })

	return func(ctx context.Context, args []string, p process) (status, error) {
		if dash := cmd.ArgsLenAtDash(); dash == 0 || dash > 1 || dash < 0 && len(args) > 1 {
			return 0, flags.Usagef("usage: %s", cmd.UseLine())
		}
		request := newRequest(p)
		request.Args = args[1:]
		request.InventoryOnly = true
		progress := newProgress(p, stagesOnly)
		defer progress.stop()
		request.Observer = progress

		result, err := bisect.Find(ctx, request, args[0])
		progress.stop()
		switch {
		case err != nil:
			return 0, err
		case result.Test == "":
			return 0, lock.Refusal{Findings: result.Obstacles, Message: "the test's binary cannot be built"}
		case len(result.Spoilers) == 0:
			fmt.Fprintln(p.stdout, report.SafeLine("The failure of "+args[0]+" does not depend on order: "+result.Why+"."))
			return statusFailed, nil
		}

		fmt.Fprintf(p.stdout, "%s passes alone, and fails after:\n  %s\nTo see it:\n  %s\n",
			report.SafeLine(args[0]), report.Safe(strings.Join(result.Spoilers, "\n  ")), report.SafeLine(showingCommand(request, result)))
		return statusPassed, nil
	}
}

// showingCommand runs the test after its spoilers, in the same order.
func showingCommand(request load.Request, result bisect.Result) string {
	pattern := "^(" + regexp.QuoteMeta(strings.Join(result.Spoilers, " ")+" "+result.Test) + ")$"
	start := []string{"canonrun", "test", "--run", finding.ShellWord(strings.ReplaceAll(pattern, " ", "|")), finding.ShellWord(result.Package)}
	settings := maskSettings(request)
	for i, s := range settings {
		if s.Name == "shuffle" { // "on" has drawn a seed.
			settings[i].Value = result.Flags.Shuffle
		}
	}
	return rerunCommand(start, settings, secrets.NewMasker(request.Environ, request.Args).Args(request.Args))
}
