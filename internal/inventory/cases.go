package inventory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/framework"
)

// Inner reports whether tests of this kind run inside another, so that no binary lists them.
func (k Kind) Inner() bool { return k == KindMethod || k == KindSpec }

// IsCase reports whether the test's outcome comes from a framework's own report.
func (t *Test) IsCase() bool { return t.Kind.Inner() && t.Framework != "" }

// Frameworks returns those that the package's binary holds, each with the tests that start it.
func (p *Package) Frameworks() map[string][]string {
	runners := map[string][]string{}
	for _, f := range p.Files {
		for _, t := range f.Tests {
			if !f.Built || t.Framework == "" {
				continue
			}
			names := t.Runners
			if !t.IsCase() {
				names = []string{t.Name}
			}
			runners[t.Framework] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(runners[t.Framework], names))))
		}
	}
	return runners
}

// SelectCases returns what the second level of a filter asks of the cases of a framework, which these tests start.
func (p *Package) SelectCases(f Filter, framework string, runners []string) (s framework.Selection) {
	runners = slices.DeleteFunc(slices.Clone(runners), func(name string) bool { return !f.Selects(name) })
	var run, skip []string
	whole := f.run == nil
	for _, levels := range f.run {
		if reaches := slices.ContainsFunc(runners, levels[0].MatchString); reaches && len(levels) == 1 {
			whole = true
		} else if reaches {
			run = append(run, casePattern(levels[1]))
		}
	}
	for _, levels := range f.skip {
		if len(levels) == 2 && !slices.ContainsFunc(runners, func(name string) bool { return !levels[0].MatchString(name) }) {
			skip = append(skip, casePattern(levels[1]))
		}
	}
	if s.Skip = strings.Join(skip, "|"); !whole {
		s.Run = strings.Join(run, "|")
	}
	if s.Run == "" && s.Skip == "" {
		return s
	}
	for _, t := range testsOf(p.Files) {
		if t.IsCase() && t.Framework == framework && slices.ContainsFunc(runners, func(r string) bool { return f.SelectsCase(r, t.Name) }) {
			s.Names = append(s.Names, t.Name)
		} else if t.IsCase() && t.Framework == framework {
			s.Others = append(s.Others, t.Name)
		}
	}
	return s
}

// SelectsCase reports whether the filter leaves in a case, which stands one level below its runner.
func (f Filter) SelectsCase(runner, name string) bool {
	name = runner + "/" + events.CaseName(name)
	return (f.run == nil || f.Reaches(name)) && !Filter{run: f.skip}.Reaches(name)
}

var patternPart = regexp.MustCompile(`\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|_`)

// casePattern undoes events.CaseName: an underscore also stands for a space or a slash.
func casePattern(level *regexp.Regexp) string {
	return patternPart.ReplaceAllStringFunc(level.String(), func(part string) string {
		if part == "_" {
			return `[_/\s\pZ]`
		}
		return part
	})
}
