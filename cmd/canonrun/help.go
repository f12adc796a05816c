package main

import (
	"context"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

const statusHelp = "The other flags of `go help testflag` and `go help build` work too, except -c, -o, -n and -list.\n" + `
Exit status:
  0  admitted, and every owed test is accounted for
  1  tests ran; something failed or is unproven
  2  refused before any test ran
  3  canonrun could not finish
`

// oneLetter matches the lines of the help in which cobra prints a flag such as -v with two dashes.
var oneLetter = regexp.MustCompile(`(?m)^ +--(\w) `)

func printHelp(cmd *cobra.Command, _ []string) {
	usage := oneLetter.ReplaceAllString(cmd.UsageString(), "       -$1 ")
	cmd.Printf("%s\n\n%s\nOne dash works as well as two.\n", cmd.Short, usage)
	if !cmd.HasParent() {
		cmd.Print(statusHelp)
	}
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
