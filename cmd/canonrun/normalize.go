package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// normalize rewrites a command line from go test's spelling to cobra's. It accepts one dash or two,
// a test. prefix, and -args. What go test would hand to the test binary is moved behind --.
func normalize(root *cobra.Command, args []string) []string {
	forCobra := []string{} // Not nil, which cobra would take for os.Args.
	var forTests []string
	var operands []string // The command and its arguments, or the packages.
	for i := 0; i < len(args); i++ {
		arg := args[i]
		bare := withoutFlagPrefix(arg)
		name, _, hasValue := strings.Cut(bare, "=")
		hasNext := i+1 < len(args)

		switch {
		case !isFlag(arg) && len(forTests) > 0:
			return slices.Concat(forCobra, []string{"--"}, forTests, args[i:])
		case !isFlag(arg):
			forCobra = append(forCobra, arg)
			operands = append(operands, arg)
		case arg == "-h":
			forCobra = append(forCobra, arg)
		case bare == "" || bare == "args":
			return slices.Concat(forCobra, []string{"--"}, forTests, args[i+1:])
		case bare == "version" && len(operands) == 0:
			forCobra = append(forCobra, bare)
			operands = append(operands, bare)
		case meantForTests(root, name, operands, args[i:]):
			forTests = append(forTests, arg)
			if !hasValue && hasNext && !isFlag(args[i+1]) {
				i++ // As go does, take it for the flag's value, and read on.
				forTests = append(forTests, args[i])
			}
		default:
			forCobra = append(forCobra, "--"+bare)
			if takesValue(root, bare) && hasNext {
				i++ // Its value may start with a dash.
				forCobra = append(forCobra, args[i])
			}
		}
	}

	if len(forTests) > 0 {
		return slices.Concat(forCobra, []string{"--"}, forTests)
	}
	return forCobra
}

// withoutFlagPrefix turns -run, --run and -test.run into run.
func withoutFlagPrefix(arg string) string {
	arg = strings.TrimPrefix(arg, "-")
	arg = strings.TrimPrefix(arg, "-")
	return strings.TrimPrefix(arg, "test.")
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// takesValue reports whether any command has a flag of this name that needs a value.
func takesValue(root *cobra.Command, name string) bool {
	for _, cmd := range append(root.Commands(), root) {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.NoOptDefVal == "" {
			return true
		}
	}
	return false
}

// meantForTests reports whether a flag is one of the tests' own, as in `canonrun ./... -update`.
// operands holds the arguments before it that are no flags, and rest starts with the flag itself.
func meantForTests(root *cobra.Command, name string, operands, rest []string) bool {
	if root.Flags().Lookup(name) != nil {
		return false
	}
	isCommand := func(arg string) bool { return slices.Contains(commandNames(root), arg) }
	likeGo := len(operands) > 0 && operands[0] == "test"
	if likeGo {
		operands = operands[1:]
		isCommand = func(string) bool { return false }
	}
	if len(operands) > 0 {
		isCompletion := strings.HasPrefix(operands[0], cobra.ShellCompRequestCmd)
		return !isCommand(operands[0]) && !isCompletion
	}

	// With no package before it, it may as well be a mistyped flag of canonrun's.
	if strings.HasPrefix(rest[0], "--") || !likeGo && nearestFlag(root, name) != "" {
		return false
	}
	// A package or command after it would go to the tests as an argument, and other tests would run than were meant.
	return !slices.ContainsFunc(rest, looksLikePackage) && !slices.ContainsFunc(rest, isCommand)
}

func looksLikePackage(arg string) bool {
	return arg == "." || strings.HasPrefix(arg, "./") || strings.HasSuffix(arg, "...")
}
