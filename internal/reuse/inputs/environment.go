package inputs

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// ambient holds what the runtime, the C library and the standard library may read unlogged, or once before the log starts.
var ambient = []string{
	"TZ", "ZONEINFO", "GODEBUG", "GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GOTRACEBACK", "GORACE", "LD_PRELOAD", "LD_LIBRARY_PATH",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "GOPATH",
}

// incidental reports whether a variable only says which run this is, or where its scratch files go.
func incidental(name string) bool {
	switch name {
	case "CANONRUN_RUN_ID", "CANONRUN_CANARY_FILE", "GOCOVERDIR", "TMPDIR", "GOTMPDIR", "TMP", "TEMP", "OLDPWD", "SHLVL", "_":
		return true
	}
	return strings.HasPrefix(name, "CANONRUN_OF_")
}

// ofJob matches the variables by which CI systems describe one job, its commit, its caches and its machine.
var ofJob = regexp.MustCompile(`^((CI|GITLAB|GITHUB|RUNNER|ACTIONS|BUILDKITE|CIRCLE)_.*|BUILD_(ID|NUMBER|TAG|URL)|` +
	`CANONRUN_(COMMIT|CACHE|OUT)|GO(MOD)?CACHE|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID)$`)

type environment struct {
	values     map[string]string
	root, salt string
}

func newEnvironment(environ []string, root, salt string) environment {
	env := environment{values: map[string]string{}, root: root, salt: salt}
	for _, entry := range environ {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env.values[variableKey(name)] = value
		}
	}
	return env
}

func variableKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func (e environment) names(butJobs bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.values)), func(name string) bool {
		return incidental(name) || butJobs && ofJob.MatchString(name)
	})
}

// digest leaves the root out of a value, so that a path into the checkout is the same in another.
func (e environment) digest(name string) string {
	value, set := e.values[variableKey(name)]
	if !set {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", e.salt, name, strings.Split(value, e.root)))
	return hex.EncodeToString(sum[:12])
}

// shortestConcealed keeps values such as "1" and "true" from tearing names apart.
const shortestConcealed = 6

// concealer writes ${NAME} for a variable's value in a path, so that the value is not sealed as part of it.
func (e environment) concealer(names []string) *strings.Replacer {
	slices.SortStableFunc(names, func(a, b string) int { return len(e.values[b]) - len(e.values[a]) })
	var pairs []string
	for _, name := range names {
		if value := e.values[name]; len(value) >= shortestConcealed {
			pairs = append(pairs, value, "${"+name+"}")
		}
	}
	return strings.NewReplacer(pairs...)
}

var concealed = regexp.MustCompile(`\$\{[^}]+\}`)

func (e environment) reveal(name string) string {
	return concealed.ReplaceAllStringFunc(name, func(mark string) string { return e.values[mark[2:len(mark)-1]] })
}
