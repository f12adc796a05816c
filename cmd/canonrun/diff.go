package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
)

func diffCommand(cmd *cobra.Command) action {
	newRequest := requestFlags(cmd, "C")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return func(ctx context.Context, args []string, p process) (status, error) {
		diff, err := compare(ctx, newRequest(p), args, p)
		if err != nil {
			return 0, err
		}
		if !*asJSON {
			_, err = io.WriteString(p.stdout, report.Runs(diff.Runs)+report.Diff(diff))
			return statusPassed, err
		}
		data, err := evidence.Encode(diff)
		if err == nil {
			_, err = p.stdout.Write(data)
		}
		return statusPassed, err
	}
}

// compare takes a base and the tree, or two sealed runs.
func compare(ctx context.Context, request load.Request, args []string, p process) (*drift.Diff, error) {
	if len(args) == 1 {
		return lock.Diff(ctx, request, args[0])
	}
	given, err := flags.Read(request.Settings...)
	if err != nil {
		return nil, err
	}
	oldRun, err := verify.Locate(args[0], given.Dir, p.environ)
	if err != nil {
		return nil, err
	}
	newRun, err := verify.Locate(args[1], given.Dir, p.environ)
	if err != nil {
		return nil, err
	}
	return lock.DiffRuns(oldRun, newRun)
}
