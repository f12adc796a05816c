package secrets

import (
	"bytes"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// maxManifestTries bounds the matches that are masked one by one, since each costs a parse.
const maxManifestTries = 100

// MaskFindings masks, in place, the text that programs put into findings.
func (s *Search) MaskFindings(findings []finding.Finding) {
	for i, f := range findings {
		findings[i].Message = s.maskText(f.Message, f.Test, f.File)
		findings[i].Output = s.maskText(f.Output, f.Test, f.File)
		findings[i].Remedy = s.maskText(f.Remedy, f.Test, f.File)
	}
}

// MaskReview masks, in place, the code and the reasons that a review quotes. It may be nil.
func (s *Search) MaskReview(r *inventory.Review) {
	if r == nil {
		return
	}
	for _, remarks := range [][]inventory.Remark{r.Added, r.Removed, r.Renamed, r.Weakened, r.Expectations, r.Edited, r.Loosened, r.Dropped} {
		for i, remark := range remarks {
			remarks[i].Details = s.maskText(remark.Details)
			remarks[i].Reason = s.mask(remark.Reason)
		}
	}
	for i, remark := range r.NotJudged {
		r.NotJudged[i].Details = s.maskText(remark.Details)
	}
	for i, reason := range r.Reasons {
		r.Reasons[i].What = s.mask(reason.What)
		r.Reasons[i].Text = s.mask(reason.Text)
	}
}

// MaskObservations masks, in place, the text that programs and people put into observations.
func (s *Search) MaskObservations(o *observation.Observations) {
	for i, listing := range o.Listings {
		s.scanner.Redact(listing.Output, s.found("the listing of "+listing.Package, ""))
		o.Listings[i].Output = s.maskText(listing.Output, listing.Package)
	}
	for _, service := range o.Services {
		for i, problem := range service.Teardown {
			service.Teardown[i] = s.maskText(problem, service.Name)
		}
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
		o.Environment[name] = s.maskText(value)
	}

	// These are copies: the run's own flags stay as they are.
	o.Flags.Args = s.masker.Args(o.Flags.Args)
	o.Flags.BuildFlags = s.masker.Args(o.Flags.BuildFlags)
	s.maskAll(o.Flags.Args)
	s.maskAll(o.Flags.BuildFlags)
}

// MaskManifest masks the canaries and secrets in a manifest's text.
func (s *Search) MaskManifest(text []byte) (masked []byte, changed bool) {
	masked = s.maskManifestCanaries(text)
	masked = s.masker.maskManifest(masked)
	return masked, !bytes.Equal(masked, text)
}

// maskManifestCanaries masks the canaries in a manifest's text, such as one in a profile's env. The result must still
// parse, so a canary that is part of a name or a key is left in, and counts as a hit.
func (s *Search) maskManifestCanaries(text []byte) []byte {
	valid := func(text []byte) bool { m, _ := manifest.Parse(text, nil); return m != nil }
	masked := []byte(s.mask(string(text)))
	if bytes.Equal(masked, text) {
		return text // With no manifest, that is nil.
	} else if valid(masked) {
		return masked
	}
	masked = text
	for i, m := range s.scanner.Find(text) {
		if i < maxManifestTries {
			tried := bytes.Clone(masked)
			m.Mask(tried)
			if valid(tried) {
				masked = tried
				continue
			}
		}
		s.found(manifest.FileName+", whose sealed copy cannot be masked there", "")(m.hit)
	}
	return masked
}
