package main

import (
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/secrets"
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

// maskSettings masks the secrets in the flags that hold the words of another program, such as -ldflags and -exec.
// The others name tests, tags, profiles and files.
func maskSettings(request load.Request) []flags.Setting {
	settings := slices.Clone(request.Settings)
	words := slices.Clone(request.Args)
	for _, s := range settings {
		words = append(words, "-"+s.Name+"="+s.Value)
	}
	masker := secrets.NewMasker(request.Environ, words)
	for i, s := range settings {
		if strings.HasSuffix(s.Name, "flags") || strings.HasSuffix(s.Name, "exec") {
			settings[i].Value = masker.Text(s.Value)
		}
	}
	return settings
}
