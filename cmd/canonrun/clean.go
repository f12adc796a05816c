package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/report"
)

func cleanCommand(cmd *cobra.Command) action {
	workDir := dirFlag(cmd)
	runs := cmd.Flags().Bool("runs", false, "also remove the runs in the root's store")
	return func(_ context.Context, _ []string, p process) (status, error) {
		if *runs {
			if err := cleanRuns(p, *workDir); err != nil {
				return 0, err
			}
		}
		dir := bincache.Dir(p.environ)
		if dir == "" {
			fmt.Fprintln(p.stderr, "there is no cache folder")
			return statusPassed, nil
		}
		freed, err := bincache.Clean(dir)
		if err == nil {
			fmt.Fprintf(p.stderr, "removed %.1f MiB of test binaries, with the timings and the notes on modules' sources, from %s\n",
				float64(freed)/(1<<20), report.SafeLine(dir))
		}
		return statusPassed, err
	}
}

func cleanRuns(p process, dir string) error {
	store, err := verify.StoreAbove(dir, p.environ)
	if err != nil {
		return err
	}
	count, freed, err := store.Clear()
	fmt.Fprintf(p.stderr, "removed %.1f MiB in %s of %s\n",
		float64(freed)/(1<<20), finding.Count(count, "run"), report.SafeLine(store.Root))
	if old := store.OldFolder(); old != "" {
		fmt.Fprintf(p.stderr, "left an earlier release's runs in %s: delete that folder when you no longer need them\n", report.SafeLine(old))
	}
	return err
}
