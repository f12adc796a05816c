// Package inventory says which tests the sources declare, where each can be
// built, and which of them a run owes an outcome.
package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

// Schema names the format of an Inventory.
const Schema = "canonrun-inventory/v1"

// BlockedCode is that of a finding which says that the machine, not the suite, kept the tests from running.
const BlockedCode finding.Code = "blocked"

// A Kind is a sort of test.
type Kind string

// The kinds.
const (
	KindTest      Kind = "test"
	KindFuzz      Kind = "fuzz"
	KindExample   Kind = "example"
	KindBenchmark Kind = "benchmark"
	// KindMethod is a method of a suite, named <Type>.<Method>.
	KindMethod Kind = "method"
	// KindSpec is a spec, named by its full text.
	KindSpec Kind = "spec"
	// KindScenario is a Gherkin scenario, or one row of an outline's examples.
	KindScenario Kind = "scenario"
)

// An Outcome is what became of a declared test. Only Passed verifies anything.
type Outcome string

// The outcomes. The inventory gives the last three, and a run the others.
const (
	Passed      Outcome = "passed"
	Failed      Outcome = "failed"
	Flaky       Outcome = "flaky"
	Skipped     Outcome = "skipped"
	Unfinished  Outcome = "unfinished"
	NotRun      Outcome = "not-run"
	Blocked     Outcome = "blocked"
	Excluded    Outcome = "excluded"
	NotSelected Outcome = "not-selected"
	CompileOnly Outcome = "compile-only"
)

// Outcomes returns every outcome, in the order in which reports show them.
func Outcomes() []Outcome {
	return []Outcome{Passed, Failed, Flaky, Skipped, Unfinished, NotRun, Blocked, Excluded, NotSelected, CompileOnly}
}

// A Test is one declaration. Files for different platforms may declare one id,
// so its key is the id with the file.
type Test struct {
	ID      string `json:"id"`
	Package string `json:"package"`
	Name    string `json:"name"`
	Kind    Kind   `json:"kind"`
	Role    string `json:"role"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	// PackageDir is the folder of its package, if File is no Go file and so may lie elsewhere.
	PackageDir string `json:"package_dir,omitempty"`
	// Constraint is the file's //go:build expression.
	Constraint string `json:"constraint,omitempty"`
	// Fingerprint digests the test's code, short of its name, formatting and comments.
	Fingerprint string `json:"fingerprint"`
	manifest.Class
	Layers []Layer `json:"layers,omitempty"`
	// Covers holds the requirements that rest on the whole test, and Attrs those that it links with t.Attr.
	Covers       []string      `json:"covers,omitempty"`
	Attrs        []string      `json:"attrs,omitempty"`
	SubtestLinks []SubtestLink `json:"subtest_links,omitempty"`
	// RepeatedAttrs holds an id once for each further t.Attr that spells it out.
	RepeatedAttrs []string `json:"repeated_attrs,omitempty"`
	// TableAttrs holds an id once for each row of a table that gives it to a t.Attr.
	TableAttrs []string `json:"table_attrs,omitempty"`
	// Inert says that no setting makes go run it: it is an example with no output comment, or go never looks at its file.
	Inert bool `json:"inert,omitempty"`
	// Runners names the top-level tests that can run a method.
	Runners []string `json:"runners,omitempty"`
	// SuiteStarters names, in a runner, itself and the subtests that lead to its suites. It is empty if the source leaves that open.
	SuiteStarters []string `json:"suite_starters,omitempty"`
	// Framework names, in a method or spec and in a test that starts it, the reader in package framework that gives its outcome.
	Framework string `json:"framework,omitempty"`
	// DropsPrefix says that a method's subtest may be named without the Test.
	DropsPrefix bool `json:"drops_prefix,omitempty"`
	// ExpectsFailure says, of a scenario and of a test that runs it, that the test passes only if its suite fails.
	ExpectsFailure bool `json:"expects_failure,omitempty"`
	// LateFormatter says that a scenario's runner registers a formatter, too late for the hook that gets godog's report.
	LateFormatter bool `json:"late_formatter,omitempty"`
	// NestsRuns says that the test runs others with testing.RunTests, which may fail as it expects.
	NestsRuns bool       `json:"nests_runs,omitempty"`
	Subtests  []Subtest  `json:"subtests,omitempty"`
	CaseLoops []CaseLoop `json:"case_loops,omitempty"`
	// Shard is the one that has the test, in a sharded run.
	Shard int `json:"shard,omitempty"`
	// LeftOut is nil for a test that the run owes an outcome.
	LeftOut *LeftOut `json:"left_out,omitempty"`

	// Listed says that a binary that holds the test names it in its listing.
	Listed bool `json:"-"`
	// Citations holds the ids that its comments and names cite, which are yet to be linked.
	Citations []Citation `json:"-"`
	// Tags holds those of a scenario. One that is a requirement's id is yet to be linked.
	Tags []string `json:"-"`
	// Checks counts the Then steps of a scenario.
	Checks int `json:"-"`
	// Specs holds the specs that a test of that kind stands for, without the pending ones. Several can have one text.
	Specs []Spec `json:"-"`
	// MaySkip says that it calls Skip, or hands its T to a function of the package that does.
	MaySkip bool `json:"-"`
	// MayAttr holds the words that a computed t.Attr could be given.
	MayAttr []string `json:"-"`
	// DisputedAttrs holds, sorted, the words that rules 1 took for links and today's do not, or the other way round.
	DisputedAttrs []string `json:"-"`
}

// A Spec is one call of Ginkgo's It or Entry.
type Spec struct {
	Line        int
	Fingerprint string
}

// Dir is the folder of the test's package. Unlike the import path, which two
// modules may share, it names one binary.
func (t *Test) Dir() string {
	if t.PackageDir != "" {
		return t.PackageDir
	}
	return path.Dir(t.File)
}

// RunsAs returns the names that a method's subtest can have.
func (t *Test) RunsAs() []string {
	if t.IsCase() {
		return []string{t.Name}
	}
	_, name, _ := strings.Cut(t.Name, ".")
	names := []string{name}
	if short := strings.TrimPrefix(name, "Test"); t.DropsPrefix {
		names = append(names, short, strings.TrimPrefix(short, "_"))
	}
	return slices.Compact(names)
}

// Owed reports whether the run must give the test an outcome.
func (t *Test) Owed() bool { return t.LeftOut == nil }

// BuiltWhen is the test's constraint, with what the name of its file adds.
func (t *Test) BuiltWhen() string {
	if suffix := PlatformSuffix(t.File); suffix != "" {
		return strings.TrimSpace(t.Constraint + " *_" + suffix + "_test.go")
	}
	return t.Constraint
}

// Names reports whether a user's words name an id: all of it, or its end.
func Names(words, id string) bool {
	return id == words || strings.HasSuffix(id, "."+words) || strings.HasSuffix(id, "/"+words)
}

// A Subtest is a t.Run whose name the source fixes.
type Subtest struct {
	// Name is what follows the test's own name and a slash, as go rewrites it.
	Name string `json:"name"`
	// Parent is the Name of the subtest that starts it, or empty for the test itself.
	Parent string `json:"parent,omitempty"`
	Line   int    `json:"line"`
	// Owed says that it must have run if its parent passed.
	Owed bool `json:"owed"`
	// Attrs holds the requirements that its own body links with t.Attr, itself or through a helper.
	Attrs []string `json:"attrs,omitempty"`
	// Childless says that the source shows that it starts no subtest, and so no suite.
	Childless bool `json:"childless,omitempty"`
}

// A Layer is a part of the world that a test touches, with the first call that shows it.
// Only the test's own calls are read, so its layers are a lower bound.
type Layer struct {
	Layer string `json:"layer"`
	Call  string `json:"call"`
	File  string `json:"file"`
	Line  int    `json:"line"`
}

// Runs reports whether a binary that holds the test runs it, and does not only compile it.
func (t *Test) Runs() bool { return t.Kind.Inner() || t.Listed && t.Kind != KindBenchmark }

// LeftOut says why a test is not run.
type LeftOut struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// Profiles names the other profiles that build the test, if this one does not.
	Profiles []string `json:"profiles,omitempty"`
	// Nowhere says that no profile or platform runs it.
	Nowhere bool `json:"nowhere,omitempty"`
	// Need says what would build it, if a repository with no manifest leaves it out on purpose.
	Need *Need `json:"need,omitempty"`
	// There says, of another shard's test, why that one leaves it out too.
	There *LeftOut `json:"there,omitempty"`
}

// An Inventory is the result of admission: the same for the same tree and settings.
type Inventory struct {
	Schema string `json:"schema"`
	// CollectionOnly is always true: an inventory is never evidence of a run.
	CollectionOnly bool `json:"collection_only"`
	Admitted       bool `json:"admitted"`
	ListingChecked bool `json:"listing_checked"`
	Complete       bool `json:"complete"`
	// LockChecked is false where there is no manifest.
	LockChecked bool   `json:"lock_checked"`
	Profile     string `json:"profile"`
	// TestIDs is what the binaries of the selection list.
	TestIDs      []string       `json:"test_ids"`
	RoleCounts   map[string]int `json:"role_counts"`
	Tests        []Test         `json:"tests"`
	Requirements []Requirement  `json:"requirements"`
	// Mains describes, by folder, each TestMain that is built.
	Mains map[string]Main `json:"test_mains,omitempty"`
	// AlsoListed holds, by folder, what a binary lists from the files that the manifest excludes.
	AlsoListed map[string][]string `json:"also_listed,omitempty"`
	// Sources maps each file in scope to its SHA-256, and Links each link to its target.
	Sources  map[string]string `json:"sources"`
	Links    map[string]string `json:"links"`
	Findings []finding.Finding `json:"findings"`
	// Review is nil without --base.
	Review *Review `json:"review,omitempty"`
}

// New returns the inventory of a suite, which may be nil if none was read.
func New(suite *Suite) *Inventory {
	inv := &Inventory{Schema: Schema, CollectionOnly: true, RoleCounts: map[string]int{}}
	if suite != nil {
		inv.Tests = suite.Sorted()
		inv.countListed()
		inv.describeBinaries(suite)
	}
	return inv
}

func (inv *Inventory) describeBinaries(suite *Suite) {
	inv.Mains = map[string]Main{}
	inv.AlsoListed = map[string][]string{}
	for _, p := range suite.Packages {
		if main := p.Main(); main != "" {
			inv.Mains[p.Dir] = main
		}
		if names := listingOf(p.Excluded); len(names) > 0 {
			inv.AlsoListed[p.Dir] = names
		}
	}
}

func (inv *Inventory) countListed() {
	inv.TestIDs = slices.Grow(inv.TestIDs, len(inv.Tests))
	for _, t := range inv.Tests {
		if t.Listed && (t.Owed() || t.LeftOut.Outcome == CompileOnly) {
			inv.TestIDs = append(inv.TestIDs, t.ID)
			inv.RoleCounts[t.Role]++
		}
	}
}

// InOrder returns every declared test, by id and file.
func (s *Suite) InOrder() []*Test {
	return slices.SortedStableFunc(s.Tests(), func(a, b *Test) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File)) })
}

// Sorted returns a copy of every declared test, by id and file.
func (s *Suite) Sorted() []Test {
	pointers := s.InOrder()
	tests := make([]Test, len(pointers))
	for i, t := range pointers {
		tests[i] = *t
	}
	return tests
}

// OtherProfiles counts the tests that belong to each other profile.
func (inv *Inventory) OtherProfiles() map[string]int {
	counts := map[string]int{}
	for _, t := range inv.Tests {
		if !t.Owed() {
			for _, profile := range t.LeftOut.Profiles {
				counts[profile]++
			}
		}
	}
	return counts
}

// Worse returns the outcome that stands for both, where one test started twice.
func Worse(a, b Outcome) Outcome {
	order := []Outcome{
		Passed, NotSelected, Skipped, Flaky,
		Blocked, NotRun, Unfinished, Failed,
	}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}
