package drift

import (
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

var OldLock = finding.Rule{
	Code: "old-lock", Severity: finding.Warn,
	What:    "An earlier release wrote the lock, and this one sees more in the same tree.",
	Why:     "An upgrade must not refuse a healthy tree, but what the lock does not hold could leave unnoticed.",
	Remedy:  relock,
	Command: lockCommand,
}

// SpareOldLock takes out the findings that are NewIn later rules than the lock's, and returns one warning for them all, or none.
func SpareOldLock(lock *manifest.Lock, findings []finding.Finding) (kept, warning []finding.Finding) {
	var spared []string
	for _, f := range findings {
		if lock != nil && lock.Rules > 0 && f.FirstRules > lock.Rules && f.Waiver == nil {
			spared = append(spared, f.Message)
		} else {
			kept = append(kept, f)
		}
	}
	if len(spared) == 0 {
		return kept, nil
	}
	f := OldLock.New("an earlier release wrote the lock, and this one sees more: " + finding.Some(spared))
	return kept, []finding.Finding{f.At(manifest.LockName, 0)}
}

// misread reports whether a link that came or went may only have been read otherwise by the rules that made the lock.
func misread(lock *manifest.Lock, t *inventory.Test, requirement string) bool {
	_, disputed := slices.BinarySearch(t.DisputedAttrs, requirement)
	return lock.Rules == 1 && disputed && !slices.Contains(t.Covers, requirement)
}
