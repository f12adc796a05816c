package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

// An action does a command's work, given the arguments that are no flags.
type action func(ctx context.Context, args []string, p process) (status, error)

// A command is one thing that canonrun can be asked to do.
type command struct {
	// use is its name, followed by its arguments.
	use, summary string
	args         cobra.PositionalArgs
	// setup declares the flags, and returns the action that reads them.
	setup func(*cobra.Command) action
}

func commands() []command {
	none := cobra.ExactArgs(0)
	one := cobra.ExactArgs(1)
	optional := cobra.MaximumNArgs(1)
	return []command{
		{"test [flags] [packages] [test flags]", "Run tests as go test does, and say when one was lost.", cobra.ArbitraryArgs, testCommand},
		{"show [RUN] [TEST]", "Print a run's summary again, or all that one test printed.", cobra.MaximumNArgs(2), showCommand},
		{"history [RUN...]", "List the tests that failed, were flaky or have become slower.", cobra.ArbitraryArgs, historyCommand},
		{"bisect [flags] TEST [-- test flags]", "Find the earlier tests that make a test fail.", cobra.MinimumNArgs(1), bisectCommand},
		{"init", "Write canonrun.toml and canonrun.lock for the tree as it is.", none, initCommand},
		{"lock", "Bring canonrun.lock up to date.", none, lockCommand},
		{"diff BASE [NEW]", "Say what changed since a git ref or a sealed run, or between two runs.", cobra.RangeArgs(1, 2), diffCommand},
		{"verify [RUN]", "Check a sealed run, offline and without Go; by default the newest.", optional, verifyCommand},
		{"trace [RUN]", "Rebuild traceability from a run's observations, and print it.", optional, traceCommand},
		{"merge RUN...", "Join shards, profiles and scenario records into one proof.", cobra.MinimumNArgs(1), mergeCommand},
		{"record", "Validate and seal a scenario that was driven outside go test.", none, recordCommand},
		{"explain [NAME]", "Say why a rule exists, why a test runs or does not, or what a requirement rests on.", optional, explainCommand},
		{"clean", "Remove the kept test binaries, and with --runs the stored runs.", none, cleanCommand},
		{"version", "Print the release.", none, versionCommand},
		{"completion SHELL", "Print a completion script for bash, zsh or fish.", one, completionCommand},
	}
}

// newRoot returns the gate, with the other commands under it. The one that runs leaves its status in result.
func newRoot(p process, result *status) *cobra.Command {
	gate := command{
		use:     "canonrun [flags] [packages] [-- test flags]",
		summary: "Admit the suite, run it, and seal the evidence.",
		args:    cobra.ArbitraryArgs,
		setup:   gateCommand,
	}
	root := gate.build(p, result)
	for _, c := range commands() {
		root.AddCommand(c.build(p, result))
	}

	help := command{"help [COMMAND]", "Describe a command and its flags.", cobra.MaximumNArgs(1), helpCommand}
	root.SetHelpCommand(help.build(p, result))
	root.InitDefaultHelpCmd()
	root.SetHelpFunc(printHelp)

	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	root.SetFlagErrorFunc(flagError)
	return root
}

// build returns the command as cobra runs it.
func (c command) build(p process, result *status) *cobra.Command {
	cmd := &cobra.Command{Use: c.use, Short: c.summary, Args: cobra.ArbitraryArgs}
	cmd.Flags().SortFlags = false
	act := c.setup(cmd)
	cmd.InitDefaultHelpFlag()
	cmd.Flags().Lookup("help").Hidden = true

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		// The arguments are counted here, and not by cobra, so that a wrong count is a usage error.
		if c.args(cmd, args) != nil {
			return flags.Usagef("usage: %s", cmd.UseLine())
		}
		*result, err = act(cmd.Context(), args, p)
		return err
	}
	return cmd
}

func dispatch(ctx context.Context, args []string, p process) (status, error) {
	if len(args) > 0 && args[0] == gotool.HandOverCommand {
		// go test -exec has called canonrun in the place of a test binary.
		return statusPassed, gotool.HandOver(p.environ, args[1:])
	}
	result := statusPassed
	root := newRoot(p, &result)
	root.SetArgs(normalize(root, args))
	err := root.ExecuteContext(ctx)
	return result, err
}

func commandNames(root *cobra.Command) (names []string) {
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return names
}
