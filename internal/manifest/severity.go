package manifest

import (
	"cmp"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
)

// Rules maps codes to the severity that they are to have.
type Rules map[finding.Code]finding.Severity

// Severity returns a rule's severity as the profile sets it, or else the role, or else the project, or else the rule itself.
// The role and the profile may be empty.
func (m *Manifest) Severity(rule finding.Rule, role, profile string) finding.Severity {
	p, _ := m.Profile(profile)
	return cmp.Or(p.Rules[rule.Code], m.role(role).Rules[rule.Code], m.Rules[rule.Code], rule.Severity)
}

// Mentions reports whether any rule or waiver names the code.
func (m *Manifest) Mentions(code finding.Code) bool {
	for _, waiver := range m.Waivers {
		if waiver.Rule == code {
			return true
		}
	}
	for _, role := range m.Roles {
		if role.Rules[code] != "" {
			return true
		}
	}
	for _, profile := range m.Profiles {
		if profile.Rules[code] != "" {
			return true
		}
	}
	return m.Rules[code] != ""
}

func readRules(parent *table) Rules {
	t := parent.table("rules")
	rules := Rules{}
	for _, key := range t.keys() {
		if slices.Contains(topKeys, key) {
			t.fail(key, "%s belongs at the top of the file, above the first [table]", key)
			continue
		}
		rule, known := lookupRule(t, key, key)
		text, isText := get[string](t, key, `"error", "warn" or "off"`)
		if !known || !isText {
			continue
		}

		switch severity := finding.Severity(text); {
		case severity != finding.Error && severity != finding.Warn && severity != finding.Off:
			t.fail(key, `%s must be "error", "warn" or "off", not %q`, key, text)
		case severity != finding.Error && (rule.Yields == finding.Never || rule.Yields == finding.ToQuarantine):
			t.fail(key, "%s is always an error", key)
		case severity != finding.Error && rule.Yields == finding.ToNamedWaiver:
			t.fail(key, "%s yields only to a [[waiver]] that names its tests or paths", key)
		default:
			rules[rule.Code] = severity
		}
	}
	return rules
}

// lookupRule returns the rule of a code, and reports an unknown code at the key.
func lookupRule(t *table, key, code string) (finding.Rule, bool) {
	if t.rules == nil {
		return finding.Rule{Code: finding.Code(code)}, true
	}
	rule, known := t.rules.Lookup(finding.Code(code))
	if !known {
		t.fail(key, "there is no code %q%s", code, finding.Suggest(code, t.rules.Names()))
	}
	return rule, known
}
