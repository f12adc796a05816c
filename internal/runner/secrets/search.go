// Package secrets searches all that a run leaves behind for values that must not appear there, and masks them.
// It knows the encodings in which such values usually leak.
package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// CanaryVariable names the file to which tests and services add canaries, one to a line.
const CanaryVariable = "CANONRUN_CANARY_FILE"

const maxCanaryFile = 4 << 20

// A Search looks for the canaries of one run, and collects where it found them. It masks them, and its Masker's secrets.
type Search struct {
	scanner  *scanner
	masker   *Masker
	canaries []canary
	surfaces map[string]observation.Surface
	hits     map[observation.Hit]bool
	problems []string
	confined []confinement
	unsealed []string
}

// A confinement holds canaries that are searched for only in some files and logs.
type confinement struct {
	manifest.Confined
	canaries []canary
}

// labelled appends a canary, unless its value is blank.
func labelled(to []canary, label, value string) []canary {
	if value = strings.TrimSpace(value); value == "" {
		return to
	}
	return append(to, canary{Label: label, Value: value})
}

func fromVariables(names, environ []string) (canaries []canary) {
	for _, name := range names {
		canaries = labelled(canaries, name, proc.Getenv(environ, name))
	}
	return canaries
}

// New takes the canaries from the variables that a profile declares, if it declares any, and from the file, if there is one.
func New(declared *manifest.Canary, environ []string, file string) *Search {
	s := &Search{surfaces: map[string]observation.Surface{}, hits: map[observation.Hit]bool{}}
	if declared != nil {
		s.canaries = fromVariables(declared.Env, environ)
		for _, c := range declared.Confined {
			s.confined = append(s.confined, confinement{c, fromVariables(c.Env, environ)})
		}
	}
	data, err := tree.ReadRegular(file, maxCanaryFile)
	if err != nil && file != "" {
		s.problems = append(s.problems, fmt.Sprintf("%s could not be read: %v", CanaryVariable, err))
	}
	for i, line := range strings.Split(string(data), "\n") {
		s.canaries = labelled(s.canaries, fmt.Sprintf("%s:%d", CanaryVariable, i+1), line)
	}
	s.scanner = newScanner(s.canaries)
	return s.Masking(NewMasker(nil, nil))
}

// Masking has the search mask these secrets too, and returns it.
func (s *Search) Masking(secrets *Masker) *Search {
	s.masker = secrets
	return s
}

// Empty reports that there is no canary other than confined ones.
func (s *Search) Empty() bool { return len(s.canaries) == 0 }

func (s *Search) mask(text string) string { return s.scanner.Redact(text, func(hit) {}) }

// maskText masks secrets too, except within the names.
func (s *Search) maskText(text string, names ...string) string {
	masked := []byte(s.mask(text))
	s.masker.mask(masked, []byte(text), names)
	return string(masked)
}

func (s *Search) maskAll(texts []string) {
	for i := range texts {
		texts[i] = s.mask(texts[i])
	}
}

// found returns a function that records a hit in this place.
func (s *Search) found(surface, test string) func(hit) {
	return func(h hit) {
		if h.Label == "" { // It is a secret, and no canary.
			return
		}
		s.hits[observation.Hit{Label: h.Label, Encoding: h.Encoding, Surface: s.mask(surface), Test: s.mask(test)}] = true
	}
}

func (s *Search) count(surface string, files int, size int64) {
	have := s.surfaces[surface]
	s.surfaces[surface] = observation.Surface{Name: surface, Files: have.Files + files, Bytes: have.Bytes + size}
}

// unreadable records a problem, and returns it.
func (s *Search) unreadable(name string, err error) string {
	problem := s.mask(fmt.Sprintf("%s could not be read: %v", name, cmp.Or(errors.Unwrap(err), err)))
	s.problems = append(s.problems, problem)
	return problem
}

// Result says what was searched and what was found. It fails if the scanner misses a planted value.
func (s *Search) Result() (*observation.Canaries, error) {
	all := slices.Clone(s.canaries)
	for _, c := range s.confined {
		all = append(all, c.canaries...)
	}
	proven, err := selfCheck(all)
	result := &observation.Canaries{
		Proven: proven, Problems: slices.Compact(slices.Sorted(slices.Values(s.problems))),
		Surfaces: slices.SortedFunc(maps.Values(s.surfaces), func(a, b observation.Surface) int { return cmp.Compare(a.Name, b.Name) }),
		Hits: slices.SortedFunc(maps.Keys(s.hits), func(a, b observation.Hit) int {
			return slices.Compare([]string{a.Label, a.Surface, a.Test, a.Encoding}, []string{b.Label, b.Surface, b.Test, b.Encoding})
		}),
	}
	for _, c := range all {
		result.Labels = append(result.Labels, c.Label)
	}
	result.Labels = slices.Compact(slices.Sorted(slices.Values(result.Labels)))
	return result, err
}
