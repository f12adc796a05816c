package admission

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
)

var BuildFailed = finding.Rule{
	Code: "build-failed", Severity: finding.Error, Yields: finding.Never,
	What:   "A package does not load, compile, link or pass go test's vet checks.",
	Why:    "Its tests cannot run. Packages without tests must build too, as under go test.",
	Remedy: "Fix what go reports.",
}

// goPosition matches file.go:line: or file.go:line:column: at the start of a line.
var goPosition = regexp.MustCompile(`(?m)^([^\s#:][^:\n]*\.go):(\d+)(?::(\d+))?: `)

// buildFailed makes a finding that shows go's output. It stands at the first position in that output
// if that is in the project, and otherwise at file.
func buildFailed(message, output, file string) finding.Finding {
	f := BuildFailed.New(message).At(file, 0).Showing(output)
	match := goPosition.FindStringSubmatch(output)
	if match == nil {
		return f
	}
	if named := match[1]; filepath.IsLocal(named) && !strings.Contains(named, "$WORK") {
		f.File = named
		f.Line, _ = strconv.Atoi(match[2])
		f.Column, _ = strconv.Atoi(match[3])
	}
	return f
}

// Unloadable reports a module or workspace that go refuses as a whole.
func Unloadable(unit *gotool.Unit, problem string) finding.Finding {
	return buildFailed("go cannot load "+unit.File, unit.Relocate(problem), unit.File)
}

// Loaded reports what go finds wrong with a package before it compiles it.
func Loaded(p *inventory.Package, loaded *gotool.Package) []finding.Finding {
	if len(loaded.Errors) == 0 {
		return nil
	}
	if slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Built && f.Syntax != nil }) {
		return nil // A parse-error already says it.
	}
	return []finding.Finding{buildFailed("go cannot load "+p.ImportPath, strings.Join(loaded.Errors, "\n"), p.Dir)}
}

// Built reports each cause of a failed build once.
func Built(failures []gotool.BuildFailure) []finding.Finding {
	var found []finding.Finding
	for _, failure := range failures {
		// go names a package that is built for a test as "path [path.test]".
		culprit, _, _ := strings.Cut(cmp.Or(failure.Culprit, failure.Stopped[0].ImportPath), " [")
		message := culprit + " does not build, or fails vet"
		if len(failure.Stopped) > 1 {
			message += fmt.Sprintf(", which stops %d packages", len(failure.Stopped))
		}
		found = append(found, buildFailed(message, withoutRepeats(failure.Output), failure.Stopped[0].Dir))
	}
	return found
}

// withoutRepeats drops what go says again under the "# package" line of each further package that it stops.
func withoutRepeats(output string) string {
	seen := map[string]bool{}
	var kept []string
	for block := range strings.SplitSeq(strings.TrimSuffix(output, "\n"), "\n# ") {
		_, text, _ := strings.Cut(block, "\n")
		if text == "" || !seen[text] {
			kept = append(kept, block)
		}
		seen[text] = true
	}
	return strings.Join(kept, "\n# ") + "\n"
}
