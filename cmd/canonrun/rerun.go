package main

import (
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

// rerunCommand spells the command that runs a run's failures again in the same way.
func rerunCommand(settings []flags.Setting, run string, args []string) string {
	words := []string{"canonrun", "--rerun", finding.ShellWord(run)}
	for _, s := range settings {
		switch f, _ := flags.Find(s.Name); {
		case slices.Contains([]string{"rerun", "out", "shard", "timings", "watch"}, s.Name):
		case f.Arg == "" && s.Value == "true":
			words = append(words, flags.Dashed(s.Name))
		case f.Arg == "":
			words = append(words, flags.Dashed(s.Name)+"="+finding.ShellWord(s.Value))
		default:
			words = append(words, flags.Dashed(s.Name), finding.ShellWord(s.Value))
		}
	}
	if len(args) > 0 {
		words = append(words, "--")
	}
	for _, arg := range args {
		words = append(words, finding.ShellWord(arg))
	}
	return strings.Join(words, " ")
}
