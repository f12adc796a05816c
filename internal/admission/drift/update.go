package drift

import (
	"errors"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// A Request is what `lock` was told.
type Request struct {
	Reason string
	// Renamed holds pairs of the form OLD=NEW.
	Renamed []string
	// Reviewed holds the requirements whose links hold for their new text.
	Reviewed []string
	// Branch, if not nil, holds what happened since a commit, of which every weakening is to be recorded too.
	Branch *Branch
	// History returns the tests of earlier commits, newest first, for their fingerprints.
	History func() []inventory.Test
}

// An Update is a new lock, and how it differs from the old.
type Update struct {
	// Lock is nil if a reason is needed and none was given.
	Lock            *manifest.Lock
	ManifestChanged bool
	Shifts          []Shift
	Added           []*inventory.Test
	Changes         []Change
	// Linked holds the new links, and Suspect the requirements that still wait for a review.
	Linked            []manifest.Cover
	Reviewed, Suspect []string
	// Unexplained holds the Changes that need a reason.
	Unexplained []Change
}

// Update brings a lock up to date.
func (s State) Update(old *manifest.Lock, request Request) (Update, error) {
	c, locked, _ := s.compare(old)
	for _, pair := range request.Renamed {
		if err := c.Declare(pair); err != nil {
			return Update{}, err
		}
	}
	if len(c.Removed) > 0 && len(c.Added) > 0 {
		c.recogniseWith(request.History())
	}

	u := Update{
		ManifestChanged: !slices.Contains(old.Digests, s.Manifest.Digest()),
		Shifts:          s.shifts(old), Added: c.Added, Changes: c.Changes(pinnedInLock),
	}
	u.Changes = s.withRequirements(u.Changes, lockedTexts(old), nil)
	if request.Branch != nil {
		request.Branch.excuseOwnTests(u.Changes)
	}

	lock := *s.Lock
	for _, p := range c.Kept {
		if p.Old.Inert && !p.New.Inert {
			u.Added = append(slices.Clip(u.Added), p.New)
		}
		for _, id := range gainedLinks(p) {
			u.Linked = append(u.Linked, manifest.Cover{Requirement: id, ID: p.New.ID, File: p.New.File})
		}
	}
	if err := u.lockTexts(s, old, &lock, request.Reviewed); err != nil {
		return Update{}, err
	}

	lock.Dispositions = s.stillTrue(old.Dispositions, locked)
	u.recordChanges(&lock, request)
	if request.Branch != nil {
		if err := u.recordBranch(&lock, request.Branch, request.Reason); err != nil {
			return Update{}, err
		}
	}

	if len(u.Unexplained) == 0 || request.Reason != "" {
		u.Lock = &lock
	}
	return u, nil
}

// recordChanges adds a disposition to the lock for each change that needs a reason and has none yet.
// It takes the reason from a trailer if one names the change. The other changes are Unexplained, and get the request's.
func (u *Update) recordChanges(lock *manifest.Lock, request Request) {
	// That one declaration of an id left earlier does not explain why another does now.
	inPlace := only(lock.Dispositions, func(d manifest.Disposition) bool { return !d.Fate.Leaves() })
	u.Unexplained = reasonsOf(nil, inPlace).missing(u.Changes)
	if request.Branch != nil {
		lock.Dispositions, u.Unexplained = request.Branch.recordTrailers(lock.Dispositions, u.Unexplained)
	}
	lock.Dispositions = record(lock.Dispositions, u.Unexplained, request.Reason)

	// A harmless move needs no reason, but one that is given is kept.
	if request.Reason != "" {
		moves := only(u.Changes, func(c Change) bool { return c.Fate == manifest.Moved && !c.Weakens })
		lock.Dispositions = record(lock.Dispositions, moves, request.Reason)
	}
}

// recordBranch adds a disposition for each weakening since the base that still has no reason, such as a lost check.
func (u *Update) recordBranch(lock *manifest.Lock, b *Branch, reason string) error {
	more := reasonsOf(b.Trailers, b.newDispositions(lock)).missing(b.changes)
	hasLoss := slices.ContainsFunc(more, func(c Change) bool { return c.Fate.Loses() })
	if hasLoss && reason != "" && !saysEnough(reason) {
		return errors.New("--reason needs three words at least for a weakened test or loosened policy")
	}

	u.Changes = append(u.Changes, more...)
	u.Unexplained = append(u.Unexplained, more...)
	lock.Dispositions = append(lock.Dispositions, b.markRepeats(record(nil, more, reason))...)
	return nil
}

// excuseOwnTests marks the changes to tests that the branch itself added as needing no reason.
func (b *Branch) excuseOwnTests(changes []Change) {
	inherited := map[string]bool{}
	for _, t := range b.Tests {
		inherited[t.ID] = true
	}
	for _, r := range b.Requirements {
		inherited[r.ID] = true
	}
	for _, d := range b.given {
		inherited[d.To] = true
	}
	for _, p := range b.Kept {
		inherited[p.New.ID] = true
	}

	for i, c := range changes {
		changes[i].Weakens = c.Weakens && inherited[c.Old.ID]
	}
}

// recordTrailers gives the lock the reasons of the trailers, and returns the changes that none names.
func (b *Branch) recordTrailers(dispositions []manifest.Disposition, changes []Change) (_ []manifest.Disposition, rest []Change) {
	for _, c := range changes {
		if text := reasonsOf(b.Trailers, nil).of(c); text != "" {
			dispositions = record(dispositions, []Change{c}, text)
		} else {
			rest = append(rest, c)
		}
	}
	return dispositions, rest
}

// markRepeats appends repeatMark to each disposition of a loss, until it differs from all those in the base's lock.
func (b *Branch) markRepeats(dispositions []manifest.Disposition) []manifest.Disposition {
	inBase := b.dispositionSet()
	for i := range dispositions {
		d := &dispositions[i]
		for d.Fate.Loses() && inBase[*d] {
			d.To += repeatMark
		}
	}
	return dispositions
}

// recogniseWith is Recognise with fingerprints borrowed from history, since a lock holds only those of pinned tests.
func (c *Comparison) recogniseWith(history []inventory.Test) {
	known := map[testInFile]string{}
	for _, t := range slices.Backward(history) {
		known[testInFile{t.ID, t.File}] = t.Fingerprint
	}

	borrowers := only(c.Removed, func(t *inventory.Test) bool { return t.Fingerprint == "" })
	for _, t := range borrowers {
		t.Fingerprint = known[testInFile{t.ID, t.File}]
	}
	c.Recognise()
	for _, t := range borrowers {
		t.Fingerprint = ""
	}
}

// stillTrue drops the dispositions of tests that are back, and those that a later change has overtaken.
func (s State) stillTrue(dispositions []manifest.Disposition, locked []inventory.Test) []manifest.Disposition {
	disposed := setOfKeys(dispositions, func(d manifest.Disposition) string { return d.ID })
	lockedByID := groupBy(pointers(locked), testID)
	byID := groupBy(only(s.Tests, func(t *inventory.Test) bool { return disposed[t.ID] }), testID)
	inForce := digests(s.Lock.Texts)

	return slices.DeleteFunc(slices.Clone(dispositions), func(d manifest.Disposition) bool {
		some := func(is func(*inventory.Test) bool) bool { return slices.ContainsFunc(byID[d.ID], is) }
		switch {
		case d.Fate == manifest.Dropped:
			return inForce[d.ID] != nil
		case d.Fate.Loses():
			return false
		case d.Fate.Leaves():
			return some(func(t *inventory.Test) bool {
				return t.File == d.File || lockedByID[d.ID] == nil && d.Fate == manifest.Removed
			})
		case d.Fate == manifest.Silenced:
			return !some(func(t *inventory.Test) bool { return t.Inert })
		case d.Fate == manifest.Unlinked:
			return !some(func(t *inventory.Test) bool { return !slices.Contains(t.Linked(), d.To) })
		}
		return !some(func(t *inventory.Test) bool { return Change{Fate: d.Fate, Pair: Pair{New: t}}.To() == d.To })
	})
}

// record appends a disposition with the given reason for each change.
func record(dispositions []manifest.Disposition, changes []Change, reason string) []manifest.Disposition {
	for _, c := range changes {
		// When a test takes a new id, the disposition for that also covers its new role, constraint and code.
		alwaysRecorded := c.Fate.Leaves() || c.Fate.Loses()
		if alwaysRecorded || c.Old.ID == c.New.ID || c.newMajor() {
			d := manifest.Disposition{Fate: c.Fate, ID: c.Old.ID, File: c.Old.File, To: c.To(), Reason: reason}
			dispositions = append(dispositions, d)
		}
	}
	return dispositions
}
