package manifest

import (
	"fmt"
	"iter"
	"slices"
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
	byCode   map[finding.Code]*waiverIndex
}

// NewPolicy returns the policy of one run. It counts as expired the waivers whose last day, in UTC, is over at the time given.
func NewPolicy(m *Manifest, profile string, at time.Time) *Policy {
	p := &Policy{
		manifest: m,
		profile:  profile,
		today:    at.UTC().Format(time.DateOnly),
		byCode:   map[finding.Code]*waiverIndex{},
	}
	for i := range m.Waivers {
		w := &m.Waivers[i]
		if p.expired(w) {
			continue
		}
		if p.byCode[w.Rule] == nil {
			p.byCode[w.Rule] = new(waiverIndex)
		}
		p.byCode[w.Rule].add(i, w)
	}
	return p
}

func (p *Policy) expired(w *Waiver) bool { return w.Expires != "" && w.Expires < p.today }

// Apply takes findings as their checks made them. It sets each one's severity and waiver, and drops those that are off.
func (p *Policy) Apply(findings []finding.Finding) (kept []finding.Finding) {
	for _, f := range findings {
		if !f.Firm {
			rule := finding.Rule{Code: f.Code, Severity: f.Severity}
			f.Severity = p.manifest.Severity(rule, p.roleOf(f.File), p.profile)
			if excusing := p.excusing(f); len(excusing) > 0 {
				first := &p.manifest.Waivers[slices.Min(excusing)]
				f.Waiver = &finding.Waiver{Reason: first.Reason, Owner: first.Owner, Expires: first.Expires}
			}
		}

		// A finding counts as eased only if it would otherwise have stopped the gate.
		f.Eased = f.Eased && f.Stops()
		if f.Eased {
			f.Severity = finding.Warn
		}

		if f.Severity != finding.Off {
			kept = append(kept, f)
		}
	}
	return kept
}

// roleOf returns the role whose rules apply to findings in a file, or "". The manifest has none, even if a role's paths match it.
func (p *Policy) roleOf(file string) string {
	if file == "" || file == FileName {
		return ""
	}
	if role := p.manifest.RoleOf(file); role != nil {
		return role.Name
	}
	return ""
}

// Stops reports whether one of the findings keeps the gate from passing.
func (p *Policy) Stops(findings ...finding.Finding) bool { return finding.AnyStops(p.Apply(findings)) }

// excusing returns the waivers that excuse a finding, as indexes into Manifest.Waivers. A finding about several tests
// needs one waiver that names them all. Blanket waivers are all alike, so only the first is returned.
func (p *Policy) excusing(f finding.Finding) []int {
	index := p.byCode[f.Code]
	if index == nil || f.Firm {
		return nil
	}
	found := slices.Concat(index.naming(f.Test, f.File), index.namingAll(f.Subjects))
	if len(index.blanket) > 0 {
		found = append(found, index.blanket[0])
	}
	return found
}

// Reaching returns the waivers that can concern one of the tests, given by id and file, or one of their subtests.
func (p *Policy) Reaching(tests iter.Seq2[string, string]) map[*Waiver]bool {
	reaching := map[*Waiver]bool{}
	mark := func(waivers []int) {
		for _, i := range waivers {
			reaching[&p.manifest.Waivers[i]] = true
		}
	}

	anyTest := false
	for id, file := range tests {
		anyTest = true
		for _, index := range p.byCode {
			mark(index.reaching(id, file))
		}
	}
	if anyTest {
		for _, index := range p.byCode {
			mark(index.blanket)
		}
	}
	return reaching
}

// quarantineCode is that of the rule whose waivers are quarantines. The package that has the rule imports this one.
const quarantineCode finding.Code = "test-failed"

// Quarantines reports whether a quarantine in force names the test or subtest, or a test above it.
func (p *Policy) Quarantines(id string) bool {
	index := p.byCode[quarantineCode]
	return index != nil && len(index.naming(id, "")) > 0
}

// QuarantinesWithin reports whether one can concern the test or one of its subtests.
func (p *Policy) QuarantinesWithin(id string) bool {
	index := p.byCode[quarantineCode]
	return index != nil && len(index.reaching(id, "")) > 0
}

// Expired reports the waivers whose last day has passed.
func (p *Policy) Expired() (found []finding.Finding) {
	for i := range p.manifest.Waivers {
		if w := &p.manifest.Waivers[i]; p.expired(w) {
			why := "expired after " + w.Expires
			if w.Rule == quarantineCode {
				why += ", so the quarantine is over"
			}
			found = append(found, stale(w, why).
				Fix("Fix what it excused and remove it, or give it a later date; then run `canonrun lock`."))
		}
	}
	return found
}

// Unused reports the waivers of the given rules that excuse none of the findings. It passes over a waiver for which
// couldHaveMatched is false, as when the tests that it names did not run.
func (p *Policy) Unused(
	findings []finding.Finding, rules finding.Rules, couldHaveMatched func(*Waiver, finding.Rule) bool,
) []finding.Finding {
	used := p.used(findings)
	var found []finding.Finding
	for i := range p.manifest.Waivers {
		w := &p.manifest.Waivers[i]
		if used[i] || p.expired(w) {
			continue
		}
		if rule, known := rules.Lookup(w.Rule); known && couldHaveMatched(w, rule) {
			found = append(found, stale(w, "matches nothing"))
		}
	}
	return found
}

// used says for each of the manifest's waivers whether it excuses one of the findings.
func (p *Policy) used(findings []finding.Finding) []bool {
	used := make([]bool, len(p.manifest.Waivers))
	for _, f := range findings {
		for _, i := range p.excusing(f) {
			used[i] = true
		}
	}
	// The first blanket waiver of a code stands for them all.
	for _, index := range p.byCode {
		for _, i := range index.blanket {
			used[i] = used[index.blanket[0]]
		}
	}
	return used
}

func stale(w *Waiver, why string) finding.Finding {
	subject := string(w.Rule)
	if names := slices.Concat(w.Tests, w.Paths); len(names) > 0 {
		subject += " for " + finding.Some(names)
	}
	return StaleWaiver.New(fmt.Sprintf("the waiver of %s %s", subject, why)).At(FileName, w.Line)
}
