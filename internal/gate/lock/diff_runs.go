package lock

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
)

// DiffRuns says what happened between two sealed runs. It needs no checkout and no go.
func DiffRuns(oldRun, newRun string) (*drift.Diff, error) {
	before, err := verify.ReadRelease(oldRun)
	if err != nil {
		return nil, err
	}
	after, err := verify.ReadRelease(newRun)
	if err != nil {
		return nil, err
	}
	branch, err := after.State.Since(before.Base, after.Base.Lock, rulebook.All)
	if err != nil {
		return nil, err
	}
	diff := branch.Diff()
	diff.Runs = &drift.Runs{
		Old: side(before), New: side(after),
		Requirements: requirementChanges(before.Traceability.Requirements, after.Traceability.Requirements),
		Waivers: slices.Concat(
			gained(waivers(after, "removed"), waivers(before, "removed")),
			gained(waivers(before, "added"), waivers(after, "added"))),
		Reasons: gained(reasons(before), reasons(after)),
	}
	return diff, nil
}

func side(r verify.Release) drift.RunSide {
	return drift.RunSide{Name: r.Base.Name, Commit: r.Run.Commit, Verdict: string(r.Run.Verdict), Complete: r.Run.Complete}
}

// gained returns what only the second list has.
func gained(before, after []drift.RunChange) []drift.RunChange {
	had := map[drift.RunChange]bool{}
	for _, c := range before {
		had[c] = true
	}
	return slices.DeleteFunc(after, func(c drift.RunChange) bool { return had[c] })
}

func waivers(r verify.Release, change string) (all []drift.RunChange) {
	for _, w := range r.State.Manifest.Waivers {
		scope := slices.Sorted(slices.Values(slices.Concat(w.Tests, []string(w.Paths))))
		details := fmt.Sprintf("for %s (%s)", cmp.Or(strings.Join(scope, ", "), "everything"), w.Reason)
		if w.Owner != "" {
			details += ", owned by " + w.Owner
		}
		if w.Expires != "" {
			details += ", until " + w.Expires
		}
		all = append(all, drift.RunChange{Change: change, ID: string(w.Rule), Details: details})
	}
	return all
}

func reasons(r verify.Release) (all []drift.RunChange) {
	for _, d := range cmp.Or(r.Base.Lock, new(manifest.Lock)).Dispositions {
		if d.Reason != "" {
			all = append(all, drift.RunChange{Change: string(d.Fate), ID: d.ID, Details: d.Reason})
		}
	}
	return all
}

// requirementChanges pairs requirements by id, and then those that are left by their text.
func requirementChanges(before, after []traceability.Requirement) (changes []drift.RunChange) {
	unpaired := map[string]traceability.Requirement{}
	stays := map[string]bool{}
	gone := map[string][]string{}
	for _, r := range after {
		stays[r.ID] = true
	}
	for _, r := range before {
		unpaired[r.ID] = r
		if !stays[r.ID] && r.Text != "" {
			gone[r.Text] = append(gone[r.Text], r.ID)
		}
	}
	for _, r := range after {
		old, found := unpaired[r.ID]
		if ids := gone[r.Text]; !found && len(ids) > 0 {
			old = unpaired[ids[0]]
			found = true
			gone[r.Text] = ids[1:]
		}
		if found {
			delete(unpaired, old.ID)
			changes = append(changes, compareRequirement(old, r)...)
		} else {
			changes = append(changes, drift.RunChange{Change: "added", ID: r.ID, Details: fmt.Sprintf("in %s, %s", r.File, r.State)})
		}
	}
	for _, r := range before {
		if _, left := unpaired[r.ID]; left {
			changes = append(changes, drift.RunChange{Change: "removed", ID: r.ID, Details: fmt.Sprintf("from %s, %s", r.File, r.State)})
		}
	}
	return changes
}

func compareRequirement(old, r traceability.Requirement) (changes []drift.RunChange) {
	add := func(change, details string) {
		changes = append(changes, drift.RunChange{Change: change, ID: r.ID, Details: details})
	}
	if old.ID != r.ID {
		add("renamed", "from "+old.ID)
	}
	if old.Text != r.Text {
		add("changed", fmt.Sprintf("from %q to %q", old.Text, r.Text))
	}
	switch states := fmt.Sprintf("from %s to %s", old.State, r.State); {
	case old.State == r.State:
	case r.State == traceability.StateRetired:
		add("retired", states)
	case old.State == traceability.StateRetired:
		add("restored", states)
	case r.State == traceability.StateVerified:
		add("proven", states)
	default:
		add("unproven", states)
	}
	return changes
}
