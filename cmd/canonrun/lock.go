package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/report"
)

func lockCommand(cmd *cobra.Command) action {
	var reasons drift.Request
	newRequest := requestFlags(cmd, "C", "base")
	set := cmd.Flags()
	set.Lookup("base").Usage = "also record what weakened the suite since the merge base"
	set.StringVar(&reasons.Reason, "reason", "", "record this `TEXT` as the reason for whatever weakens the suite")
	set.StringArrayVar(&reasons.Renamed, "renamed", nil, "say that a test or package became another, as `OLD=NEW`; may be repeated")
	set.StringSliceVar(&reasons.Reviewed, "reviewed", nil, "say that the links of this `ID` hold for its new text; may be repeated")

	return func(ctx context.Context, _ []string, p process) (status, error) {
		reasons.Reason = strings.Join(strings.Fields(reasons.Reason), " ")
		locked, err := lock.Lock(ctx, newRequest(p), reasons)
		if err != nil {
			return 0, err
		}
		if locked.Lock == nil {
			fmt.Fprint(p.stderr, report.Changes(locked.Unexplained), "\n")
			return 0, flags.Usagef("that weakens the suite, so the lock was not written: say why with --reason TEXT%s",
				renameHint(locked.Update))
		}

		if locked.Written {
			fmt.Fprint(p.stdout, report.Update(locked.Update))
			fmt.Fprintln(p.stderr, "wrote", manifest.LockName)
		} else {
			fmt.Fprintln(p.stderr, manifest.LockName, "is up to date")
		}
		for _, id := range locked.Suspect {
			fmt.Fprintf(p.stderr, "the text of %[1]s has changed: check its tests, then run `canonrun lock --reviewed %[1]s`\n",
				report.SafeLine(id))
		}
		if n := len(locked.Remaining); n > 0 {
			fmt.Fprintf(p.stderr, "the gate still refuses the suite for %s: see `canonrun --collect-only --static`\n", finding.Count(n, "error"))
		}
		return statusPassed, nil
	}
}

func renameHint(update drift.Update) string {
	for _, change := range update.Unexplained {
		if change.Fate == manifest.Removed && len(update.Added) > 0 {
			return ", and add --renamed OLD=NEW for a test that became another"
		}
	}
	return ""
}
