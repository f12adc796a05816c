package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

func recordCommand(cmd *cobra.Command) action {
	dir := dirFlag(cmd)
	in := cmd.Flags().String("in", "-", "read the JSON payload from `FILE`; - is standard input")
	out := cmd.Flags().String("out", "", "seal the scenario in this new `DIR`")
	return func(ctx context.Context, _ []string, p process) (status, error) {
		if *out == "" {
			return 0, flags.Usagef("record needs --out DIR")
		}
		data, err := readPayload(ctx, p, *dir, *in)
		if err != nil {
			return 0, err
		}

		s, problems := scenario.Parse(data)
		if s != nil {
			s, problems = scenario.Parse(secrets.NewMasker(p.environ, nil).JSON(data, namesIn(s)...))
		}
		if s == nil {
			return 0, flags.Usagef("the scenario was not recorded:\n  %s", strings.Join(problems, "\n  "))
		}
		s.Edition = report.Edition
		documents, err := report.Scenario(s)
		if err != nil {
			return 0, err
		}

		draft, err := evidence.Begin(resolvePath(*dir, *out))
		if err != nil {
			return 0, err
		}
		defer draft.Discard()
		if err := draft.SealWith(documents); err != nil {
			return 0, err
		}
		fmt.Fprintf(p.stderr, "recorded scenario %s: %s\n  %-9s %s\n", s.Name, s.Result, "evidence", report.SafeLine(draft.Target))
		return statusPassed, nil
	}
}

// namesIn returns the strings that identify a scenario and what it proves, which are never masked.
func namesIn(s *scenario.Scenario) []string {
	names := append([]string{s.Schema, s.SourceSchema, s.Name, s.Environment.Branch, s.Environment.Commit}, s.Covers...)
	for _, a := range s.Assertions {
		names = append(names, a.ID)
	}
	return names
}

// readPayload reads all input before anything is judged, so that no writer is cut off.
func readPayload(ctx context.Context, p process, dir, name string) ([]byte, error) {
	if name == "-" && term.IsTerminal(int(p.stdin.Fd())) {
		return nil, flags.Usagef("record reads a JSON payload: pipe it in, or name a file with --in")
	}

	var data []byte
	done := make(chan error, 1)
	go func() { // Opening or reading a pipe can wait for ever, and must not hold up an interrupt.
		defer fault.Exit()
		var err error
		data, err = readLimited(p.stdin, dir, name)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, flags.Usagef("cannot read the payload: %w", err)
		}
		if len(data) > scenario.MaxSize {
			return nil, flags.Usagef("the payload is larger than the limit of %d MiB: shorten its excerpts", scenario.MaxSize>>20)
		}
		return data, nil
	}
}

func readLimited(stdin *os.File, dir, name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(io.LimitReader(stdin, scenario.MaxSize+1))
	}
	file, err := os.Open(resolvePath(dir, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, scenario.MaxSize+1))
}
