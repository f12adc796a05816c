package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/toolchain"
)

// An action does a command's work, given the arguments that are no flags.
type action func(ctx context.Context, args []string, p process) (status, error)

// A command is one thing that canonrun can be asked to do.
type command struct {
	// name is empty for the gate itself.
	name, arguments, summary string
	// least and most bound the number of arguments; most is -1 for any number.
	least, most int
	// setup declares the flags, and returns the action that reads them.
	setup func(*pflag.FlagSet) action
}

func commands() []command {
	return []command{
		{"", "[packages] [-- test flags]", "Admit the suite, run it, and seal the evidence.", 0, -1, gateCommand},
		{"init", "", "Write canonrun.toml and canonrun.lock for the tree as it is.", 0, 0, initCommand},
		{"lock", "", "Bring canonrun.lock up to date.", 0, 0, lockCommand},
		{"diff", "BASE", "Say what happened to the tests since a git ref or a sealed run.", 1, 1, diffCommand},
		{"verify", "[RUN]", "Check a sealed run, offline and without Go; by default the newest.", 0, 1, verifyCommand},
		{"trace", "[RUN]", "Rebuild traceability from a run's observations, and print it.", 0, 1, traceCommand},
		{"merge", "RUN...", "Join shards, profiles and scenario records into one proof.", 1, -1, mergeCommand},
		{"record", "", "Validate and seal a scenario that was driven outside go test.", 0, 0, recordCommand},
		{"explain", "CODE-or-TEST", "Say why a rule exists and how to meet it, or why a test runs or does not.", 0, 1, explainCommand},
		{"clean", "", "Remove the kept test binaries.", 0, 0, cleanCommand},
		{"version", "", "Print the release.", 0, 0, versionCommand},
		{"completion", "SHELL", "Print a completion script for bash, zsh or fish.", 1, 1, completionCommand},
		{"help", "[COMMAND]", "Describe a command and its flags.", 0, 1, helpCommand},
	}
}

func lookup(name string) (command, bool) {
	i := slices.IndexFunc(commands(), func(c command) bool { return c.name == name })
	if i < 0 {
		return command{}, false
	}
	return commands()[i], true
}

func commandNames() []string {
	var names []string
	for _, c := range commands()[1:] {
		names = append(names, c.name)
	}
	return names
}

func (c command) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	return flags, c.setup(flags)
}

func (c command) title() string { return strings.TrimSpace("canonrun " + c.name) }

func dispatch(ctx context.Context, args []string, p process) (status, error) {
	if len(args) > 0 && args[0] == toolchain.HandOverCommand {
		return statusPassed, toolchain.HandOver(p.environ, args[1:])
	}
	c, args := choose(args)
	flags, act := c.flags()
	switch err := flags.Parse(normalize(flags, args)); {
	case errors.Is(err, pflag.ErrHelp):
		_, err = io.WriteString(p.stdout, c.help())
		return statusPassed, err
	case err != nil:
		return 0, gate.Usagef("%w%s; see `%s --help`", err, suggestFlag(flags, err), c.title())
	case flags.NArg() < c.least || c.most >= 0 && flags.NArg() > c.most:
		return 0, gate.Usagef("usage: %s", strings.TrimSpace(c.title()+" "+c.arguments))
	}
	return act(ctx, flags.Args(), p)
}

// choose finds the command, which only -C may precede.
func choose(args []string) (command, []string) {
	at := 0
	if len(args) > 0 {
		if name, _, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "="); name == "C" && args[0] != name {
			if at = 2; joined {
				at = 1
			}
		}
	}
	if at < len(args) && args[at] != "" {
		name := args[at]
		if name == "--version" || name == "-version" {
			name = "version"
		}
		if c, ok := lookup(name); ok {
			return c, slices.Delete(slices.Clone(args), at, at+1)
		}
	}
	return commands()[0], args
}

// normalize lets go's spellings through: one dash or two, a test. prefix, and -args.
func normalize(flags *pflag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		if args[i] == "--" || args[i] == "-args" || args[i] == "--args" {
			args[i] = "--"
			break
		}
		if len(args[i]) < 2 || args[i][0] != '-' || args[i] == "-h" {
			continue
		}
		spelled := strings.TrimPrefix(strings.TrimPrefix(args[i][1:], "-"), "test.")
		args[i] = "--" + spelled
		if flag := flags.Lookup(spelled); flag != nil && flag.NoOptDefVal == "" {
			i++ // Its value may start with a dash.
		}
	}
	return args
}

func suggestFlag(flags *pflag.FlagSet, err error) string {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return ""
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if near := finding.Nearest(unknown.GetSpecifiedName(), names); near != "" {
		return fmt.Sprintf(" (did you mean %s?)", dashed(near))
	}
	return " (flags for the tests themselves follow --)"
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
