package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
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
// No interrupt cuts it short, and a panic is passed on only when every service has been stopped. A second call does nothing.
func (g *Group) Teardown(ctx context.Context) []observation.Service {
	ctx = context.WithoutCancel(ctx)
	reports := make([]observation.Service, len(g.services))
	var panics error
	for i, s := range slices.Backward(g.services) {
		if s.daemon != nil {
			panics = errors.Join(panics, s.teardown(ctx))
		}
		s.log.Close()
		reports[i] = s.observed
	}
	g.services = nil
	fault.PassOn(panics)
	return reports
}

// teardown takes each step even if an earlier one panics, and returns those panics.
func (s *instance) teardown(ctx context.Context) (panics error) {
	for _, step := range []func(context.Context){s.prepareStop, s.stop, s.endTheRest} {
		panics = errors.Join(panics, fault.Catch(func() error {
			step(ctx)
			return nil
		}))
	}
	return panics
}

// prepareStop takes what can be seen only while the service is there.
func (s *instance) prepareStop(ctx context.Context) {
	exit, exited := s.daemon.Exit()
	if exited && s.isHealthy() {
		s.noticeCrash(ctx, exit)
	}
	if s.Stop != nil && !exited && !s.isHealthy() {
		s.daemon.Abort(stopGrace) // A start that is still under way could undo the stop.
	}
	s.collectLogs(ctx)
}

// endTheRest ends the descendants that the stop left, and records whatever else remains.
func (s *instance) endTheRest(ctx context.Context) {
	deadline := time.Now().Add(leaveWithin)
	s.awaitNoSurvivors(ctx, deadline)
	if names := s.daemon.End(s.mark, time.Until(deadline)); len(names) > 0 {
		s.teardownProblem("it left running, and canonrun ended: %s", finding.Some(names))
	}
	s.awaitPortClosed(ctx, deadline)
}

func (s *instance) isHealthy() bool { return s.observed.State == observation.Healthy }

func (s *instance) teardownProblem(format string, args ...any) {
	s.observed.Teardown = append(s.observed.Teardown, fmt.Sprintf(format, args...))
}

// noticeCrash records it if a service that was healthy, and whose start command has exited, ended before it was told to.
func (s *instance) noticeCrash(ctx context.Context, exit proc.Exit) {
	if s.exitedEarly() != nil {
		s.observed.State = observation.Crashed
		s.teardownProblem("it %s while the tests needed it", exit)
	} else if s.hasEnded(ctx) {
		s.observed.State = observation.Crashed
		s.teardownProblem("it ended while the tests needed it: its health check fails, and its survivors command names nothing")
	}
}

// stop runs the stop command, if there is one. Unless that has done the job, it signals the start command's group.
func (s *instance) stop(ctx context.Context) {
	s.environ = append(s.environ, stoppedVariable+"=1")
	if s.Stop != nil {
		// What never came up may have nothing to stop, so a failure then is no problem.
		if err := s.runLogged(ctx, s.Stop); err != nil && s.isHealthy() {
			s.teardownProblem("its stop command failed: %v", err)
		}
	}
	if _, exited := s.daemon.Exit(); !exited || s.Stop == nil {
		s.daemon.Terminate(stopGrace)
	}
}

// awaitNoSurvivors records a problem unless the survivors command names nothing by the deadline.
func (s *instance) awaitNoSurvivors(ctx context.Context, deadline time.Time) {
	if s.Survivors == nil {
		return
	}
	alive, err := s.survivors(ctx)
	for len(alive) > 0 && time.Now().Before(deadline) {
		time.Sleep(pollEvery)
		alive, err = s.survivors(ctx)
	}

	if err != nil {
		s.teardownProblem("its survivors command failed, so nothing shows that it is gone: %v", err)
	} else if len(alive) > 0 {
		s.teardownProblem("its survivors command still names %s", finding.Some(alive))
	}
}

// awaitPortClosed records a problem if the port still answers at the deadline. After another problem it would add nothing.
func (s *instance) awaitPortClosed(ctx context.Context, deadline time.Time) {
	hadPort := s.observed.Port != 0 && s.isHealthy()
	if !hadPort || len(s.observed.Teardown) > 0 {
		return
	}
	for portAnswers(ctx, s.observed.Port) {
		time.Sleep(pollEvery)
		if time.Now().After(deadline) {
			s.teardownProblem("something still listens on its port %d", s.observed.Port)
			return
		}
	}
}

// hasEnded reports whether a detached service is gone. It must have no survivors and fail its health check: either alone can mislead.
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
