package canary

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// CanaryVariable names the file to which tests and services add canaries, one to a line.
const CanaryVariable = "CANONRUN_CANARY_FILE"

const (
	maxCanaryFile = 4 << 20
	// maxManifestTries bounds the matches that are masked one by one, since each costs a parse.
	maxManifestTries = 100
)

// A Sweep is one search. With no canary it only copies.
type Sweep struct {
	scanner  *Scanner
	canaries []Canary
	surfaces map[string]observation.Surface
	hits     map[observation.Hit]bool
	problems []string
	confined []confinement
	unsealed []string
}

// A confinement holds canaries that are searched for only in some files and logs.
type confinement struct {
	manifest.Confined
	canaries []Canary
}

// labelled appends a canary, unless its value is blank.
func labelled(to []Canary, label, value string) []Canary {
	if value = strings.TrimSpace(value); value == "" {
		return to
	}
	return append(to, Canary{Label: label, Value: value})
}

func fromVariables(names, environ []string) (canaries []Canary) {
	for _, name := range names {
		canaries = labelled(canaries, name, proc.Getenv(environ, name))
	}
	return canaries
}

// New takes the canaries from the variables that a profile declares, if it declares any, and from the file, if there is one.
func New(declared *manifest.Canary, environ []string, file string) *Sweep {
	s := &Sweep{surfaces: map[string]observation.Surface{}, hits: map[observation.Hit]bool{}}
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
	s.scanner = NewScanner(s.canaries)
	return s
}

// Empty reports that there is no canary other than confined ones.
func (s *Sweep) Empty() bool { return len(s.canaries) == 0 }

func (s *Sweep) mask(text string) string { return s.scanner.Redact(text, func(Hit) {}) }

func (s *Sweep) maskAll(texts []string) {
	for i := range texts {
		texts[i] = s.mask(texts[i])
	}
}

// found returns a function that records a hit.
func (s *Sweep) found(surface, test string) func(Hit) {
	return func(h Hit) {
		s.hits[observation.Hit{Label: h.Label, Encoding: h.Encoding, Surface: s.mask(surface), Test: s.mask(test)}] = true
	}
}

func (s *Sweep) count(surface string, files int, size int64) {
	have := s.surfaces[surface]
	s.surfaces[surface] = observation.Surface{Name: surface, Files: have.Files + files, Bytes: have.Bytes + size}
}

// unreadable records a problem, and returns it.
func (s *Sweep) unreadable(name string, err error) string {
	problem := s.mask(fmt.Sprintf("%s could not be read: %v", name, cmp.Or(errors.Unwrap(err), err)))
	s.problems = append(s.problems, problem)
	return problem
}

// MaskFindings covers, in place, the text that programs put into findings.
func (s *Sweep) MaskFindings(findings []finding.Finding) {
	for i, f := range findings {
		findings[i].Message, findings[i].Output, findings[i].Remedy = s.mask(f.Message), s.mask(f.Output), s.mask(f.Remedy)
	}
}

// MaskReview covers, in place, the code and the reasons that a review quotes. It may be nil.
func (s *Sweep) MaskReview(r *inventory.Review) {
	if r == nil {
		return
	}
	for _, remarks := range [][]inventory.Remark{r.Added, r.Removed, r.Renamed, r.Weakened, r.Expectations, r.Loosened, r.Dropped} {
		for i, remark := range remarks {
			remarks[i].Details, remarks[i].Reason = s.mask(remark.Details), s.mask(remark.Reason)
		}
	}
	for i, reason := range r.Reasons {
		r.Reasons[i].What, r.Reasons[i].Text = s.mask(reason.What), s.mask(reason.Text)
	}
}

// MaskObservations covers, in place, the text that programs and people put into observations.
func (s *Sweep) MaskObservations(o *observation.Observations) {
	for i, listing := range o.Listings {
		o.Listings[i].Output = s.scanner.Redact(listing.Output, s.found("the listing of "+listing.Package, ""))
	}
	for _, service := range o.Services {
		s.maskAll(service.Teardown)
	}
	for _, changes := range [][]tree.Change{o.Rescans.AfterListing, o.Rescans.AfterRun} {
		for i, change := range changes {
			changes[i].Path = s.mask(change.Path)
		}
	}
	for _, names := range o.Strays {
		s.maskAll(names)
	}
	for name, value := range o.Environment {
		o.Environment[name] = s.mask(value)
	}
	s.maskAll(o.Flags.Args)
	s.maskAll(o.Flags.BuildFlags)
}

// MaskManifest covers a canary in a profile's own env, say. The copy must stay a
// manifest, so a canary that is part of a name or a key stays, and is a hit.
func (s *Sweep) MaskManifest(text []byte) (masked []byte, changed bool) {
	valid := func(text []byte) bool { m, _ := manifest.Parse(text, nil); return m != nil }
	masked = []byte(s.mask(string(text)))
	if bytes.Equal(masked, text) {
		return text, false // With no manifest, that is nil.
	} else if valid(masked) {
		return masked, true
	}
	masked = text
	for i, match := range s.scanner.Find(text) {
		if i < maxManifestTries {
			tried := bytes.Clone(masked)
			match.Mask(tried)
			if valid(tried) {
				masked = tried
				continue
			}
		}
		s.found(manifest.FileName+", whose sealed copy cannot be masked there", "")(match.Hit)
	}
	return masked, !bytes.Equal(masked, text)
}

// Result proves the scanner before it vouches for anything.
func (s *Sweep) Result() (*observation.Canaries, error) {
	all := slices.Clone(s.canaries)
	for _, c := range s.confined {
		all = append(all, c.canaries...)
	}
	proven, err := Prove(all)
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
