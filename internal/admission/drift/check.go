package drift

import (
	"fmt"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// Rules lists the rules that this package checks.
var Rules = finding.Rules{
	TestAdded, TestRemoved, TestChanged, TestWeakened, PolicyLoosened, RoleDrift, PackageDrift, ManifestDrift, SuspectLink, OldLock,
	RequirementRemoved, BaseTestFailed,
}

var TestAdded = finding.Rule{
	Code: "test-added", Severity: finding.Error, Decided: finding.Statically,
	What:    "A test is not in the lock, or is there as one that go never runs.",
	Why:     "A test that was never locked could later be removed unnoticed.",
	Remedy:  relock,
	Command: lockCommand,
}

var TestRemoved = finding.Rule{
	Code: "test-removed", Severity: finding.Error,
	What: "A test of the lock, or of the commit given with --base, is gone: deleted, renamed, moved to another package, excluded, " +
		"or no longer run by go.",
	Why: "The quickest way to a green run is to drop the test that fails. What --base finds is an exception to policy: only " +
		"a reason excuses it.",
	Remedy:  "Restore the test, or record why it left with `canonrun lock --reason TEXT`.",
	Command: reasonCommand,
}

var TestChanged = finding.Rule{
	Code: "test-changed", Severity: finding.Error,
	What: "The code of a test in a pinned role has changed, or the requirements that any test covers. Formatting and other " +
		"comments do not count.",
	Why:     "A pinned test is a contract: its name must not come to stand for a weaker check.",
	Remedy:  "Undo the edit, or record why with `canonrun lock --reason TEXT`.",
	Command: reasonCommand,
}

var RoleDrift = finding.Rule{
	Code: "role-drift", Severity: finding.Error,
	What:    "A test or support file has another role than the lock says.",
	Why:     "A test that moves to another role leaves the policy of its old one behind.",
	Remedy:  "Move it back, or record why with `canonrun lock --reason TEXT`.",
	Command: reasonCommand,
}

var PackageDrift = finding.Rule{
	Code: "package-drift", Severity: finding.Error,
	What: "A module, package, TestMain, support file, build constraint or link target came, went or changed, or a test moved to " +
		"another file.",
	Why:     "Each of them can change which tests run, or what they run against, with no test being touched.",
	Remedy:  "Run `canonrun lock`. A new or changed constraint on a test needs --reason.",
	Command: lockCommand,
}

var ManifestDrift = finding.Rule{
	Code: "manifest-drift", Severity: finding.Error, Yields: finding.Never,
	What:    "The meaning of canonrun.toml has changed since the lock was written. Comments and layout do not count.",
	Why:     "A change of policy must show in the lock, which owners can be made to review.",
	Remedy:  relock,
	Command: lockCommand,
}

func pinnedInLock(t *inventory.Test) bool { return t.Fingerprint != "" }

// Check refuses every difference between the lock and the tree, in the folders that are selected.
func (s State) Check(lock *manifest.Lock, selected func(dir string) bool) []finding.Finding {
	var found []finding.Finding
	sameManifest := slices.Contains(lock.Digests, s.Manifest.Digest())
	if !sameManifest {
		found = append(found, ManifestDrift.New("the manifest no longer means what it did when it was locked").At(manifest.FileName, 0))
	}
	found = append(found, s.checkStructure(lock, selected)...)

	c, _, unsettled := s.compare(lock)
	found = append(found, only(unsettled, func(f finding.Finding) bool { return selected(path.Dir(f.File)) })...)
	found = append(found, checkAdded(c, selected)...)
	found = append(found, s.checkKept(c, sameManifest, selected)...)
	found = append(found, s.checkLinks(c, selected)...)
	found = append(found, s.checkChanges(lock, c, selected)...)
	return found
}

// checkStructure reports the modules, packages, links and support files that differ from the lock.
func (s State) checkStructure(lock *manifest.Lock, selected func(dir string) bool) (found []finding.Finding) {
	for _, shift := range s.shifts(lock) {
		code := PackageDrift
		if shift.Role {
			code = RoleDrift
		}
		if shift.Dir == "" || selected(shift.Dir) {
			found = append(found, code.New(shift.Text).At(shift.Path, 0).FixWith(relock, lockCommand))
		}
	}
	return found
}

func checkAdded(c *Comparison, selected func(dir string) bool) (found []finding.Finding) {
	for _, t := range c.Added {
		if selected(t.Dir()) {
			found = append(found, TestAdded.New(t.ID+" is not in the lock").At(t.File, t.Line).About(t.ID))
		}
	}
	return found
}

// checkKept reports the tests that are in the lock, but without their fingerprint, or as tests that go never runs.
func (s State) checkKept(c *Comparison, sameManifest bool, selected func(dir string) bool) (found []finding.Finding) {
	for _, p := range c.Kept {
		t := p.New
		pinnedWhenLocked := sameManifest && s.Manifest.Pins(t.Role) && p.Old.Role == t.Role
		if pinnedWhenLocked && p.Old.Fingerprint == "" && selected(t.Dir()) {
			f := TestChanged.New(t.ID + " is pinned, but the lock has no fingerprint of it")
			found = append(found, f.At(t.File, t.Line).About(t.ID).FixWith(relock, lockCommand))
		}
		if p.Old.Inert && !t.Inert && selected(t.Dir()) {
			f := TestAdded.New(t.ID + " now runs, and the lock has it as a test that go never runs")
			found = append(found, f.At(t.File, t.Line).About(t.ID))
		}
	}
	return found
}

// checkChanges reports the locked tests and requirements that have changed or gone.
func (s State) checkChanges(lock *manifest.Lock, c *Comparison, selected func(dir string) bool) (found []finding.Finding) {
	changes := s.withRequirements(c.Changes(pinnedInLock), lockedTexts(lock), nil)
	for i, change := range changes {
		if change.Fate == manifest.Dropped {
			found = append(found, change.finding("since the lock was written"))
			continue
		}

		// A move that changed the role or the constraint is reported as that.
		explained := change.Fate == manifest.Moved && i+1 < len(changes) && changes[i+1].Old == change.Old
		isSelected := selected(change.Old.Dir()) || change.New != nil && selected(change.New.Dir())
		if isSelected && !explained {
			found = append(found, change.finding("since the lock was written"))
		}
	}
	return found
}

// The commands that record a change, and the remedy that names the first.
const (
	lockCommand   = "lock"
	reasonCommand = "lock --reason TEXT"
	relock        = "Run `canonrun lock`, and commit the lock."
)

// finding reports the change. since says what it is compared with, as in "since the lock was written".
func (c Change) finding(since string) finding.Finding {
	code := TestRemoved
	what := "was " + string(c.Fate)
	switch {
	case c.Fate == manifest.Dropped:
		return c.droppedFinding(since)
	case c.Fate == manifest.Loosened:
		return PolicyLoosened.New(fmt.Sprintf("%s, %s", since, c.Details())).At(c.place())
	case c.Fate == manifest.Weakened:
		return TestWeakened.New(fmt.Sprintf("%s, %s %s", since, c.New.ID, c.Details())).At(c.place()).About(c.New.ID)
	case c.Fate == manifest.Reassigned:
		code = RoleDrift
		what = "went"
	case c.Fate == manifest.Edited:
		code = TestChanged
		what = "is pinned, and was edited"
	case c.Fate == manifest.Unlinked:
		code = TestChanged
	case c.Fate == manifest.Constrained:
		code = PackageDrift
		what = "changed its build constraint"
	case c.Fate == manifest.Moved && !c.Weakens:
		code = PackageDrift
	}

	f := code.New(fmt.Sprintf("%s %s %s %s", c.Old.ID, what, c.Details(), since)).At(c.place()).About(c.Old.ID)
	if !c.Weakens {
		return f.FixWith(relock, lockCommand)
	}
	return f.FixWith("Undo that, or record why with `canonrun lock --reason TEXT`.", reasonCommand)
}
