package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

const (
	// stopGrace is how long a service has between SIGTERM and SIGKILL.
	stopGrace = 10 * time.Second
	// leaveWithin is how long the rest of it may take to go once it has stopped.
	// It is as long as stopGrace, since a wrapper such as go run exits before the service does.
	leaveWithin = stopGrace
)

// Teardown ends the services, the last first, and checks that nothing is left.
// No interrupt cuts it short.
func (g *Group) Teardown(ctx context.Context) []observation.Service {
	reports := make([]observation.Service, len(g.services))
	for i, s := range slices.Backward(g.services) {
		if s.daemon != nil {
			s.teardown(context.WithoutCancel(ctx))
		}
		s.log.Close()
		reports[i] = s.observed
	}
	g.services = nil
	return reports
}

func (s *instance) teardown(ctx context.Context) {
	problem := func(format string, args ...any) {
		s.observed.Teardown = append(s.observed.Teardown, fmt.Sprintf(format, args...))
	}
	exit, exited := s.daemon.Exit()
	if s.exitedEarly() != nil && exited && s.observed.State == observation.Healthy {
		s.observed.State = observation.Crashed
		problem("it %s while the tests needed it", exit)
	} else if s.observed.State == observation.Healthy && exited && s.hasEnded(ctx) {
		s.observed.State = observation.Crashed
		problem("it ended while the tests needed it: its health check fails, and its survivors command names nothing")
	}
	if s.Stop != nil && !exited && s.observed.State != observation.Healthy {
		s.daemon.Abort(stopGrace) // A start that is still under way could undo the stop.
	}
	s.collectLogs(ctx)
	s.environ = append(s.environ, stoppedVariable+"=1")
	// What never came up may have nothing to stop.
	if s.Stop != nil {
		if err := s.runLogged(ctx, s.Stop); err != nil && s.observed.State == observation.Healthy {
			problem("its stop command failed: %v", err)
		}
	}
	if _, exited := s.daemon.Exit(); !exited || s.Stop == nil {
		s.daemon.Terminate(stopGrace)
	}
	deadline := time.Now().Add(leaveWithin)
	if s.Survivors != nil {
		alive, err := s.survivors(ctx)
		for ; len(alive) > 0 && time.Now().Before(deadline); alive, err = s.survivors(ctx) {
			time.Sleep(pollEvery)
		}
		if err != nil {
			problem("its survivors command failed, so nothing shows that it is gone: %v", err)
		} else if len(alive) > 0 {
			problem("its survivors command still names %s", finding.Some(alive))
		}
	}
	if names := s.daemon.End(s.mark, time.Until(deadline)); len(names) > 0 {
		problem("it left running, and canonrun ended: %s", finding.Some(names))
	}
	hadPort := s.observed.Port != 0 && s.observed.State == observation.Healthy
	for hadPort && len(s.observed.Teardown) == 0 && portAnswers(ctx, s.observed.Port) {
		time.Sleep(pollEvery)
		if time.Now().After(deadline) {
			problem("something still listens on its port %d", s.observed.Port)
		}
	}
}

// hasEnded wants both no survivors and a failed health check of a detached service, since either alone can mislead.
func (s *instance) hasEnded(ctx context.Context) bool {
	if s.Survivors == nil {
		return false
	}
	if alive, err := s.survivors(ctx); err != nil || len(alive) > 0 {
		return false
	}
	_, err := s.probe(ctx)
	return err != nil
}

// survivors returns the lines that the command prints. A silent status 1 means none, as it does for pgrep.
func (s *instance) survivors(ctx context.Context) ([]string, error) {
	command, err := s.command(s.Survivors)
	if err != nil {
		return nil, err
	}
	out, err := proc.Output(ctx, command)
	if failure, ok := errors.AsType[*proc.Failure](err); ok && failure.Exit.Code == 1 && failure.Stderr == "" {
		err = nil
	}
	return strings.FieldsFunc(strings.TrimSpace(string(out)), func(r rune) bool { return r == '\n' || r == '\r' }), err
}
