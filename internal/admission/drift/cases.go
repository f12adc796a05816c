package drift

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// compareSteps adds the loss of a scenario that has fewer Then steps.
func (b *Branch) compareSteps(p Pair) {
	if p.New.Checks < p.Old.Checks {
		b.lose(p, fmt.Sprintf("has %d of its %d Then steps left", p.New.Checks, p.Old.Checks))
	}
}

// compareSpecs adds the loss of a spec that has become pending, or of one among several with the same text.
func (b *Branch) compareSpecs(p Pair) {
	had := len(p.Old.Specs)
	left := len(p.New.Specs)
	if left >= had {
		return
	}
	for _, spec := range p.Old.Specs {
		hasItsCode := func(t *inventory.Test) bool { return t.Dir() == p.New.Dir() && runsCode(t, spec.Fingerprint) }
		if !hasItsCode(p.New) && slices.ContainsFunc(b.Added, hasItsCode) { // It was given a text of its own.
			left++
		}
	}
	if left == 0 {
		b.lose(p, "is now pending")
	} else if left < had {
		b.lose(p, fmt.Sprintf("was the text of %d specs, and only %d will still run", had, left))
	}
}

func runsCode(t *inventory.Test, fingerprint string) bool {
	return slices.ContainsFunc(t.Specs, func(s inventory.Spec) bool { return s.Fingerprint == fingerprint })
}

func (b *Branch) lose(p Pair, what string) {
	loss := weakening.Change{Lost: true, What: what, File: p.New.File, Line: p.New.Line}
	b.changes = append(b.changes, Change{Fate: manifest.Weakened, Pair: p, Weakens: true, Loss: loss})
}

// bodiesOf returns the code to compare for a test that was kept. Of specs with the same text, those whose code has
// changed are paired in their order.
func bodiesOf(p Pair) (pairs []weakening.Pair) {
	whole := weakening.Pair{Before: refOf(p.Old), After: refOf(p.New)}
	if len(p.Old.Specs) <= 1 && len(p.New.Specs) <= 1 {
		return []weakening.Pair{whole}
	}

	pair := func(before, after inventory.Spec) {
		whole.Before.SpecLine = before.Line
		whole.After.SpecLine = after.Line
		pairs = append(pairs, whole)
	}
	var changed []inventory.Spec
	free := slices.Clone(p.New.Specs)
	for _, before := range p.Old.Specs {
		if i := slices.IndexFunc(free, func(s inventory.Spec) bool { return s.Fingerprint == before.Fingerprint }); i >= 0 {
			pair(before, free[i]) // Its hooks and helpers can still have changed.
			free = slices.Delete(free, i, i+1)
		} else {
			changed = append(changed, before)
		}
	}
	for i := range min(len(changed), len(free)) {
		pair(changed[i], free[i])
	}
	return pairs
}
