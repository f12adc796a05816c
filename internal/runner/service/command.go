package service

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

// giveVariables makes the service's environment, and adds its exports to the group's.
func (g *Group) giveVariables(s *instance) {
	s.environ = slices.Concat(g.Environ, g.exports, []string{s.mark + "=1", stoppedVariable + "="})
	s.given = []string{"CANONRUN_ROOT", "CANONRUN_RUN_ID", "CANONRUN_COMMIT"}
	if s.observed.Port != 0 {
		s.environ = append(s.environ, "PORT="+strconv.Itoa(s.observed.Port))
		s.given = append(s.given, "PORT")
	}

	exports := map[string]string{}
	for name, value := range s.Export {
		exports[name] = s.expand(value)
	}
	if s.observed.External {
		exports[s.External] = proc.Getenv(g.Environ, s.External)
	}
	for _, name := range slices.Sorted(maps.Keys(exports)) {
		g.exports = append(g.exports, name+"="+exports[name])
	}

	for _, entry := range g.exports {
		name, _, _ := strings.Cut(entry, "=")
		s.environ = append(s.environ, entry)
		s.given = append(s.given, name)
	}
}

var variable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// expand replaces the variables that canonrun gave the service, and any other that has a value.
func (s *instance) expand(text string) string {
	return s.replaceVariables(text, func(name, value string) bool { return slices.Contains(s.given, name) || value != "" })
}

// expandGiven is for the words of a command. It leaves the variables that canonrun did not give, which may be meant for a shell.
func (s *instance) expandGiven(text string) string {
	return s.replaceVariables(text, func(name, _ string) bool { return slices.Contains(s.given, name) })
}

func (s *instance) replaceVariables(text string, wanted func(name, value string) bool) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference, "${}")
		if value := proc.Getenv(s.environ, name); wanted(name, value) {
			return value
		}
		return reference
	})
}

// command prepares one of the service's commands to run in the root, with the service's variables.
func (s *instance) command(words []string) (proc.Command, error) {
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = s.expandGiven(word)
	}
	program, err := proc.LookPath(args[0], proc.Getenv(s.environ, "PATH"), s.root)
	if err != nil {
		return proc.Command{}, err
	}
	args[0] = program

	environ := append(slices.Clip(s.environ), "PWD="+s.root)
	return proc.Command{Args: args, Dir: s.root, Env: environ, Deadline: commandDeadline}, nil
}

// runLogged runs one of the service's commands with its output in the log.
func (s *instance) runLogged(ctx context.Context, words []string) error {
	command, err := s.command(words)
	if err != nil {
		return err
	}
	command.Stdout = s.log
	exit, err := proc.Run(ctx, command)
	if err == nil && !exit.OK() {
		err = errors.New("it " + exit.String())
	}
	return err
}
