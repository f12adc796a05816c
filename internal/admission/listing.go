package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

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

// Listed compares a binary's listing with what its package declares.
func Listed(p *inventory.Package, listing observation.Listing) []finding.Finding {
	declared := p.Listing()
	missing, extra := CompareListing(declared, listing.Names)
	matches := len(missing) == 0 && len(extra) == 0

	// A binary can fail although it listed every test, as after a data race in its set-up. With a test to run, the run decides.
	hasTestToRun := slices.ContainsFunc(declared, func(name string) bool { return !strings.HasPrefix(name, "Benchmark") })
	runDecides := listing.Exit.ByItself() && hasTestToRun
	if matches && (listing.Exit.OK() || runDecides) {
		return nil
	}

	if name := UnknownFlag(listing.Output); name != "" && !listing.Exit.OK() {
		return []finding.Finding{LacksFlag(ListingFailed, p.ImportPath, name).At(p.Dir, 0)}
	}

	file, suspect := likelyCause(p)
	var f finding.Finding
	var concerned []string
	if listing.Exit.OK() {
		f = ListingMismatch.New(mismatchMessage(p.ImportPath, listing, missing, extra, suspect))
		concerned = slices.Concat(missing, extra)
	} else {
		f = ListingFailed.New(fmt.Sprintf("the binary of %s %s when asked to list its tests", p.ImportPath, listing.Exit))
		concerned = declared
	}
	for _, name := range concerned {
		f.Subjects = append(f.Subjects, p.ImportPath+"."+name)
	}
	return []finding.Finding{f.At(file, suspect.Line).Showing(listing.Output)}
}

func mismatchMessage(importPath string, listing observation.Listing, missing, extra []string, suspect inventory.Suspect) string {
	message := fmt.Sprintf("the binary of %s does not list what its source declares", importPath)
	if len(missing) > 0 {
		message += "; missing: " + finding.Some(missing)
	}
	if len(extra) > 0 {
		message += "; extra: " + finding.Some(extra)
	}
	if listing.FromTable { // No code of the project has run.
		return message
	}
	if suspect.Cause != "" && len(missing) > 0 {
		message += "; likely cause: " + suspect.Cause
	} else if len(listing.Names) == 0 {
		message += "; likely cause: an init in this package or one that it imports exits"
	}
	return message
}

// likelyCause returns the first code in an init or TestMain that could keep tests from being listed, and its file.
// If there is none it returns the first test file that is built, or else the folder.
func likelyCause(p *inventory.Package) (string, inventory.Suspect) {
	for _, f := range p.Files {
		if f.Built && len(f.Suspects) > 0 {
			return f.Path, f.Suspects[0]
		}
	}
	for _, f := range p.Files {
		if f.Built {
			return f.Path, inventory.Suspect{}
		}
	}
	return p.Dir, inventory.Suspect{}
}

// CompareListing returns the declared names that a binary does not list, and the listed ones that are not declared.
// A name that is declared twice must be listed twice. It may be listed more often, since a TestMain can call m.Run several times.
func CompareListing(declared, listed []string) (missing, extra []string) {
	declared = slices.Sorted(slices.Values(declared))
	missing, extra = difference(declared, slices.Sorted(slices.Values(listed)))
	extra = slices.DeleteFunc(extra, func(name string) bool {
		_, isDeclared := slices.BinarySearch(declared, name)
		return isDeclared
	})
	return missing, extra
}

// difference compares two sorted lists. A name counts as often as it is there.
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
