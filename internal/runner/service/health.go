package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

const (
	pollEvery    = 100 * time.Millisecond
	probeTimeout = 15 * time.Second
	// startLinger is how long a start command that may exit is waited for once the service is healthy.
	startLinger = 2 * time.Second
	// appearWithin is how long another program, such as a container engine, may take to start it.
	appearWithin = 5 * time.Second
	maxReply     = 1 << 20
	noLimit      = 100 * 365 * 24 * time.Hour
)

// await polls until the service is healthy, and records its state. A crash cuts a probe short.
func (s *instance) await(ctx context.Context, timeout string) error {
	limit, _ := time.ParseDuration(timeout) // The manifest or the flags have checked it.
	waiting, cancel := proc.WithTimeout(ctx, cmp.Or(limit, noLimit))
	defer cancel()

	if s.daemon != nil {
		go func() {
			defer fault.Exit()
			if s.awaitStart(waiting) && s.exitedEarly() != nil {
				cancel()
			}
		}()
		if s.Detached && !s.awaitStart(waiting) {
			s.observed.State = observation.Unhealthy
			return fmt.Errorf("it is detached, and its start command did not exit in %v", timeout)
		}
	}

	began := time.Now()
	lastFailure := errors.New("no health check came to an end")
	for {
		reply, err := s.probe(waiting)
		healthy := err == nil
		if crash := s.checkForCrash(waiting, healthy); crash != nil {
			s.observed.State = observation.Crashed
			return crash
		}
		switch {
		case healthy:
			return s.attest(reply)
		case ctx.Err() != nil:
			return ctx.Err()
		case waiting.Err() != nil:
			s.observed.State = observation.Unhealthy
			return fmt.Errorf("it did not become healthy in %v; the last check said: %w", timeout, lastFailure)
		}
		lastFailure = err

		pause := min(time.Second, pollEvery+time.Since(began)/20) // It grows, as a check can be a costly command.
		select {
		case <-waiting.Done():
		case <-time.After(pause):
		}
	}
}

// checkForCrash follows each health check. It returns an error if the service has crashed.
func (s *instance) checkForCrash(ctx context.Context, healthy bool) error {
	if healthy && s.Stop != nil && s.daemon != nil {
		// The start command may be about to fail although the service already answers.
		select {
		case <-s.daemon.Exited():
		case <-time.After(startLinger):
		}
	}
	if err := s.exitedEarly(); err != nil {
		return err
	}
	if healthy {
		return nil
	}
	return s.vanished(ctx)
}

// awaitStart reports whether the start command exited before the context ended.
func (s *instance) awaitStart(ctx context.Context) bool {
	select {
	case <-s.daemon.Exited():
	case <-ctx.Done():
	}
	_, exited := s.daemon.Exit()
	return exited
}

// exitedEarly is an error if the start command has exited, unless it may leave the service running and succeeded.
func (s *instance) exitedEarly() error {
	if s.daemon == nil {
		return nil
	}
	mayExit := s.Stop != nil || s.Detached
	switch exit, exited := s.daemon.Exit(); {
	case !exited, exit.OK() && mayExit:
		return nil
	case exit.OK():
		return errors.New("its start command exited with status 0; one that leaves the service running needs a stop command")
	default:
		return errors.New("its start command " + exit.String())
	}
}

// vanished notices the crash of a service whose start command has exited. That shows as a survivors command which
// names nothing, though it did before, or for so long after the start command's last process that it never will.
func (s *instance) vanished(ctx context.Context) error {
	if s.daemon == nil || s.Survivors == nil {
		return nil
	}
	if _, exited := s.daemon.Exit(); !exited {
		return nil
	}
	switch alive, err := s.survivors(ctx); {
	case len(alive) > 0:
		s.wasAlive = true
		s.absentSince = time.Time{}
	case err != nil:
		s.absentSince = time.Time{}
	case s.wasAlive:
		return errors.New("its survivors command no longer names anything")
	case s.absentSince.IsZero() || s.daemon.HasFamily(s.mark):
		s.absentSince = time.Now()
	case time.Since(s.absentSince) > appearWithin:
		return errors.New("its start command left no process, and its survivors command names nothing")
	}
	return nil
}

// probe returns the reply of a health check that passed.
func (s *instance) probe(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	healthURL := s.expand(s.HealthURL)
	if strings.HasPrefix(healthURL, "tcp:") {
		return nil, dial(ctx, s.address())
	}
	if s.HealthURL == "" {
		command, err := s.command(s.HealthCommand)
		if err != nil {
			return nil, err
		}
		return proc.Output(ctx, command)
	}
	return probeHTTP(ctx, healthURL)
}

// probeHTTP returns the body of a 2xx response.
func probeHTTP(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, errors.New("its health address is no URL once its variables are expanded")
	}

	// No proxy and no redirect may let another server answer for this one.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != request.URL.Host || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}

	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // Without the address, which can hold a password.
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxReply))
}

// attest ends the wait for a healthy service. If the manifest asks, a field of the reply must be this very commit.
func (s *instance) attest(reply []byte) error {
	if s.Attest == "" {
		s.observed.State = observation.Healthy
		return nil
	}

	var reported string
	if json.Unmarshal(jsonField(reply, s.Attest), &reported) != nil {
		s.observed.State = observation.Unattested
		return fmt.Errorf("its health check's reply is not JSON with a text field %s", s.Attest)
	}
	if reported != s.commit() {
		s.observed.State = observation.Unattested
		return fmt.Errorf("it reports the commit %q, and this checkout is %s", reported, s.commit())
	}
	s.observed.State = observation.Healthy
	s.observed.Attested = reported
	return nil
}

// jsonField returns a field of a JSON object, or nil. A name such as build.commit is a path to a
// nested field, unless the object has a field of just that name.
func jsonField(object json.RawMessage, name string) json.RawMessage {
	member := func(object json.RawMessage, key string) json.RawMessage {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(object, &members) // What is no object has no member.
		return members[key]
	}
	if value := member(object, name); value != nil {
		return value
	}
	for key := range strings.SplitSeq(name, ".") {
		object = member(object, key)
	}
	return object
}
