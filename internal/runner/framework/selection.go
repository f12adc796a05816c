package framework

import (
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// longestFilter bounds a filter, which a framework matches against every case. Past it, more methods run than were asked for.
const longestFilter = 6 << 10

// A Selection is what --run and --skip ask of the cases. The zero value selects all.
type Selection struct {
	// Run and Skip are regular expressions for a case's name, or empty.
	Run, Skip string
	// Names holds the declared cases that the two leave.
	Names []string
	// Others holds the rest of the declared cases.
	Others []string
}

// Select returns what a filter asks of a package's cases of one framework, which the runners start.
func Select(p *inventory.Package, filter inventory.Filter, framework string, runners []string) Selection {
	runners = slices.DeleteFunc(slices.Clone(runners), func(name string) bool { return !filter.Selects(name) })
	run, skip := filter.SecondLevels(runners)
	s := Selection{Run: casePattern(run), Skip: casePattern(skip)}
	if s.selectsAll() {
		return s
	}

	for _, name := range p.Cases(framework) {
		if slices.ContainsFunc(runners, func(runner string) bool { return SelectsCase(filter, runner, name) }) {
			s.Names = append(s.Names, name)
		} else {
			s.Others = append(s.Others, name)
		}
	}
	return s
}

// SelectsCase reports whether a filter leaves in a case, which counts as a subtest of its runner.
func SelectsCase(filter inventory.Filter, runner, name string) bool {
	return filter.SelectsSubtest(runner + "/" + events.CaseName(name))
}

// patternPart matches an escape, a class in brackets, or an underscore outside those.
var patternPart = regexp.MustCompile(`\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|_`)

// casePattern turns expressions for a subtest's name into one for a case's own name,
// where an underscore can be a space or a slash.
func casePattern(alternatives []string) string {
	return patternPart.ReplaceAllStringFunc(strings.Join(alternatives, "|"), func(part string) string {
		if part == "_" {
			return `[_/\s\pZ]`
		}
		return part
	})
}

func (s Selection) selectsAll() bool { return s.Run == "" && s.Skip == "" }

func (s Selection) selects(name string) bool {
	matches := func(pattern string) bool {
		matched, _ := regexp.MatchString(pattern, name) // The gate has checked it.
		return matched
	}
	skipped := s.Skip != "" && matches(s.Skip)
	return !skipped && (s.Run == "" || matches(s.Run))
}
