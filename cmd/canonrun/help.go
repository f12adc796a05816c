package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
)

const statusHelp = `
Exit status:
  0  admitted, and every owed test is accounted for
  1  tests ran; something failed or is unproven
  2  refused before any test ran
  3  canonrun could not finish
`

func helpCommand(*pflag.FlagSet) action {
	return func(_ context.Context, args []string, p process) (status, error) {
		name := strings.Join(args, "")
		c, ok := lookup(name)
		if !ok {
			return 0, gate.Usagef("there is no command %q%s; see `canonrun help`", name, finding.Suggest(name, commandNames()))
		}
		_, err := io.WriteString(p.stdout, c.help())
		return statusPassed, err
	}
}

func (c command) help() string {
	var out strings.Builder
	flags, _ := c.flags()
	usage := c.title()
	if flags.HasFlags() {
		usage += " [flags]"
	}
	fmt.Fprintf(&out, "Usage: %s\n\n%s\n", strings.TrimSpace(usage+" "+c.arguments), c.summary)
	if c.name == "" {
		out.WriteString("\nCommands:\n")
		for _, other := range commands()[1:] {
			fmt.Fprintf(&out, "  %-11s %s\n", other.name, other.summary)
		}
	}
	if flags.HasFlags() {
		out.WriteString("\nFlags (one dash works as well as two):\n")
	}
	flags.VisitAll(func(f *pflag.Flag) {
		value, text := pflag.UnquoteUsage(f)
		fmt.Fprintf(&out, "  %-24s %s\n", strings.TrimSpace(dashed(f.Name)+" "+value), text)
	})
	if c.name == "" {
		out.WriteString(statusHelp)
	}
	return out.String()
}
