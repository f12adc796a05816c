package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

// A Service is a program that a profile's tests talk to.
type Service struct {
	Name  string   `json:"name"`
	Start []string `json:"start"`
	// With Stop, Start may exit and leave the service running.
	Stop      []string `json:"stop,omitempty"`
	Logs      []string `json:"logs,omitempty"`
	Survivors []string `json:"survivors,omitempty"`
	Port      int      `json:"port,omitempty"`
	// The health check is an http, https or tcp address, or a command.
	HealthURL     string            `json:"health_url,omitempty"`
	HealthCommand []string          `json:"health_command,omitempty"`
	Timeout       string            `json:"timeout,omitempty"`
	Attest        string            `json:"attest,omitempty"`
	Export        map[string]string `json:"export,omitempty"`
	// Detached says that Start must exit with status 0 before health is asked.
	Detached bool `json:"detached,omitempty"`
	// External names a variable. A value in it stands for an instance that the user runs.
	External string `json:"external,omitempty"`
	Line     int    `json:"-"`
}

// Service returns the service of a name. It panics if there is none: Parse refuses a profile that names an unknown service.
func (m *Manifest) Service(name string) Service {
	return m.Services[slices.IndexFunc(m.Services, func(s Service) bool { return s.Name == name })]
}

// readServiceNames keeps the order, in which the services start.
func readServiceNames(t *table, declared []string) []string {
	var taken []string
	return t.list("services", func(name string) (string, error) {
		if !slices.Contains(declared, name) {
			return "", fmt.Errorf("is no [[service]]%s", finding.Suggest(name, declared))
		}
		if slices.Contains(taken, name) {
			return "", errors.New("is named twice")
		}
		taken = append(taken, name)
		return name, nil
	})
}

var healthURL = regexp.MustCompile(`^(https?://[^/\s]+\S*|tcp://[^/\s]+:[^/\s]+)$`)

func readService(t *table, taken *[]string) Service {
	defer t.rejectUnknownKeys(topKeys...)
	t.need("start", "health")
	s := Service{
		Name:      readName(t, taken),
		Start:     readCommand(t, "start"),
		Stop:      readCommand(t, "stop"),
		Logs:      readCommand(t, "logs"),
		Survivors: readCommand(t, "survivors"),
		Timeout:   t.duration("timeout"),
		Attest:    t.text("attest"),
		Export:    readVariables(t.table("export")),
		Detached:  t.flag("detached"),
		External:  t.text("external"),
		Line:      t.line(),
	}
	if _, err := normalVariable(s.External); t.has("external") && err != nil {
		t.fail("external", "external %v", err)
	}
	if s.Timeout == "0s" {
		t.fail("timeout", "timeout must be more than 0")
	}

	port, _ := get[int64](t, "port", "a number")
	if port < 0 || port > 65535 {
		t.fail("port", "port must be between 1 and 65535")
	}
	s.Port = int(port)

	s.HealthURL, s.HealthCommand = readHealth(t, s.External)
	if s.Attest != "" && strings.HasPrefix(s.HealthURL, "tcp:") {
		t.fail("attest", "attest reads a reply, which a tcp health check does not have")
	}
	return s
}

// readCommand reads a program and its arguments.
func readCommand(t *table, key string) []string {
	words := t.list(key, nil)
	if items, isList := t.values[key].([]any); isList && (len(items) == 0 || items[0] == "") {
		t.fail(key, "%s names no program", key)
	}
	return words
}

// readHealth returns an address or a command. A command may be one text if it needs no shell.
func readHealth(t *table, externalVariable string) (url string, command []string) {
	if !t.isText("health") {
		return "", readCommand(t, "health")
	}
	text := t.text("health")
	if healthURL.MatchString(text) || startsWithVariable(text, externalVariable) {
		return text, nil
	}

	words := strings.Fields(text)
	namesProgram := len(words) > 0 && !strings.Contains(words[0], ":")
	needsShell := strings.ContainsAny(text, `"'|&;<>`)
	if !namesProgram || needsShell {
		t.fail("health", `health must be "http://...", "tcp://HOST:PORT", or a command as a list: ["sh", "-c", "..."]`)
		return "", nil
	}
	return "", words
}

// startsWithVariable reports whether a health check is an address such as $API_URL/health, for the variable API_URL.
func startsWithVariable(health, variable string) bool {
	if variable == "" || strings.Contains(health, " ") {
		return false
	}
	first, _, _ := strings.Cut(health, "/")
	return first == "$"+variable || first == "${"+variable+"}"
}
