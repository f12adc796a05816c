package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/canonrun/canonrun/internal/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/report"
)

func lockCommand(flags *pflag.FlagSet) action {
	var request drift.Request
	dir := dirFlag(flags)
	flags.StringVar(&request.Reason, "reason", "", "record this `TEXT` as the reason for whatever weakens the suite")
	flags.StringArrayVar(&request.Renamed, "renamed", nil, "say that a test or package became another, as `OLD=NEW`; may be repeated")
	flags.StringSliceVar(&request.Reviewed, "reviewed", nil, "say that the links of the requirement of this `ID` hold for its new text; may be repeated")
	base := flags.String("base", "", "also record what weakened the suite since the merge base with `REF`")
	return func(ctx context.Context, _ []string, p process) (status, error) {
		options := p.options(*dir)
		options.Flags.Base, request.Reason = *base, strings.Join(strings.Fields(request.Reason), " ")
		locked, err := gate.Lock(ctx, options, request)
		if err != nil {
			return 0, err
		}
		if locked.Lock == nil {
			fmt.Fprint(p.stderr, report.Changes(locked.Unexplained), "\n")
			return 0, gate.Usagef("that weakens the suite, so the lock was not written: say why with --reason TEXT%s", renameHint(locked.Update))
		}
		if locked.Written {
			fmt.Fprint(p.stdout, report.Update(locked.Update))
			fmt.Fprintln(p.stderr, "wrote", manifest.LockName)
		} else {
			fmt.Fprintln(p.stderr, manifest.LockName, "is up to date")
		}
		for _, id := range locked.Suspect {
			fmt.Fprintf(p.stderr, "the text of %[1]s has changed: check its tests, then run `canonrun lock --reviewed %[1]s`\n", report.SafeLine(id))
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
