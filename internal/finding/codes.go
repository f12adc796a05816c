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

	MisplacedTest    Code = "misplaced-test"
	MisnamedTest     Code = "misnamed-test"
	UnrunSuite       Code = "unrun-suite"
	UncheckedExample Code = "unchecked-example"
	OrphanCorpus     Code = "orphan-corpus"
	FocusedSpec      Code = "focused-spec"
	EmptyTest        Code = "empty-test"
	SilentReturn     Code = "silent-return"

	BadManifest    Code = "bad-manifest"
	UnassignedTest Code = "unassigned-test"
	EmptyRole      Code = "empty-role"
	StaleWaiver    Code = "stale-waiver"

	BadLock       Code = "bad-lock"
	TestAdded     Code = "test-added"
	TestRemoved   Code = "test-removed"
	TestChanged   Code = "test-changed"
	RoleDrift     Code = "role-drift"
	PackageDrift  Code = "package-drift"
	ManifestDrift Code = "manifest-drift"

	AmbientFlags    Code = "ambient-flags"
	Blocked         Code = "blocked"
	BuildFailed     Code = "build-failed"
	ListingFailed   Code = "listing-failed"
	ListingMismatch Code = "listing-mismatch"

	TestFailed        Code = "test-failed"
	PackageFailed     Code = "package-failed"
	MissingOutcome    Code = "missing-outcome"
	UnexpectedOutcome Code = "unexpected-outcome"
	SkippedTest       Code = "skipped-test"
	FlakyTest         Code = "flaky-test"
	LeakedProcess     Code = "leaked-process"
	TeardownFailed    Code = "teardown-failed"
	CanaryFound       Code = "canary-found"

	BadDirective          Code = "bad-directive"
	UnknownRequirement    Code = "unknown-requirement"
	UnverifiedRequirement Code = "unverified-requirement"
	SuspectLink           Code = "suspect-link"
	UnmappedTest          Code = "unmapped-test"
)

// Yields says what can excuse the findings of a code.
type Yields int

// What a code yields to.
const (
	ToPolicy Yields = iota
	// ToNamedWaiver: to no rule, and only to a waiver that names tests or paths.
	ToNamedWaiver
	Never
)

// Decided says by when it is certain whether a code has findings, and so
// whether a waiver of it is still needed.
type Decided int

// The moments.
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

func (y Yields) String() string {
	switch y {
	case ToNamedWaiver:
		return "It yields only to a waiver that names its tests or paths."
	case Never:
		return "No rule or waiver can excuse it."
	}
	return "A rule can change its severity, and a waiver can excuse it."
}
