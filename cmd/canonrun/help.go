package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

const gateIntroduction = `canonrun runs Go tests, and tells you when a test that you wrote did not run.

  canonrun test [flags] [packages]   at your desk, in place of go test
  canonrun [flags] [packages]        in CI: check the whole suite, run it afresh, and seal the evidence
`

const gateStatuses = `Exit status:
  0  admitted, and every owed test is accounted for
  1  tests ran; something failed or is unproven
  2  refused before any test ran
  3  canonrun could not finish
`

const testIntroduction = `Run tests as go test does, and say when one was lost.

  canonrun test [flags] [packages] [test flags]

With no package it tests the one in this folder. A pass is carried over, as (cached), until something that it depends on changes;
any -count runs afresh. With -c, -o, -n or -list, the command goes to go test as it is.
`

// oneLetter matches the lines of the help in which cobra prints a flag such as -v with two dashes.
var oneLetter = regexp.MustCompile(`(?m)^ +--(\w) `)

func printHelp(cmd *cobra.Command, _ []string) {
	var text string
	switch {
	case !cmd.HasParent():
		text = gateIntroduction + "\nCommands:\n" + commandList() + flagLists(cmd, "Flags for CI and audits") +
			"\nThe other flags of `go help testflag` and `go help build` work too, except -c, -o, -n and -list.\n\n" + gateStatuses
	case cmd.Name() == "test":
		text = testIntroduction + flagLists(cmd, "Flags that it shares with the gate") +
			"\nThe other flags of `go help testflag` and `go help build` work too.\n"
	default:
		text = cmd.Short + "\n\n" + cmd.UsageString()
	}
	cmd.Printf("%s\nOne dash works as well as two.\n", oneLetter.ReplaceAllString(text, "       -$1 "))
}

func commandList() (list string) {
	for _, c := range commands() {
		name, _, _ := strings.Cut(c.use, " ")
		list += fmt.Sprintf("  %-11s %s\n", name, c.summary)
	}
	return list + fmt.Sprintf("  %-11s %s\n", "help", "Describe a command and its flags.")
}

// flagLists sets the everyday flags apart from the others.
func flagLists(cmd *cobra.Command, othersTitle string) string {
	daily := pflag.NewFlagSet("", pflag.ContinueOnError)
	others := pflag.NewFlagSet("", pflag.ContinueOnError)
	daily.SortFlags = false
	others.SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if slices.Contains(everyday, f.Name) {
			daily.AddFlag(f)
		} else {
			others.AddFlag(f)
		}
	})
	return "\nEveryday flags:\n" + daily.FlagUsages() + "\n" + othersTitle + ":\n" + others.FlagUsages()
}

func helpCommand(cmd *cobra.Command) action {
	cmd.ValidArgsFunction = func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return commandNames(cmd.Root()), cobra.ShellCompDirectiveNoFileComp
	}
	return func(_ context.Context, args []string, _ process) (status, error) {
		topic, rest, _ := cmd.Root().Find(args) // The gate takes any arguments.
		if len(rest) > 0 {
			suggestion := finding.Suggest(args[0], commandNames(cmd.Root()))
			return 0, flags.Usagef("there is no command %q%s; see `canonrun help`", args[0], suggestion)
		}
		return statusPassed, topic.Help()
	}
}

func completionCommand(cmd *cobra.Command) action {
	cmd.ValidArgs = []string{"bash", "fish", "zsh"}
	return func(_ context.Context, args []string, p process) (status, error) {
		switch args[0] {
		case "bash":
			return statusPassed, cmd.Root().GenBashCompletionV2(p.stdout, true)
		case "fish":
			return statusPassed, cmd.Root().GenFishCompletion(p.stdout, true)
		case "zsh":
			return statusPassed, cmd.Root().GenZshCompletion(p.stdout)
		}
		return 0, flags.Usagef("there is completion for %s, not for %q", strings.Join(cmd.ValidArgs, ", "), args[0])
	}
}
