package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/manifest"
)

// choosePort returns the declared port if it is free, and otherwise another: whoever has that one is left alone.
// A service that neither declares nor mentions a port gets 0.
func (g *Group) choosePort(declared manifest.Service) (int, error) {
	if declared.Port == 0 && !mentionsPort(declared) {
		return 0, nil
	}
	givenToOther := slices.ContainsFunc(g.services, func(s *instance) bool { return s.observed.Port == declared.Port })
	if declared.Port != 0 && !givenToOther && isFree(declared.Port) {
		return declared.Port, nil
	}

	port, err := freePort()
	if err != nil {
		return 0, fmt.Errorf("cannot find a free port for service %s: %w", declared.Name, err)
	}
	return port, nil
}

// mentionsPort reports whether any field of the service refers to $PORT.
func mentionsPort(declared manifest.Service) bool {
	references := variable.FindAllString(fmt.Sprint(declared), -1)
	return slices.Contains(references, "$PORT") || slices.Contains(references, "${PORT}")
}

func freePort() (int, error) {
	for range 10 {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return 0, err
		}
		listener.Close()
		// The port can be in use on IPv6, or be held by a child that has not yet replaced its program.
		if port := listener.Addr().(*net.TCPAddr).Port; !portAnswers(context.Background(), port) {
			return port, nil
		}
	}
	return 0, errors.New("every port that was tried answers")
}

// portIn returns the port that a URL, a HOST:PORT or a bare number names, or 0.
func portIn(value string) int {
	value = strings.TrimSpace(value)
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		value = u.Port()
	} else if _, port, err := net.SplitHostPort(value); err == nil {
		value = port
	}
	port, err := strconv.ParseUint(value, 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}

// isFree also tries to connect: a container's port can be forwarded with no listener here.
func isFree(port int) bool {
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return false
	}
	listener.Close()
	return !portAnswers(context.Background(), port)
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func portAnswers(ctx context.Context, port int) bool {
	return dial(ctx, loopback(port)) == nil || dial(ctx, net.JoinHostPort("::1", strconv.Itoa(port))) == nil
}

func dial(ctx context.Context, address string) error {
	dialer := net.Dialer{Timeout: time.Second}
	connection, err := dialer.DialContext(ctx, "tcp", address)
	if err == nil {
		connection.Close()
	}
	return err
}

// address is the host and port of the health check, or empty for a command.
func (s *instance) address() string {
	u, err := url.Parse(s.expand(s.HealthURL))
	if err != nil || u.Host == "" {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)) // Package net takes "http" for 80.
}
