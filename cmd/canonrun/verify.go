package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

func verifyCommand(cmd *cobra.Command) action {
	dir := dirFlag(cmd)
	source := cmd.Flags().String("source", "", "require the tree in `DIR` to be the one that was tested")
	signers := cmd.Flags().String("allowed-signers", "", "require a signature by a key in this `FILE`, in ssh-keygen's format")
	return func(ctx context.Context, args []string, p process) (status, error) {
		run, err := p.runFolder(*dir, args)
		if err != nil {
			return 0, err
		}
		// An empty variable in a script must not turn a check off.
		for _, name := range []string{"source", "allowed-signers"} {
			if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
				return 0, flags.Usagef("--%s is empty", name)
			}
		}

		v, err := verify.Verify(ctx, run, verify.Request{
			Source: resolvePath(*dir, *source), AllowedSigners: resolvePath(*dir, *signers), Environ: p.environ, Streams: p.streams(),
		})
		if err != nil {
			return 0, err
		}

		_, err = io.WriteString(p.stdout, v.Text())
		switch {
		case !v.Sound():
			return statusRefused, err
		case !v.Passed():
			return statusFailed, err
		}
		return statusPassed, err
	}
}

// runFolder is the RUN argument, or else the newest run.
func (p process) runFolder(dir string, args []string) (string, error) {
	if len(args) > 0 {
		return verify.Locate(args[0], dir, p.environ)
	}
	return verify.Locate(verify.Last, dir, p.environ)
}
