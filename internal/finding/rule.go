package finding

import "slices"

// CurrentRules is the number of today's rules, which runs and locks record. It rises once for a release
// that concludes something else from the same input, or changes the bytes of a sealed file.
const CurrentRules = 3

// A Code names a kind of finding. Codes are public and never change.
type Code string

// Yields says what can excuse the findings of a code.
type Yields int

// What a code yields to.
const (
	// ToPolicy: to a severity set in [rules], and to any waiver.
	ToPolicy Yields = iota
	// ToNamedWaiver: to no rule, and only to a waiver that names tests or paths.
	ToNamedWaiver
	// ToQuarantine: to no rule, and only to a waiver that names tests and expires.
	ToQuarantine
	Never
)

// Decided says by when it is certain whether a code has findings, and so
// whether a waiver of it is still needed.
type Decided int

// The stages at which a code is decided.
const (
	// ByChance: it depends on the machine or on luck, so finding none proves nothing.
	ByChance Decided = iota
	Statically
	ByListing
	ByRunning
)

// A Rule is the one source of a code's default severity, help and documentation.
type Rule struct {
	Code     Code
	Severity Severity
	Yields   Yields
	Decided  Decided
	// What the finding means, Why the rule exists, and the usual Remedy.
	What, Why, Remedy string
	// Command holds the arguments of the canonrun command that the remedy names, if that alone settles a finding.
	Command string
}

// New returns a finding with the rule's default severity and remedy.
func (r Rule) New(message string) Finding {
	return Finding{Code: r.Code, Severity: r.Severity, Message: message, Remedy: r.Remedy, Command: r.Command, Firm: r.Yields == Never}
}

// Rules is a list of rules with distinct codes.
type Rules []Rule

// Lookup returns the rule of a code.
func (rules Rules) Lookup(code Code) (Rule, bool) {
	i := slices.IndexFunc(rules, func(r Rule) bool { return r.Code == code })
	if i < 0 {
		return Rule{}, false
	}
	return rules[i], true
}

// Names returns every code as text, for suggestions.
func (rules Rules) Names() []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = string(rule.Code)
	}
	return names
}

func (y Yields) String() string {
	switch y {
	case ToNamedWaiver:
		return "It yields only to a waiver that names its tests or paths."
	case ToQuarantine:
		return "It yields only to a quarantine: a waiver that names its tests and expires."
	case Never:
		return "No rule or waiver can excuse it."
	}
	return "A rule can change its severity, and a waiver can excuse it."
}
