package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

const (
	defaultTimeout = "10m"
	// externalTimeout is the default for an instance that should be up already.
	externalTimeout = "30s"
	// stoppedVariable is empty until the service has been told to stop.
	stoppedVariable = "CANONRUN_STOPPED"
	// commandDeadline bounds stop, logs and survivors.
	commandDeadline = 5 * time.Minute
	// logLines is how much of a log a finding shows.
	logLines = 100
)

// A Group is the services of one run.
type Group struct {
	Root string
	// Environ is what tests inherit. Boot adds the services' exports.
	Environ []string
	// Logs is a folder for their logs.
	Logs string
	// Mark starts the names of the variables by which their descendants are found.
	Mark string
	// Timeout, if set, stands in for each service's own.
	Timeout string

	exports  []string
	services []*instance
}

// An instance is one service of a group.
type instance struct {
	manifest.Service
	observed   observation.Service
	root, mark string
	environ    []string
	// given holds the names of the variables that canonrun gave it.
	given  []string
	log    *os.File
	daemon *proc.Daemon
	// wasAlive says that its survivors command has named something, and hasLogs that its logs command has run.
	wasAlive, hasLogs bool
	// absentSince is when the last sign of it was seen.
	absentSince time.Time
}

// Exports returns the variables that the booted services give the tests.
func (g *Group) Exports() []string { return g.exports }

// LogFile is where a service's log lies.
func (g *Group) LogFile(name string) string { return filepath.Join(g.Logs, name+".log") }

// Boot starts one service and waits until it is healthy and attested. A finding
// means that it is not. Whatever Boot returns, Teardown must follow.
func (g *Group) Boot(ctx context.Context, declared manifest.Service) (observation.Service, []finding.Finding, error) {
	s := &instance{Service: declared, root: g.Root, mark: fmt.Sprint(g.Mark, "_", len(g.services))}
	s.observed = observation.Service{Name: declared.Name, State: observation.NotStarted}
	log, err := os.OpenFile(g.LogFile(declared.Name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return s.observed, nil, err
	}
	s.log, g.services = log, append(g.services, s)
	s.Timeout = cmp.Or(g.Timeout, s.Timeout)
	external := proc.Getenv(g.Environ, declared.External)
	s.observed.External = declared.External != "" && strings.TrimSpace(external) != ""
	if s.observed.External {
		s.observed.Port = cmp.Or(portIn(external), declared.Port)
	} else if s.observed.Port, err = g.choosePort(declared); err != nil {
		return s.observed, nil, err
	}
	g.giveVariables(s)
	problem := s.boot(ctx)
	if ctx.Err() != nil || problem == nil {
		return s.observed, nil, ctx.Err()
	}
	s.collectLogs(ctx)
	f := Blocked.New(fmt.Sprintf("service %s is %s: %v", declared.Name, s.observed.State, problem)).At(manifest.FileName, declared.Line)
	remedy := remedies[s.observed.State]
	if s.observed.External {
		remedy = fmt.Sprintf("Check the instance that %s names, or unset that variable to have canonrun start one.", s.External)
	}
	return s.observed, []finding.Finding{f.Showing(s.tail()).Fix(remedy)}, nil
}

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
		exports[name] = s.expand(value, true)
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

var remedies = map[observation.ServiceState]string{
	observation.NotStarted: "Correct the service's start command, and have it and its health check use $PORT.",
	observation.Crashed:    "Read its log, which the evidence holds whole under raw/services.",
	observation.Unhealthy:  "Read its log under raw/services, check its health key, or give it a longer timeout or --boot-timeout.",
	observation.Unattested: "Build the service from this checkout, and have it report $CANONRUN_COMMIT.",
}

func (s *instance) boot(ctx context.Context) error {
	if s.Attest != "" && s.commit() == "" {
		s.observed.State = observation.Unattested
		return errors.New("it is to attest a commit, and the root is in no git checkout that has one")
	}
	if s.observed.External {
		return s.await(ctx, cmp.Or(s.Timeout, externalTimeout))
	}
	if address := s.address(); address != "" && dial(ctx, address) == nil {
		return fmt.Errorf("something already listens at %s, where its health is checked, and canonrun never adopts a running process",
			address)
	}
	command, err := s.command(s.Start)
	if err == nil {
		s.daemon, err = proc.Start(command, s.log)
	}
	if err != nil {
		return err
	}
	s.observed.State = observation.Starting
	return s.await(ctx, cmp.Or(s.Timeout, defaultTimeout))
}

func (s *instance) commit() string { return proc.Getenv(s.environ, "CANONRUN_COMMIT") }

var variable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// expand replaces the variables that canonrun gave the service and, if all is true, any other that is set.
// In a command the others are left, since they may be meant for a shell.
func (s *instance) expand(text string, all bool) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference, "${}")
		if value := proc.Getenv(s.environ, name); slices.Contains(s.given, name) || all && value != "" {
			return value
		}
		return reference
	})
}

func (s *instance) command(words []string) (proc.Command, error) {
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = s.expand(word, false)
	}
	var err error
	args[0], err = proc.LookPath(args[0], proc.Getenv(s.environ, "PATH"), s.root)
	return proc.Command{Args: args, Dir: s.root, Env: append(slices.Clip(s.environ), "PWD="+s.root), Deadline: commandDeadline}, err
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

// collectLogs comes before stop, which may take a detached service's logs with it.
func (s *instance) collectLogs(ctx context.Context) {
	if s.Logs != nil && s.daemon != nil && !s.hasLogs {
		s.hasLogs = true
		if s.runLogged(ctx, s.Logs) != nil {
			fmt.Fprintln(s.log, "canonrun: the service's logs command failed")
		}
	}
}

func (s *instance) tail() string {
	const most = 256 << 10
	size, _ := s.log.Seek(0, io.SeekEnd)
	data := make([]byte, min(size, most))
	n, _ := s.log.ReadAt(data, size-int64(len(data))) // What could be read is shown.
	lines := slices.Collect(strings.Lines(string(data[:n])))
	if size > most && len(lines) > 0 {
		lines = lines[1:] // Half a line could hold half a secret.
	}
	return strings.ToValidUTF8(strings.Join(lines[max(0, len(lines)-logLines):], ""), "\uFFFD")
}
