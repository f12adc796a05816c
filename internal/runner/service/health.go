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

// await polls until the service is healthy. A crash cuts a probe short.
func (s *instance) await(ctx context.Context, timeout string) error {
	limit, _ := time.ParseDuration(timeout) // The manifest or the flags have checked it.
	waiting, cancel := context.WithTimeout(ctx, cmp.Or(limit, noLimit))
	defer cancel()
	if s.daemon != nil {
		go func() {
			if s.awaitStart(waiting) && s.exitedEarly() != nil {
				cancel()
			}
		}()
		if s.Detached && !s.awaitStart(waiting) {
			s.observed.State = observation.Unhealthy
			return fmt.Errorf("it is detached, and its start command did not exit in %v", timeout)
		}
	}
	last := errors.New("no health check came to an end")
	for began := time.Now(); ; {
		reply, err := s.probe(waiting)
		if err == nil && s.Stop != nil && s.daemon != nil {
			select {
			case <-s.daemon.Exited():
			case <-time.After(startLinger):
			}
		}
		crash := s.exitedEarly()
		if crash == nil && err != nil {
			crash = s.vanished(waiting)
		}
		switch {
		case crash != nil:
			s.observed.State = observation.Crashed
			return crash
		case err == nil:
			return s.attest(reply)
		case ctx.Err() != nil:
			return ctx.Err()
		case waiting.Err() != nil:
			s.observed.State = observation.Unhealthy
			return fmt.Errorf("it did not become healthy in %v; the last check said: %w", timeout, last)
		}
		last = err
		select {
		case <-waiting.Done():
		case <-time.After(min(time.Second, pollEvery+time.Since(began)/20)): // A check can be a costly command.
		}
	}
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
	switch exit, exited := s.daemon.Exit(); {
	case !exited || exit.OK() && (s.Stop != nil || s.Detached):
		return nil
	case exit.OK():
		return errors.New("its start command exited with status 0; one that leaves the service running needs a stop command")
	default:
		return errors.New("its start command " + exit.String())
	}
}

// vanished notices the crash of a detached service. Its survivors command names nothing, and either
// named something before, or never will because the start command left no process.
func (s *instance) vanished(ctx context.Context) error {
	if s.daemon == nil || s.Survivors == nil {
		return nil
	}
	if _, exited := s.daemon.Exit(); !exited {
		return nil
	}
	switch alive, err := s.survivors(ctx); {
	case err != nil || len(alive) > 0:
		s.wasAlive = s.wasAlive || len(alive) > 0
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
	if strings.HasPrefix(s.expand(s.HealthURL, true), "tcp:") {
		return nil, dial(ctx, s.address())
	}
	if s.HealthURL == "" {
		command, err := s.command(s.HealthCommand)
		if err != nil {
			return nil, err
		}
		return proc.Output(ctx, command)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.expand(s.HealthURL, true), nil)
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

// attest requires a field of the reply, which may be nested with dots, to be this very commit.
func (s *instance) attest(reply []byte) error {
	if s.Attest == "" {
		s.observed.State = observation.Healthy
		return nil
	}
	value := json.RawMessage(reply)
	fields := map[string]json.RawMessage{}
	if json.Unmarshal(reply, &fields) == nil && fields[s.Attest] != nil {
		value = fields[s.Attest]
	} else {
		for name := range strings.SplitSeq(s.Attest, ".") {
			fields = nil
			_ = json.Unmarshal(value, &fields) // What is no object has no field.
			value = fields[name]
		}
	}
	var reported string
	s.observed.State = observation.Unattested
	switch {
	case json.Unmarshal(value, &reported) != nil:
		return fmt.Errorf("its health check's reply is not JSON with a text field %s", s.Attest)
	case reported != s.commit():
		return fmt.Errorf("it reports the commit %q, and this checkout is %s", reported, s.commit())
	}
	s.observed.State = observation.Healthy
	s.observed.Attested = reported
	return nil
}
