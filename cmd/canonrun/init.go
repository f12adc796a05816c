package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/report"
)

func initCommand(cmd *cobra.Command) action {
	newRequest := requestFlags(cmd, "C")
	static := cmd.Flags().Bool("static", false, "compile nothing, and so miss what only a build or a listing finds")
	return func(ctx context.Context, _ []string, p process) (status, error) {
		request := newRequest(p)
		progress := newProgress(p, stagesOnly)
		request.Observer = progress
		adopted, err := lock.Init(ctx, request, *static)
		progress.stop()
		if err != nil {
			return 0, err
		}

		if len(adopted.Waived) > 0 {
			fmt.Fprintf(p.stderr, "\nThe manifest waives %s. Fixing one is better than keeping its waiver:\n%s",
				finding.Count(len(adopted.Waived), "finding"), report.Findings(adopted.Waived, p.style(), manifest.FileName))
		}
		m := adopted.Manifest
		fmt.Fprintf(p.stderr, "\nWrote %s, %s and .gitattributes in %s; commit all three.\n  %s; roles: %s; profiles: %s\n",
			manifest.FileName, manifest.LockName, report.SafeLine(adopted.Root), finding.Count(adopted.Tests, "test"),
			strings.Join(m.RoleNames(), ", "), strings.Join(m.ProfileNames(), ", "))

		if len(adopted.Remaining) > 0 {
			const message = "init does not waive these, so the gate refuses the suite until they are fixed"
			return 0, lock.Refusal{Findings: adopted.Remaining, Message: message}
		}
		return statusPassed, nil
	}
}
