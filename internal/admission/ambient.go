package admission

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

var AmbientFlags = finding.Rule{
	Code: "ambient-flags", Severity: finding.Error,
	What: "A go setting in the environment can select, replace or skip tests.",
	Why:  "GOFLAGS and its kin apply without showing on any command line, and several of them turn a failing suite green.",
	Remedy: "Unset it (`go env -u` clears a stored value), and give canonrun its own flag where you mean it. " +
		"Under a waiver a build flag takes effect; a flag for running the tests, such as -run or -exec, does not.",
}

// An Environment is what the ambient rules judge.
type Environment struct {
	Root    string
	Environ []string
	Go      gotool.Env
	GoFlags []flags.Ambient
	// Race says that the race detector is on, and Runs that binaries will be started.
	Race, Runs bool
}

// Ambient refuses the settings that change which tests run or what a pass means.
func Ambient(e Environment) []finding.Finding {
	var found []finding.Finding
	refuse := func(format string, value string) {
		found = append(found, AmbientFlags.New(fmt.Sprintf(format, value)))
	}

	for _, flag := range e.GoFlags {
		if !flag.Harmless {
			found = append(found, AmbientFlag(flag))
		}
	}
	if mode := e.Go["GO111MODULE"]; mode == "off" {
		refuse("GO111MODULE=%s would test GOPATH's code, not the module's", mode)
	}
	if goos := e.Go["GOOS"]; e.Runs && goos != e.Go["GOHOSTOS"] {
		refuse("GOOS=%s builds binaries that this machine cannot run", goos)
	}
	if work := proc.Getenv(e.Environ, "GOWORK"); isForeignWorkspace(e.Root, work) {
		refuse("GOWORK=%s is not the root's go.work, and can replace the code under test", work)
	}

	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n,:", r) }
	for _, option := range strings.FieldsFunc(proc.Getenv(e.Environ, "GORACE"), isSeparator) {
		if e.Race && canHideRace(option) {
			refuse("GORACE holds %s, which can hide a data race", option)
		}
	}
	return found
}

// AmbientFlag refuses a word of GOFLAGS.
func AmbientFlag(flag flags.Ambient) finding.Finding {
	return AmbientFlags.New(fmt.Sprintf("GOFLAGS holds %s, which can select, replace or skip tests or checks", flag.Word))
}

// isForeignWorkspace reports whether a value of GOWORK names a file other than the root's go.work.
func isForeignWorkspace(root, work string) bool {
	if work == "" || work == "off" || work == "auto" {
		return false
	}
	dir, isWorkFile := strings.CutSuffix(work, "go.work")
	resolved, err := tree.Resolve(dir)
	return !isWorkFile || err != nil || resolved != root
}

// canHideRace judges one option of GORACE. One that is not known can.
func canHideRace(option string) bool {
	name, value, _ := strings.Cut(option, "=")
	switch name {
	case "halt_on_error", "history_size", "atexit_sleep_ms", "strip_path_prefix", "log_path":
		return false
	case "exitcode":
		status, _ := strconv.Atoi(value)
		return status%256 == 0 // An exit status has eight bits.
	}
	return true
}
