package drift

// This file is all that knows how the locks of earlier releases differ from today's. Each of its three steps gives
// old-lock findings for what it made up for, and the last step folds them into one.

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
)

var OldLock = finding.Rule{
	Code: "old-lock", Severity: finding.Warn,
	What:    "An earlier release wrote the lock, and this one sees more in the same tree.",
	Why:     "An upgrade must not refuse a healthy tree, but what the lock does not hold could leave unnoticed.",
	Remedy:  relock,
	Command: lockCommand,
}

// firstLockedBy returns the number of the first rules whose locks hold such a test. A new kind of test adds a case at the top.
func firstLockedBy(t *inventory.Test) int {
	switch {
	case t.Kind == inventory.KindScenario:
		return 3
	case t.IsCase():
		return 2
	default:
		return 1
	}
}

// isOld is false for a root that has no lock.
func isOld(lock *manifest.Lock) bool {
	return lock != nil && lock.Rules > 0 && lock.Rules < finding.CurrentRules
}

func isOfRules1(lock *manifest.Lock) bool { return lock != nil && lock.Rules == 1 }

// NarrowForOldLock takes out of a set of requirements what the release that wrote the lock did not read, since no test was
// owed to that.
func NarrowForOldLock(set *requirement.Set, lock *manifest.Lock, m *manifest.Manifest) {
	if isOld(lock) {
		narrowToRules2(set, lock)
	}
	if isOfRules1(lock) && len(m.Specifications) == 0 { // A manifest with specifications is newer than the lock.
		narrowToRules1(set, lock)
	}
}

// narrowToRules2 is for the rules that read nothing by its shape alone, and took a row of totals for a requirement.
func narrowToRules2(set *requirement.Set, lock *manifest.Lock) {
	locked := digests(lock.Texts)
	set.All = only(set.All, func(r inventory.Requirement) bool {
		unread := r.Convention == inventory.FoundByShape && !slices.Contains(locked[r.ID], r.Digest())
		if unread {
			set.Warnings = append(set.Warnings, OldLock.New(r.ID+" in "+r.File))
		}
		return !unread
	})
	for _, r := range set.Captions {
		if locked[r.ID] != nil {
			set.All = append(set.All, r)
			set.Warnings = append(set.Warnings, OldLock.New(r.ID+" in "+r.File+" is no requirement"))
		}
	}
}

// narrowToRules1 is for the rules that read only the plain forms, in Markdown and CSV, and knew no parents and nothing retired.
func narrowToRules1(set *requirement.Set, lock *manifest.Lock) {
	unreadFile := func(name string) bool {
		extension := strings.ToLower(path.Ext(name))
		return requirement.IsFile(name) && !slices.Contains([]string{".md", ".markdown", ".csv", ".tsv"}, extension)
	}

	var kept []inventory.Requirement
	locked := digests(lock.Texts) // After a merge with a newer lock, it may hold more than rules 1 read.
	for _, r := range set.All {
		unread := locked[r.ID] == nil && (unreadFile(r.File) || r.Convention == inventory.FoundByConvention)
		if unread || r.Retired {
			set.Warnings = append(set.Warnings, OldLock.New(r.ID+" in "+r.File))
		}
		if !unread {
			r.Parents = nil
			r.Retired = false
			kept = append(kept, r)
		}
	}
	set.All = kept

	var problems []finding.Finding
	for _, problem := range set.Problems {
		if unreadFile(problem.File) {
			set.Warnings = append(set.Warnings, OldLock.New(problem.Message))
		} else {
			problems = append(problems, problem)
		}
	}
	set.Problems = problems
}

// NewerLock returns the lock by which a base's requirements are narrowed. That is the tree's, so that both sides are read alike,
// unless the base has a newer one: going back to an old lock must not hide a requirement.
func NewerLock(tree, base *manifest.Lock) *manifest.Lock {
	if tree != nil && base != nil && base.Rules > tree.Rules {
		return base
	}
	return tree
}

// ConvertOldLock returns the lock that today's rules would have written in an old one's place. What the old release could
// not see is filled in from the tree. Any other lock is returned as it is.
func (s State) ConvertOldLock(old *manifest.Lock) (*manifest.Lock, []finding.Finding) {
	if !isOld(old) {
		return old, nil
	}
	c := conversion{state: s, lock: *old}
	c.lock.Rules = finding.CurrentRules
	c.lock.Files = slices.Clone(old.Files)
	c.lock.Tests = slices.Clone(old.Tests)
	c.lock.Inert = slices.Clone(old.Inert)
	c.lock.Covers = slices.Clone(old.Covers)

	c.addUnseenTests(old.Rules)
	if isOfRules1(old) {
		c.correctMisreadLinks()
		c.completeTexts(old)
		c.settleVersions()
	}
	return &c.lock, c.notes
}

// A conversion is an old lock on its way to today's.
type conversion struct {
	state State
	lock  manifest.Lock
	notes []finding.Finding
}

func (c *conversion) notef(format string, args ...any) {
	c.notes = append(c.notes, OldLock.New(fmt.Sprintf(format, args...)))
}

// addUnseenTests adds the tests of the kinds that the rules did not lock, with their files and links.
func (c *conversion) addUnseenTests(rules int) {
	candidates := only(c.state.Tests, func(t *inventory.Test) bool { return firstLockedBy(t) > rules })
	if len(candidates) == 0 {
		return
	}
	lockedIDs := setOfKeys(c.lock.Tests, func(t manifest.Test) string { return t.ID })
	lockedFiles := setOfKeys(c.lock.Files, filePath)
	unseen := map[string]bool{}
	newFiles := map[string]bool{}
	for _, t := range candidates {
		if !lockedIDs[t.ID] {
			unseen[t.ID] = true
			newFiles[t.File] = !lockedFiles[t.File]
			c.notef("%s is not in the lock", t.ID)
		}
	}

	now := c.state.Lock
	c.lock.Files = append(c.lock.Files, only(now.Files, func(f manifest.File) bool { return newFiles[f.Path] })...)
	c.lock.Tests = append(c.lock.Tests, only(now.Tests, func(t manifest.Test) bool { return unseen[t.ID] })...)
	c.lock.Inert = append(c.lock.Inert, only(now.Inert, func(t manifest.Inert) bool { return unseen[t.ID] })...)
	c.lock.Covers = append(c.lock.Covers, only(now.Covers, func(link manifest.Cover) bool { return unseen[link.ID] })...)
}

// correctMisreadLinks takes today's reading of each word that rules 1 may have read otherwise in a call of t.Attr.
func (c *conversion) correctMisreadLinks() {
	type link struct{ requirement, test, file string }
	locked := map[link]bool{}
	for _, cover := range c.lock.Covers {
		locked[link{cover.Requirement, cover.ID, cover.File}] = true
	}

	mistaken := map[link]bool{}
	for _, t := range c.state.Tests {
		for _, id := range t.DisputedAttrs {
			disputed := link{id, t.ID, t.File}
			linked := slices.Contains(t.Linked(), id)
			switch {
			case slices.Contains(t.Covers, id): // Both releases read a directive alike.
			case linked && !locked[disputed]:
				c.lock.Covers = append(c.lock.Covers, manifest.Cover{Requirement: id, ID: t.ID, File: t.File})
				c.notef("%s covers %s", t.ID, id)
			case !linked && locked[disputed]:
				mistaken[disputed] = true
				c.notef("%s does not cover %s", t.ID, id)
			}
		}
	}
	c.lock.Covers = only(c.lock.Covers, func(cover manifest.Cover) bool { return !mistaken[link{cover.Requirement, cover.ID, cover.File}] })
}

// completeTexts takes from the tree the digests that rules 1 did not lock, which are those of the requirements without a link,
// and those that they computed from other text than today's rules do.
func (c *conversion) completeTexts(old *manifest.Lock) {
	wasLinked := setOfKeys(old.Covers, covering)
	isLinked := setOfKeys(c.lock.Covers, covering)
	locked := digests(old.Texts)
	holds := map[string]bool{}
	for id := range wasLinked {
		holds[id] = isLinked[id]
	}
	for _, r := range c.state.Requirements {
		if holds[r.ID] && r.Convention == inventory.TextByConvention && !slices.Contains(locked[r.ID], r.Digest()) {
			holds[r.ID] = false
			c.notef("the text of %s is read differently, so an edit to it would not show", r.ID)
		}
	}

	c.lock.Texts = slices.Concat(
		only(old.Texts, func(text manifest.Text) bool { return holds[text.Requirement] }),
		only(c.state.Lock.Texts, func(text manifest.Text) bool { return !holds[text.Requirement] }),
	)
}

// settleVersions keeps the tree's version of a fact where a merge left several that stand equally, as rules 1 did.
func (c *conversion) settleVersions() {
	_, _, unsettled := c.state.compare(&c.lock)
	if len(unsettled) == 0 {
		return
	}
	tests := map[string]bool{}
	files := map[string]bool{}
	for _, f := range unsettled {
		if f.Test != "" {
			tests[testKey(manifest.Test{ID: f.Test, File: f.File})] = true
		} else {
			files[f.File] = true
		}
		c.notef("%s", f.Message)
	}
	c.lock.Tests = keepCurrent(c.lock.Tests, c.state.Lock.Tests, testKey, tests)
	c.lock.Files = keepCurrent(c.lock.Files, c.state.Lock.Files, filePath, files)
}

// keepCurrent drops the other versions of each fact that has one of the keys, if the lock also holds the current version.
func keepCurrent[T comparable](locked, now []T, key func(T) string, keys map[string]bool) []T {
	chosen, current := indexBoth(locked, now, key)
	return only(locked, func(fact T) bool {
		k := key(fact)
		return !keys[k] || chosen[k] != current[k] || fact == current[k]
	})
}

// SpareOldLock takes out the findings that the release which wrote the lock did not give for the same tree.
// It returns the others, and one old-lock finding for all that the lock lacks.
func SpareOldLock(lock *manifest.Lock, suite *inventory.Suite, policy *manifest.Policy, findings []finding.Finding) []finding.Finding {
	if !isOld(lock) {
		return findings
	}
	unseen := map[string]bool{}
	for t := range suite.Tests() {
		if firstLockedBy(t) > lock.Rules {
			unseen[t.ID] = true
		}
	}
	var onceNeeded []finding.Finding
	if isOfRules1(lock) { // They refused more links and focus markers, so a waiver of either may have been needed then.
		always := func(*manifest.Waiver, finding.Rule) bool { return true }
		onceNeeded = policy.Unused(findings, finding.Rules{admission.Symlink, discover.FocusedSpec}, always)
	}
	isNew := func(f finding.Finding) bool {
		if f.Since > lock.Rules {
			return slices.ContainsFunc(policy.Apply([]finding.Finding{f}), finding.Finding.Stops)
		}
		switch f.Code {
		case OldLock.Code:
			return true
		case admission.UnreachableTest.Code, admission.AmbientFlags.Code, admission.UnmappedTest.Code:
			return unseen[f.Test]
		case discover.UnrunSuite.Code:
			if len(f.Subjects) == 0 { // It is about a package's specs.
				return isOfRules1(lock)
			}
			return unseen[f.Subjects[0]]
		case manifest.StaleWaiver.Code:
			return slices.ContainsFunc(onceNeeded, func(w finding.Finding) bool { return w.Line == f.Line && w.Message == f.Message })
		}
		return false
	}

	var kept []finding.Finding
	var spared []string
	for _, f := range findings {
		if isNew(f) {
			spared = append(spared, f.Message)
		} else {
			kept = append(kept, f)
		}
	}
	if len(spared) == 0 {
		return kept
	}
	warning := OldLock.New("an earlier release wrote the lock, and this one sees more: " + finding.Some(spared))
	return append(kept, warning.At(manifest.LockName, 0))
}

// UpToDate reports whether the lock on disk, which is old with the text oldText, need not be replaced by updated.
// The number of the rules alone is no cause to rewrite a lock, unless it is 1, which narrows the requirements.
func UpToDate(old *manifest.Lock, oldText []byte, updated *manifest.Lock) bool {
	same := *updated
	if isOld(old) && !isOfRules1(old) {
		same.Rules = old.Rules
	}
	return bytes.Equal(same.Bytes(), oldText)
}
