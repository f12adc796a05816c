package drift

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

var BaseTestFailed = finding.Rule{
	Code: "base-test-failed", Severity: finding.Warn, Yields: finding.Never,
	What: "Under --base-tests, a test as the merge base had it fails on the branch's code, and passes on the base's. " +
		"With --strict it is an error.",
	Why:    "The branch changed behaviour that a test had pinned, and its own tests may have been changed to match.",
	Remedy: fmt.Sprintf(giveReason, "TestName"),
}

// BrokenRemedy is that of a base's test which fails on the branch's code.
func (b *Branch) BrokenRemedy(t *inventory.Test) string {
	return fmt.Sprintf(giveReason, shortNames(slices.Concat(pointers(b.Tests), b.state.Tests))(t))
}

// ReasonForBroken returns the text of the reason why a base's test may fail on the branch's code, or "".
// subtests holds the ids of what failed in it, and files the fixtures and helpers of its package that the branch changed.
func (b *Branch) ReasonForBroken(t *inventory.Test, subtests, files []string) string {
	for _, d := range b.reasons.byID[t.ID] {
		if saysEnough(d.Reason) {
			return d.Reason
		}
	}

	var now *inventory.Test
	if i := slices.IndexFunc(b.Kept, func(p Pair) bool { return p.Old.ID == t.ID }); i >= 0 {
		now = b.Kept[i].New
	}
	whole := b.trailerFor(func(what string) bool {
		return namesTest(what, t) || namesTest(what, now) || slices.ContainsFunc(files, manifest.Globs{what}.Match)
	})
	if whole != "" {
		return whole
	}

	var text string
	for _, id := range subtests {
		if text = b.trailerFor(func(what string) bool { return namesSubtest(what, id, t) }); text == "" {
			break
		}
	}
	return text
}

// trailerFor returns the text of the last trailer whose WHAT fits, or "".
func (b *Branch) trailerFor(fits func(what string) bool) string {
	for _, trailer := range slices.Backward(b.reasons.trailers) {
		if fits(trailer.What) {
			return trailer.Text
		}
	}
	return ""
}

// namesSubtest reports whether the WHAT of a trailer names a subtest of t, or one above it.
func namesSubtest(what, id string, t *inventory.Test) bool {
	for end := len(id); end > len(t.ID); end-- {
		if (end == len(id) || id[end] == '/') && namesTest(what, &inventory.Test{ID: id[:end], File: t.File}) {
			return true
		}
	}
	return false
}
