package main

import (
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/secrets"
)

// rerunAll is the command that runs all failures of the named run again, with its secrets masked. sealed holds that run's flags.
func rerunAll(request load.Request, run string, sealed flags.Values) string {
	start := []string{"canonrun", "--rerun", run}
	if request.LikeGo {
		start = slices.Insert(start, 1, "test")
		for _, pattern := range sealed.Packages { // The store may know of other failures.
			start = append(start, finding.ShellWord(pattern))
		}
	}

	command := rerunCommand(start, maskSettings(request), sealed.Args)
	if command != rerunCommand(start, request.Settings, request.Args) {
		command += "  # put the masked secrets back first"
	}
	return command
}

// rerunCommand adds to the start of a command the flags by which it runs tests in the same way.
func rerunCommand(start []string, settings []flags.Setting, args []string) string {
	words := slices.Clone(start)
	for _, s := range settings {
		switch f, _ := flags.Find(s.Name); {
		case slices.Contains([]string{"rerun", "out", "shard", "timings", "watch", "reuse"}, s.Name):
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
