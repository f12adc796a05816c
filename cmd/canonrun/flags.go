package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

// normalize lets go's spellings through: one dash or two, a test. prefix, and -args.
// What go test would hand to the binary is moved behind --.
func normalize(root *cobra.Command, args []string) []string {
	own := []string{} // cobra takes nil for os.Args.
	var words, passed []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		spelled := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "test.")
		name, _, hasValue := strings.Cut(spelled, "=")
		gate := len(words) == 0 || !slices.Contains(commandNames(root), words[0]) && !strings.HasPrefix(words[0], cobra.ShellCompRequestCmd)
		switch {
		case !isFlag(arg) && len(passed) > 0:
			return slices.Concat(own, []string{"--"}, passed, args[i:])
		case !isFlag(arg):
			own = append(own, arg)
			words = append(words, arg)
		case arg == "-h":
			own = append(own, arg)
		case spelled == "" || spelled == "args":
			return slices.Concat(own, []string{"--"}, passed, args[i+1:])
		case spelled == "version" && len(words) == 0:
			own = append(own, spelled)
			words = append(words, spelled)
		case gate && root.Flags().Lookup(name) == nil && (len(words) > 0 || meantForTests(root, name, args[i:])):
			passed = append(passed, arg)
			if !hasValue && i+1 < len(args) && !isFlag(args[i+1]) {
				i++ // As go does, take it for the flag's value, and read on.
				passed = append(passed, args[i])
			}
		default:
			own = append(own, "--"+spelled)
			if takesValue(root, spelled) && i+1 < len(args) {
				i++ // Its value may start with a dash.
				own = append(own, args[i])
			}
		}
	}
	if len(passed) > 0 {
		return slices.Concat(own, []string{"--"}, passed)
	}
	return own
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func takesValue(root *cobra.Command, name string) bool {
	return slices.ContainsFunc(append(root.Commands(), root), func(cmd *cobra.Command) bool {
		flag := cmd.Flags().Lookup(name)
		return flag != nil && flag.NoOptDefVal == ""
	})
}

// meantForTests judges an unknown flag that no package precedes, as in `go test -update`; rest starts with it.
// go would take a package that follows for an argument, and run other tests than were meant.
func meantForTests(root *cobra.Command, name string, rest []string) bool {
	return !strings.HasPrefix(rest[0], "--") && nearestFlag(root, name) == "" && !slices.ContainsFunc(rest, func(arg string) bool {
		return arg == "." || strings.HasPrefix(arg, "./") || strings.HasSuffix(arg, "...") || slices.Contains(commandNames(root), arg)
	})
}

func nearestFlag(cmd *cobra.Command, name string) string {
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return finding.Nearest(name, names)
}

// flagSlip returns the flag that one of the tests' arguments is most likely a slip for, if a binary has rejected it.
func flagSlip(cmd *cobra.Command, args []string, findings []finding.Finding) string {
	for _, arg := range args {
		name := flags.ParseWord(arg, "").Name
		rejected := slices.ContainsFunc(findings, func(f finding.Finding) bool {
			return strings.Contains(f.Message+f.Output, "flag provided but not defined: -"+name)
		})
		if near := nearestFlag(cmd, name); rejected && near != "" {
			return flags.Dashed(near)
		}
	}
	return ""
}

func flagError(cmd *cobra.Command, err error) error {
	hint := ""
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		hint = " (flags for the tests themselves follow the packages, or --)"
		if near := nearestFlag(cmd, unknown.GetSpecifiedName()); near != "" {
			hint = fmt.Sprintf(" (did you mean %s?)", flags.Dashed(near))
		}
	}
	return flags.Usagef("%w%s; see `%s --help`", err, hint, cmd.CommandPath())
}

// everyday names the flags that the help shows first. It leaves go's others to go's help.
var everyday = strings.Fields("run skip v race short count tags timeout bench cover json rerun watch allow-writes")

func helpRank(f flags.Flag) int { return slices.Index(append(slices.Clip(everyday), f.Name), f.Name) }

// A tableFlag is a row of the table of flags. It only collects what is given: package flags reads that.
type tableFlag struct {
	flags.Flag
	given *[]flags.Setting
}

func (f tableFlag) Set(value string) error {
	*f.given = append(*f.given, flags.Setting{Name: f.Name, Value: value})
	return nil
}

func (f tableFlag) String() string { return "" }

func (f tableFlag) Type() string { return cmp.Or(f.Arg, "bool") }

// requestFlags declares the named flags of the table, or with no name all of them. The function
// that it returns makes a request once they are parsed, in which nothing is shown.
func requestFlags(cmd *cobra.Command, names ...string) func(process) load.Request {
	var given []flags.Setting
	table := flags.Table()
	slices.SortStableFunc(table, func(a, b flags.Flag) int { return helpRank(a) - helpRank(b) })
	for _, f := range table {
		if len(names) > 0 && !slices.Contains(names, f.Name) {
			continue
		}
		if f.Env != "" {
			f.Usage += " (" + f.Env + ")"
		}
		declared := cmd.Flags().VarPF(tableFlag{f, &given}, f.Name, "", f.Usage)
		declared.Hidden = len(names) == 0 && f.IsGos() && !slices.Contains(everyday, f.Name)
		if f.Arg == "" {
			declared.NoOptDefVal = "true"
		}
	}
	return func(p process) load.Request {
		return load.Request{Settings: given, Environ: p.environ, Streams: p.streams(), Observer: newProgress(p, silent)}
	}
}

// dirFlag is -C for a command that reads no suite.
func dirFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("C", "", "work as if started in this `DIR`")
}

// from resolves a path of the command line against dir, the folder that -C names.
func from(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
