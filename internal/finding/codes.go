package finding

import "slices"

// A Code names a kind of finding. Codes are public and never change.
type Code string

// The codes, in the order of the stages that find them.
const (
	Symlink      Code = "symlink"
	SpecialFile  Code = "special-file"
	SourceDrift  Code = "source-drift"
	LeftoverFile Code = "leftover-file"
	DirtyTree    Code = "dirty-tree"

	ParseError      Code = "parse-error"
	NoTests         Code = "no-tests"
	UnreachableTest Code = "unreachable-test"
	DuplicateTest   Code = "duplicate-test"
	EmptyTestFile   Code = "empty-test-file"

	AmbientFlags    Code = "ambient-flags"
	BuildFailed     Code = "build-failed"
	ListingFailed   Code = "listing-failed"
	ListingMismatch Code = "listing-mismatch"

	TestFailed        Code = "test-failed"
	PackageFailed     Code = "package-failed"
	MissingOutcome    Code = "missing-outcome"
	UnexpectedOutcome Code = "unexpected-outcome"
	SkippedTest       Code = "skipped-test"
	LeakedProcess     Code = "leaked-process"
)

// A Rule is the one source of a code's default severity, help and documentation.
type Rule struct {
	Code     Code
	Severity Severity
	// What the finding means, Why the rule exists, and the usual Remedy.
	What, Why, Remedy string
}

// Rules returns every rule, in the order of the stages.
func Rules() []Rule { return slices.Clone(rules) }

// Lookup returns the rule of a code.
func Lookup(code Code) (Rule, bool) {
	i := slices.IndexFunc(rules, func(r Rule) bool { return r.Code == code })
	if i < 0 {
		return Rule{}, false
	}
	return rules[i], true
}

// Names returns every code as text, for suggestions.
func Names() []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = string(rule.Code)
	}
	return names
}
