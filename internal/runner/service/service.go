// Package service checks a profile's prerequisites, and boots, attests and tears down its services.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	observed observation.Service
	root     string
	environ  []string
	// given holds the names of the variables that canonrun gave it.
	given []string
	// mark names the variable by which its descendants are found.
	mark string
	log  *os.File
	// daemon is its start command. It is nil if that was not started, as for an external service.
	daemon *proc.Daemon

	// logsCollected says that its logs command has run.
	logsCollected bool
	// wasAlive says that its survivors command has named something.
	wasAlive bool
	// absentSince is when it was first seen to have no survivors and no process, or zero.
	absentSince time.Time
}

// Exports returns the variables that the booted services give the tests.
func (g *Group) Exports() []string { return g.exports }

// LogFile is where a service's log lies.
func (g *Group) LogFile(name string) string { return filepath.Join(g.Logs, name+".log") }

// Boot starts one service and waits until it is healthy and attested. A finding
// means that it is not. Whatever Boot returns, Teardown must follow.
func (g *Group) Boot(ctx context.Context, declared manifest.Service) (observation.Service, []finding.Finding, error) {
	s := &instance{
		Service:  declared,
		observed: observation.Service{Name: declared.Name, State: observation.NotStarted},
		root:     g.Root,
		mark:     fmt.Sprint(g.Mark, "_", len(g.services)),
	}
	s.Timeout = cmp.Or(g.Timeout, s.Timeout)

	log, err := os.OpenFile(g.LogFile(declared.Name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return s.observed, nil, err
	}
	s.log = log
	g.services = append(g.services, s)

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
	return s.observed, []finding.Finding{s.blocked(problem)}, nil
}

// blocked is the finding for a service that did not come up.
func (s *instance) blocked(problem error) finding.Finding {
	remedy := remedies[s.observed.State]
	if s.observed.External {
		remedy = fmt.Sprintf("Check the instance that %s names, or unset that variable to have canonrun start one.", s.External)
	}
	message := fmt.Sprintf("service %s is %s: %v", s.Name, s.observed.State, problem)
	return Blocked.New(message).At(manifest.FileName, s.Line).Showing(s.tail()).Fix(remedy)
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
	if err != nil {
		return err
	}
	s.daemon, err = proc.Start(command, s.log)
	if err != nil {
		return err
	}
	s.observed.State = observation.Starting
	return s.await(ctx, cmp.Or(s.Timeout, defaultTimeout))
}

func (s *instance) commit() string { return proc.Getenv(s.environ, "CANONRUN_COMMIT") }

// collectLogs runs the logs command, once. It must come before the stop command, which may remove a detached service's logs.
func (s *instance) collectLogs(ctx context.Context) {
	if s.Logs != nil && s.daemon != nil && !s.logsCollected {
		s.logsCollected = true
		if s.runLogged(ctx, s.Logs) != nil {
			fmt.Fprintln(s.log, "canonrun: the service's logs command failed")
		}
	}
}

// tail returns the last lines of the service's log.
func (s *instance) tail() string {
	const maxBytes = 256 << 10
	size, _ := s.log.Seek(0, io.SeekEnd)
	data := make([]byte, min(size, maxBytes))
	n, _ := s.log.ReadAt(data, size-int64(len(data))) // What could be read is shown.

	lines := slices.Collect(strings.Lines(string(data[:n])))
	if size > maxBytes && len(lines) > 0 {
		lines = lines[1:] // Half a line could hold half a secret.
	}
	lines = lines[max(0, len(lines)-logLines):]
	return strings.ToValidUTF8(strings.Join(lines, ""), "\uFFFD")
}
