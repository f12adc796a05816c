package admission

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

var ParseError = finding.Rule{
	Code: "parse-error", Severity: finding.Error, Decided: finding.Statically,
	What:   "A test file is not valid Go.",
	Why:    "Its tests cannot be counted. Behind a build constraint, go itself would never mention the error.",
	Remedy: "Fix the syntax, or move the file under testdata if it is a fixture.",
}

var UnreachableTest = finding.Rule{
	Code: "unreachable-test", Severity: finding.Error, Decided: finding.Statically,
	What: "Nothing would ever build this test.",
	Why: "go silently leaves out files behind an unknown tag, files named for another platform, and files and folders that start " +
		"with _ or a dot. For an imported package under testdata, this is only a warning.",
	Remedy: "Fix the constraint or the name, or declare a [[profile]] with its tags or platform, as `canonrun init` does; --tags " +
		"serves for one run.",
}

var DuplicateTest = finding.Rule{
	Code: "duplicate-test", Severity: finding.Error, Decided: finding.Statically,
	What:   "One name is declared both in a package and in its external test package.",
	Why:    "Both run under one id, so the result of one can be taken for that of the other.",
	Remedy: "Rename one of the two.",
}

var EmptyTestFile = finding.Rule{
	Code: "empty-test-file", Severity: finding.Error, Decided: finding.Statically,
	What:   "A test file declares nothing, or holds no test although support_files does not list it.",
	Why:    "A file whose tests were commented out or lost in a merge still looks like coverage.",
	Remedy: "Restore its tests, or delete the file.",
}

// checkFiles reports the test files that do not parse or are empty, and the tests that nothing builds.
func checkFiles(p *inventory.Package) (found []finding.Finding) {
	for _, f := range p.Files {
		if f.Syntax != nil {
			e := ParseError.New(f.Syntax.Message).At(f.Path, f.Syntax.Line)
			e.Column = f.Syntax.Column
			found = append(found, e)
		}
		if f.Empty {
			found = append(found, EmptyTestFile.New("this test file declares nothing").At(f.Path, 1))
		}
		for _, t := range f.Tests {
			if e, ok := unreachable(f, t); ok {
				found = append(found, e.At(t.File, t.Line).About(t.ID))
			}
		}
	}
	return found
}

// unreachable returns a finding, as yet without a position, if nothing would build the test.
func unreachable(f *inventory.File, t *inventory.Test) (finding.Finding, bool) {
	switch {
	case f.Unexplained && f.UsesToolTags():
		const message = "an ambient GOEXPERIMENT or processor level hides %s, which is behind //go:build %s"
		return AmbientFlags.New(fmt.Sprintf(message, t.Name, f.Constraint)), true
	case f.Unexplained && f.Syntax == nil:
		return UnreachableTest.New(t.Name + " is not built: go leaves its file out, although no constraint does").
			Fix("See what `go list -e -test -json` says in its folder."), true
	case len(f.Worlds) > 0, f.Need != nil:
		return finding.Finding{}, false
	}
	e := UnreachableTest.New(fmt.Sprintf("%s is never built: %s", t.Name, f.WhyUnreachable()))
	if f.Hidden != "" {
		e = e.Fix("Rename or move the file so that go sees it, or move it under testdata if it is a fixture.")
	}
	return e, true
}

// Buried warns of the tests of imported packages under testdata.
func Buried(suite *inventory.Suite) (found []finding.Finding) {
	for _, t := range suite.Buried {
		f := UnreachableTest.New(t.Name+" is never built: the project imports its package, but ./... passes over testdata").
			At(t.File, t.Line).About(t.ID).Fix("Move the package out of testdata.")
		f.Severity = finding.Warn
		f.Since = 3
		found = append(found, f)
	}
	return found
}

// duplicates finds the names that both a package and its external test package declare. Twice in one package is the compiler's to refuse.
func duplicates(p *inventory.Package) []finding.Finding {
	type declaration struct {
		file *inventory.File
		line int
	}
	internal := map[string][]declaration{}
	for _, f := range p.Files {
		for _, t := range f.Tests {
			if !f.External && t.Listed {
				internal[t.Name] = append(internal[t.Name], declaration{f, t.Line})
			}
		}
	}

	var found []finding.Finding
	for _, f := range p.Files {
		for _, t := range f.Tests {
			if !f.External || !t.Listed {
				continue
			}
			for _, other := range internal[t.Name] {
				if f.BuiltWith(other.file) {
					message := fmt.Sprintf("%s is also declared at %s:%d", t.Name, other.file.Path, other.line)
					found = append(found, DuplicateTest.New(message).At(t.File, t.Line).About(t.ID))
					break
				}
			}
		}
	}
	return found
}
