package drift

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

var RequirementRemoved = finding.Rule{
	Code: "requirement-removed", Severity: finding.Error,
	What:    "A requirement of the lock, or of the commit given with --base, was deleted or retired.",
	Why:     "The quickest way to verify every requirement is to drop the one that has no proof.",
	Remedy:  "Restore the requirement, or record why it left with `canonrun lock --reason TEXT`.",
	Command: reasonCommand,
}

// textsOf returns what a lock holds of the requirements that are in force.
func textsOf(requirements []inventory.Requirement) (texts []manifest.Text) {
	for _, r := range requirements {
		if !r.Retired {
			texts = append(texts, manifest.Text{Requirement: r.ID, Digest: r.Digest()})
		}
	}
	return texts
}

// lockedTexts returns the lock's requirements, without the lines that a git merge brought back for one that was dropped.
func lockedTexts(lock *manifest.Lock) []manifest.Text {
	dropped := map[string]bool{}
	for _, d := range lock.Dispositions {
		dropped[d.ID] = dropped[d.ID] || d.Fate == manifest.Dropped
	}
	return only(lock.Texts, func(t manifest.Text) bool { return !dropped[t.Requirement] })
}

// revision matches the end of an OpenFastTrace id.
var revision = regexp.MustCompile(`~\d+$`)

// successors maps the id of each old requirement that is still in force to its id now. That is the same id, another
// revision of it, or the same id and text under another prefix. before holds the old requirements' digests.
func (s State) successors(before map[string][]string) map[string]string {
	type idAndText struct{ bareID, digest string }
	next := map[string]string{}
	newByText := map[idAndText][]string{}
	newRevisions := map[string][]string{}
	for _, r := range s.Requirements {
		if r.Retired {
			continue
		}
		if before[r.ID] != nil {
			next[r.ID] = r.ID
			continue
		}
		key := idAndText{r.BareID(), r.Digest()}
		newByText[key] = append(newByText[key], r.ID)
		if revision.MatchString(r.ID) {
			name := withoutRevision(r.ID)
			newRevisions[name] = append(newRevisions[name], r.ID)
		}
	}

	taken := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(before)) {
		if next[id] != "" {
			continue
		}
		candidates := slices.Clone(newRevisions[withoutRevision(id)])
		for _, digest := range before[id] {
			for start := range id { // A lock does not say where the old prefix ended.
				candidates = append(candidates, newByText[idAndText{id[start:], digest}]...)
			}
		}
		if i := slices.IndexFunc(candidates, func(id string) bool { return !taken[id] }); i >= 0 {
			next[id] = candidates[i]
			taken[candidates[i]] = true
		}
	}
	return next
}

func withoutRevision(id string) string { return revision.ReplaceAllString(id, "~") }

// withRequirements adds a change for each old requirement that has gone. A Change is about a test, so the requirement poses as one.
// A link that followed its requirement to a new id needs no reason. files says where the old ones were, if that is known.
func (s State) withRequirements(changes []Change, old []manifest.Text, files map[string]string) []Change {
	before := digests(old)
	next := s.successors(before)
	for i, c := range changes {
		if c.Fate == manifest.Unlinked && slices.Contains(c.New.Linked(), next[c.Requirement]) {
			changes[i].Weakens = false
		}
	}

	retired := map[string]inventory.Requirement{}
	for _, r := range only(s.Requirements, func(r inventory.Requirement) bool { return r.Retired }) {
		retired[r.ID] = r
	}
	for _, id := range slices.Sorted(maps.Keys(before)) {
		if next[id] != "" {
			continue
		}
		r, isRetired := retired[id]
		place := &inventory.Test{ID: id, File: cmp.Or(r.File, files[id], manifest.LockName), Line: r.Line}
		c := Change{Fate: manifest.Dropped, Pair: Pair{place, place}, Weakens: true, Requirement: id}
		c.Loss.What = "deleted"
		if isRetired {
			c.Loss.What = "retired"
		}
		changes = append(changes, c)
	}
	return changes
}

func (b *Branch) compareRequirements() {
	files := map[string]string{}
	for _, r := range b.Requirements {
		files[r.ID] = r.File
	}

	texts := textsOf(b.Requirements)
	if b.SomeRequirementsUnread && b.Lock != nil {
		texts = append(texts, only(lockedTexts(b.Lock), func(t manifest.Text) bool { return files[t.Requirement] == "" })...)
	}
	b.changes = b.state.withRequirements(b.changes, texts, files)
}

func (c Change) droppedFinding(since string) finding.Finding {
	f := RequirementRemoved.New(fmt.Sprintf("requirement %s was %s %s", c.Requirement, c.Loss.What, since)).At(c.place())
	f.Subjects = []string{c.Requirement}
	return f
}
