package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
)

func traceCommand(cmd *cobra.Command) action {
	dir := dirFlag(cmd)
	formats := report.Formats()
	names := slices.Sorted(maps.Keys(formats))
	format := cmd.Flags().String("format", "text", "print this `FORMAT`: "+strings.Join(names, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.

	return func(_ context.Context, args []string, p process) (status, error) {
		render := formats[*format]
		if render == nil {
			suggestion := finding.Suggest(*format, names)
			return 0, flags.Usagef("there is no format %q%s; there are: %s", *format, suggestion, strings.Join(names, ", "))
		}

		run, err := p.runFolder(*dir, args)
		if err != nil {
			return 0, err
		}
		trace, err := verify.Rebuild(run)
		if err != nil {
			return 0, err
		}
		data, err := render(trace.Record, trace.SumsText)
		if err == nil {
			_, err = p.stdout.Write(data)
		}
		return statusPassed, err
	}
}
