package drift

import (
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

var SuspectLink = finding.Rule{
	Code: "suspect-link", Severity: finding.Error, Decided: finding.Statically,
	What:    "The text of a requirement has changed since its links were reviewed.",
	Why:     "Its tests were written for the old text, and may no longer prove the new.",
	Remedy:  "Check its tests against the new text, then run `canonrun lock --reviewed ID`.",
	Command: "lock --reviewed ID",
}

// A link is a requirement's id with the id of a test that covers it.
type link struct{ requirement, test string }

// A testInFile is one declaration of a test.
type testInFile struct{ id, file string }

// digests maps each requirement to its digests, of which a merge can leave several.
func digests(texts []manifest.Text) map[string][]string {
	byID := map[string][]string{}
	for _, text := range texts {
		byID[text.Requirement] = append(byID[text.Requirement], text.Digest)
	}
	return byID
}

// reviews returns the digests of the texts that each link was reviewed for, by requirement and then by test.
// A git merge can bring back the line of a link that has gone. Such a line is ignored, unless its test was
// renamed: then it counts for the new name.
func reviews(lock *manifest.Lock) map[string]map[string][]string {
	successor := map[testInFile]string{}
	unlinked := map[link]bool{}
	for _, d := range lock.Dispositions {
		if d.Fate.Leaves() {
			successor[testInFile{d.ID, d.File}] = d.To
		} else if d.Fate == manifest.Unlinked {
			unlinked[link{d.To, d.ID}] = true
		}
	}

	all := map[string]map[string][]string{}
	for _, c := range lock.Covers {
		id, left := successor[testInFile{c.ID, c.File}]
		if !left {
			id = c.ID
		}
		if c.Digest == "" || id == "" || unlinked[link{c.Requirement, id}] {
			continue
		}
		if all[c.Requirement] == nil {
			all[c.Requirement] = map[string][]string{}
		}
		all[c.Requirement][id] = append(all[c.Requirement][id], c.Digest)
	}
	return all
}

// outdated returns the digests of the links that were not reviewed for the text whose digest is current.
func outdated(byTest map[string][]string, current string) (old []string) {
	for _, held := range byTest {
		if !slices.Contains(held, current) {
			old = append(old, held...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(old)))
}

// MarkSuspects marks the linked requirements whose text is not the one in the lock, or not the one that
// each link was made for. A link whose text the lock has lost is suspect too.
func (s State) MarkSuspects(lock *manifest.Lock) {
	reviewed := digests(lock.Texts)
	links := reviews(lock)
	linked := setOfKeys(s.Lock.Covers, covering)
	oldLinks := setOfKeys(lock.Covers, covering)
	for i, r := range s.Requirements {
		digest := r.Digest()
		holds := slices.Contains(reviewed[r.ID], digest) && len(outdated(links[r.ID], digest)) == 0
		needsReview := !r.Retired && linked[r.ID] && oldLinks[r.ID]
		s.Requirements[i].Suspect = needsReview && !holds
	}
}

func covering(c manifest.Cover) string { return c.Requirement }

// gainedLinks returns the requirements that a test covers now, and did not in the lock.
func gainedLinks(p Pair) []string {
	old := setOf(p.Old.Covers)
	return slices.DeleteFunc(p.New.Linked(), func(id string) bool { return old[id] })
}

// checkLinks reports the suspect requirements, so MarkSuspects must have run. It also reports each link that
// is not in the lock, since that could later be dropped unnoticed.
func (s State) checkLinks(c *Comparison, selected func(dir string) bool) []finding.Finding {
	var found []finding.Finding
	isSelected := map[string]bool{}
	for _, t := range s.Tests {
		for _, id := range t.Linked() {
			isSelected[id] = isSelected[id] || selected(t.Dir())
		}
	}
	for _, r := range s.Requirements {
		if r.Suspect && isSelected[r.ID] {
			f := r.Finding(SuspectLink, fmt.Sprintf("the text of %s has changed since its links were reviewed", r.ID))
			found = append(found, inventory.AskingForReview(f, r.ID))
		}
	}

	known := digests(s.Lock.Texts)
	for _, p := range c.Kept {
		// An unknown id is reported as that.
		ids := slices.DeleteFunc(gainedLinks(p), func(id string) bool { return known[id] == nil })
		if t := p.New; len(ids) > 0 && selected(t.Dir()) {
			f := TestChanged.New(fmt.Sprintf("%s now covers %s, which the lock does not say", t.ID, finding.Some(ids)))
			found = append(found, f.At(t.File, t.Line).About(t.ID).FixWith(relock, lockCommand))
		}
	}
	return found
}

// lockTexts writes the requirements' digests into lock. A suspect requirement keeps its old digest until it is reviewed.
func (u *Update) lockTexts(s State, old, lock *manifest.Lock, reviewed []string) error {
	s.MarkSuspects(old)
	linked := setOfKeys(s.Lock.Covers, covering)
	now := digests(s.Lock.Texts)
	before := digests(old.Texts)
	for _, id := range reviewed {
		if !linked[id] {
			hint := finding.Suggest(id, slices.Sorted(maps.Keys(linked)))
			return fmt.Errorf("--reviewed %s: no test is linked to a requirement of that id%s", id, hint)
		}
	}

	lock.Texts = nil
	for _, r := range s.Requirements {
		keep := now[r.ID]
		if r.Suspect && slices.Contains(reviewed, r.ID) {
			u.Reviewed = append(u.Reviewed, r.ID)
		} else if r.Suspect {
			u.Suspect = append(u.Suspect, r.ID)
			keep = before[r.ID]
		}
		for _, digest := range keep {
			lock.Texts = append(lock.Texts, manifest.Text{Requirement: r.ID, Digest: digest})
		}
	}
	lock.Covers = keepUnreviewed(lock.Covers, old, setOf(u.Suspect))
	return nil
}

// keepUnreviewed gives the links of suspect requirements the digests that they had. A link that the old lock does not
// know may be a renamed one, so it waits for the review too.
func keepUnreviewed(covers []manifest.Cover, old *manifest.Lock, suspect map[string]bool) (kept []manifest.Cover) {
	if len(suspect) == 0 {
		return covers
	}

	links := reviews(old)
	texts := digests(old.Texts)
	waiting := map[string][]string{}
	for _, c := range covers {
		if !suspect[c.Requirement] {
			kept = append(kept, c)
			continue
		}

		if waiting[c.Requirement] == nil {
			waiting[c.Requirement] = slices.Concat(outdated(links[c.Requirement], c.Digest), texts[c.Requirement], []string{""})
		}
		held := links[c.Requirement][c.ID]
		if !slices.Contains(held, c.Digest) {
			c.Digest = slices.Concat(held, waiting[c.Requirement])[0] // Its own old digest, or else one of its requirement's.
		}
		kept = append(kept, c)
	}
	return kept
}
