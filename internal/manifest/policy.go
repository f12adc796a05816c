package manifest

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/finding"
)

var StaleWaiver = finding.Rule{
	Code: "stale-waiver", Severity: finding.Error,
	What:   "A waiver has expired, or matched nothing where it could have.",
	Why:    "A waiver that outlives its cause excuses the next fault unseen.",
	Remedy: "Remove the waiver or correct its names, then run `canonrun lock`.",
}

// A Policy is a manifest's severities and waivers, as they hold for one profile on one day.
type Policy struct {
	manifest *Manifest
	profile  string
	today    string
	byCode   map[finding.Code]*waivers
}

// waivers holds those of one code that have not expired.
type waivers struct {
	// general holds those that name nothing, and so excuse every finding.
	general []int
	// subtests files each pattern under the tests whose subtests it could name.
	tests, subtests, paths index
}

// New returns the policy of one run. Waivers expire by the time given.
func New(m *Manifest, profile string, at time.Time) *Policy {
	p := &Policy{manifest: m, profile: profile, today: at.UTC().Format(time.DateOnly), byCode: map[finding.Code]*waivers{}}
	for i, w := range m.Waivers {
		if p.expired(&w) {
			continue
		}
		some := cmp.Or(p.byCode[w.Rule], new(waivers))
		p.byCode[w.Rule] = some
		if len(w.Tests)+len(w.Paths) == 0 {
			some.general = append(some.general, i)
		}
		for _, pattern := range w.Paths {
			some.paths.add(entry{i, pattern}, pattern, "*?[]{}")
		}
		for _, pattern := range w.Tests {
			some.tests.add(entry{i, pattern}, pattern, "*")
			for end := strings.LastIndexByte(pattern, '/'); end > 0; end = strings.LastIndexByte(pattern[:end], '/') {
				some.subtests.add(entry{i, pattern}, pattern[:end], "*")
			}
		}
	}
	return p
}

func (p *Policy) expired(w *Waiver) bool { return w.Expires != "" && w.Expires < p.today }

// Apply takes findings as their checks made them. It sets each one's severity and waiver, and drops those that are off.
func (p *Policy) Apply(findings []finding.Finding) (kept []finding.Finding) {
	for _, f := range findings {
		if !f.Firm {
			role := ""
			if r := p.manifest.RoleOf(f.File); r != nil && f.File != "" && f.File != FileName {
				role = r.Name
			}
			f.Severity = p.manifest.Severity(finding.Rule{Code: f.Code, Severity: f.Severity}, role, p.profile)
			if excusing := p.excusing(f); len(excusing) > 0 {
				w := &p.manifest.Waivers[slices.Min(excusing)]
				f.Waiver = &finding.Waiver{Reason: w.Reason, Owner: w.Owner, Expires: w.Expires}
			}
		}
		if f.Eased = f.Eased && f.Stops(); f.Eased {
			f.Severity = finding.Warn
		}
		if f.Severity != finding.Off {
			kept = append(kept, f)
		}
	}
	return kept
}

// Stops reports whether one of the findings keeps the gate from passing.
func (p *Policy) Stops(findings ...finding.Finding) bool { return finding.AnyStops(p.Apply(findings)) }

// excusing returns the positions of the waivers that excuse a finding. One about several tests needs a waiver that names them all.
// Of those that name nothing it returns the first.
func (p *Policy) excusing(f finding.Finding) []int {
	some := p.byCode[f.Code]
	if some == nil || f.Firm {
		return nil
	}
	var ofAll []int
	for i, id := range f.Subjects {
		naming := some.naming(id, "")
		if i > 0 {
			naming = slices.DeleteFunc(naming, func(w int) bool { return !slices.Contains(ofAll, w) })
		}
		ofAll = naming
	}
	return slices.Concat(some.general[:min(1, len(some.general))], some.naming(f.Test, f.File), ofAll)
}

// naming returns the waivers that name a test or a file, either of which may be empty.
func (ws *waivers) naming(id, file string) (found []int) {
	for _, e := range ws.tests.candidates(id, true) {
		if (&Waiver{Tests: []string{e.pattern}}).NamesTest(id) {
			found = append(found, e.waiver)
		}
	}
	for _, e := range ws.paths.candidates(file, true) {
		if (Globs{e.pattern}).Match(file) {
			found = append(found, e.waiver)
		}
	}
	return found
}

// Reaching returns the waivers that can concern one of the tests, given by id and file, or one of their subtests.
func (p *Policy) Reaching(tests iter.Seq2[string, string]) map[*Waiver]bool {
	reaching := map[*Waiver]bool{}
	first := true
	for id, file := range tests {
		for _, some := range p.byCode {
			naming := some.naming(id, file)
			if first {
				naming = append(naming, some.general...)
			}
			for _, i := range naming {
				reaching[&p.manifest.Waivers[i]] = true
			}
			for _, e := range some.subtests.candidates(id, false) {
				if (&Waiver{Tests: []string{e.pattern}}).Reaches(id, file) {
					reaching[&p.manifest.Waivers[e.waiver]] = true
				}
			}
		}
		first = false
	}
	return reaching
}

// Expired reports the waivers whose last day has passed.
func (p *Policy) Expired() (found []finding.Finding) {
	for i := range p.manifest.Waivers {
		if w := &p.manifest.Waivers[i]; p.expired(w) {
			found = append(found, stale(w, "expired after "+w.Expires).
				Fix("Fix what it excused and remove it, or give it a later date; then run `canonrun lock`."))
		}
	}
	return found
}

// Unused reports the waivers of the rules that excuse none of the findings, where could says that they would have by now.
func (p *Policy) Unused(
	findings []finding.Finding, rules finding.Rules, could func(*Waiver, finding.Rule) bool,
) []finding.Finding {
	used := make([]bool, len(p.manifest.Waivers))
	for _, f := range findings {
		for _, i := range p.excusing(f) {
			used[i] = true
		}
	}
	for _, some := range p.byCode {
		for _, i := range some.general {
			used[i] = used[some.general[0]]
		}
	}
	var found []finding.Finding
	for i := range p.manifest.Waivers {
		w := &p.manifest.Waivers[i]
		if rule, known := rules.Lookup(w.Rule); known && !used[i] && !p.expired(w) && could(w, rule) {
			found = append(found, stale(w, "matches nothing"))
		}
	}
	return found
}

func stale(w *Waiver, why string) finding.Finding {
	subject := string(w.Rule)
	if names := slices.Concat(w.Tests, w.Paths); len(names) > 0 {
		subject += " for " + finding.Some(names)
	}
	return StaleWaiver.New(fmt.Sprintf("the waiver of %s %s", subject, why)).At(FileName, w.Line)
}
