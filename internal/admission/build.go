package admission

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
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

var ListingFailed = finding.Rule{
	Code: "listing-failed", Severity: finding.Error,
	What:   "A test binary failed or hung when asked to list its tests.",
	Why:    "Listing runs init and TestMain. Without it, nothing shows that the binary holds the tests that the source declares.",
	Remedy: "In TestMain, call flag.Parse and go straight to m.Run when flag.Lookup(\"test.list\") has a value.",
}

var ListingMismatch = finding.Rule{
	Code: "listing-mismatch", Severity: finding.Error, Yields: finding.ToNamedWaiver, Decided: finding.ByListing,
	What:   "A test binary lists other tests than its source declares.",
	Why:    "An init or TestMain that exits early makes go test report ok with nothing run.",
	Remedy: "Let every path through TestMain reach m.Run, and skip in the tests themselves.",
}

var goPosition = regexp.MustCompile(`(?m)^([^\s#:][^:\n]*\.go):(\d+)(?::(\d+))?: `)

// buildFailed places go's output at the first position that it names, else at file.
func buildFailed(message, output, file string) finding.Finding {
	f := BuildFailed.New(message).At(file, 0).Showing(output)
	if m := goPosition.FindStringSubmatch(output); m != nil && filepath.IsLocal(m[1]) && !strings.Contains(m[1], "$WORK") {
		f.File = m[1]
		f.Line, _ = strconv.Atoi(m[2])
		f.Column, _ = strconv.Atoi(m[3])
	}
	return f
}

// Unloadable reports a module or workspace that go refuses as a whole.
func Unloadable(unit *gotool.Unit, problem string) finding.Finding {
	return buildFailed("go cannot load "+unit.File, unit.Relocate(problem), unit.File)
}

// Loaded reports what go finds wrong with a package before it compiles it.
func Loaded(p *inventory.Package, loaded *gotool.Package) []finding.Finding {
	if len(loaded.Errors) == 0 || slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Built && f.Syntax != nil }) {
		return nil // A parse-error already says it.
	}
	return []finding.Finding{buildFailed("go cannot load "+p.ImportPath, strings.Join(loaded.Errors, "\n"), p.Dir)}
}

// Built reports each cause of a failed build once.
func Built(failures []gotool.BuildFailure) []finding.Finding {
	var found []finding.Finding
	for _, failure := range failures {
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
	said := map[string]bool{}
	blocks := slices.DeleteFunc(strings.Split(strings.TrimSuffix(output, "\n"), "\n# "), func(block string) bool {
		_, text, _ := strings.Cut(block, "\n")
		repeated := said[text]
		said[text] = text != ""
		return repeated
	})
	return strings.Join(blocks, "\n# ") + "\n"
}

// Listed compares a binary's listing with what its package declares.
func Listed(p *inventory.Package, listing observation.Listing) []finding.Finding {
	declared := p.Listing()
	missing, extra := difference(declared, listing.Names)
	// A TestMain that calls m.Run several times lists each test as often.
	extra = slices.DeleteFunc(extra, func(name string) bool {
		_, isDeclared := slices.BinarySearch(declared, name)
		return isDeclared
	})
	// A check that TestMain makes after m.Run may fail because no test ran. If there is a test to run, the run decides.
	runDecides := listing.Exit.ByItself() &&
		slices.ContainsFunc(declared, func(name string) bool { return !strings.HasPrefix(name, "Benchmark") })
	if len(missing)+len(extra) == 0 && (listing.Exit.OK() || runDecides) {
		return nil
	}
	file, suspect := likelyCause(p)
	report := func(code finding.Rule, message string, names []string) []finding.Finding {
		f := code.New(message).At(file, suspect.Line).Showing(listing.Output)
		for _, name := range names {
			f.Subjects = append(f.Subjects, p.ImportPath+"."+name)
		}
		return []finding.Finding{f}
	}
	if !listing.Exit.OK() {
		return report(ListingFailed, fmt.Sprintf("the binary of %s %s when asked to list its tests", p.ImportPath, listing.Exit), p.Listing())
	}
	message := fmt.Sprintf("the binary of %s does not list what its source declares", p.ImportPath)
	if len(missing) > 0 {
		message += "; missing: " + finding.Some(missing)
	}
	if len(extra) > 0 {
		message += "; extra: " + finding.Some(extra)
	}
	if suspect.Cause != "" && len(missing) > 0 {
		message += "; likely cause: " + suspect.Cause
	} else if len(listing.Names) == 0 {
		message += "; likely cause: an init in this package or one that it imports exits"
	}
	return report(ListingMismatch, message, slices.Concat(missing, extra))
}

// likelyCause falls back to the package's first test file.
func likelyCause(p *inventory.Package) (string, inventory.Suspect) {
	first := p.Dir
	for _, f := range slices.Backward(p.Files) {
		if f.Built {
			first = f.Path
		}
	}
	for _, f := range p.Files {
		if f.Built && len(f.Suspects) > 0 {
			return f.Path, f.Suspects[0]
		}
	}
	return first, inventory.Suspect{}
}

// difference compares two sorted multisets.
func difference(declared, listed []string) (missing, extra []string) {
	for len(declared) > 0 && len(listed) > 0 {
		switch order := strings.Compare(declared[0], listed[0]); {
		case order < 0:
			missing = append(missing, declared[0])
			declared = declared[1:]
		case order > 0:
			extra = append(extra, listed[0])
			listed = listed[1:]
		default:
			declared = declared[1:]
			listed = listed[1:]
		}
	}
	return append(missing, declared...), append(extra, listed...)
}
