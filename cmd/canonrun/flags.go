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

func nearestFlag(cmd *cobra.Command, name string) string {
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return finding.Nearest(name, names)
}

// mistypedFlag looks for an argument that a test binary rejected and that resembles a flag of canonrun's. It returns that flag, or "".
func mistypedFlag(cmd *cobra.Command, findings []finding.Finding) string {
	for _, f := range findings {
		if f.UnknownFlag == "" {
			continue
		}
		if near := nearestFlag(cmd, flags.ParseWord(f.UnknownFlag, "").Name); near != "" {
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

// everyday names the flags that the help shows first. Of go's flags, it shows no others.
var everyday = strings.Fields("run skip v race short count tags timeout test-timeout bench cover json quiet rerun watch C")

// helpRank orders the help: the everyday flags as they are listed, then all others.
func helpRank(f flags.Flag) int {
	if i := slices.Index(everyday, f.Name); i >= 0 {
		return i
	}
	return len(everyday)
}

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

// requestFlags declares the named flags of the table, or with no name all of them. Once they are parsed,
// the function that it returns makes a request of them, with an observer that shows no progress.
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

// resolvePath resolves a path of the command line against dir, the folder that -C names.
func resolvePath(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
