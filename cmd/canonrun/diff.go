package main

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/report"
)

func diffCommand(flags *pflag.FlagSet) action {
	dir := dirFlag(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, args []string, p process) (status, error) {
		diff, err := gate.Diff(ctx, p.options(*dir), args[0])
		if err != nil {
			return 0, err
		}
		if !*asJSON {
			_, err = io.WriteString(p.stdout, report.Diff(diff))
			return statusPassed, err
		}
		data, err := evidence.Encode(diff)
		if err == nil {
			_, err = p.stdout.Write(data)
		}
		return statusPassed, err
	}
}
