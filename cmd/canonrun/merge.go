package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence/merge"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/tree"
)

func mergeCommand(cmd *cobra.Command) action {
	dir := dirFlag(cmd)
	out := cmd.Flags().String("out", "", "seal the merged run in this new `DIR`")
	profiles := cmd.Flags().StringSlice("profile", nil, "claim only the profile of this `NAME`, not all that are declared; may be repeated")
	coverProfile := cmd.Flags().String("coverprofile", "", "also write the joined coverage profile to `FILE`")
	return func(ctx context.Context, args []string, p process) (status, error) {
		if *out == "" {
			return 0, flags.Usagef("merge needs --out DIR")
		}

		request := merge.Request{
			Out:      resolvePath(*dir, *out),
			Profiles: *profiles,
			Context:  gate.NewContext(version(), load.NewRunID(), load.Now()),
		}
		if *coverProfile != "" {
			root := tree.FindRoot(tree.ResolveExisting(cmp.Or(*dir, ".")), p.getenv("GOWORK") != "off")
			target := tree.ResolveExisting(resolvePath(*dir, *coverProfile))
			if name, inside := tree.Relative(root, target); inside {
				request.CoverProfile = name
			}
		}
		for _, arg := range args {
			folder, err := verify.Locate(arg, *dir, p.environ)
			if err != nil {
				return 0, err
			}
			request.Inputs = append(request.Inputs, folder)
		}

		merged, err := merge.Merge(ctx, request)
		if err != nil {
			return 0, err
		}
		step := p.beginStep()
		ending := newEnding(p, merged.Record, merged.Folder, "")
		fmt.Fprint(p.stderr, ending.Body())
		step.finish(merged.Record)

		if *coverProfile != "" && merged.Coverage == nil {
			fmt.Fprintln(p.stderr, "canonrun: no run measured coverage, so --coverprofile wrote nothing")
		} else if *coverProfile != "" {
			err = os.WriteFile(resolvePath(*dir, *coverProfile), merged.Coverage, 0o666)
		}
		fmt.Fprint(p.stderr, ending.Verdict())
		return verdictStatus(merged.Record.Run.Verdict), err
	}
}
