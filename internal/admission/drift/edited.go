package drift

import (
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
)

// edited lists the tests of the selected folders whose own code changed, or any code for tests that they use.
func (b *Branch) edited(selected func(dir string) bool) (remarks []inventory.Remark) {
	if b.Sources == nil {
		return nil
	}
	before := newDeclarations(b.Sources.Before)
	after := newDeclarations(b.Sources.After)
	for _, p := range b.Kept {
		if !b.Sources.touches(p) || !selected(p.New.Dir()) {
			continue
		}
		remark := inventory.Remark{Test: p.New.ID, File: p.New.File, Line: p.New.Line}
		if p.Old.Fingerprint != p.New.Fingerprint {
			remarks = append(remarks, remark)
		} else if names := changedNames(before.helpers(p.Old), after.helpers(p.New)); len(names) > 0 {
			remark.Details = "through " + finding.Some(names)
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

// A helper is one version of a declaration.
type helper struct{ name, fingerprint string }

// helpers returns all that a test uses, at any depth, with what runs before every test of its package.
func (all *declarations) helpers(t *inventory.Test) map[helper]bool {
	found := map[helper]bool{}
	seen := map[*declaration]bool{}
	inFolder := all.in(t.Dir())
	for queue := slices.Concat(all.of(t), inFolder["TestMain"], inFolder["init"]); len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		if seen[d] {
			continue
		}
		seen[d] = true
		queue = append(queue, all.usedBy(d)...)
		if d.name != t.Name {
			found[helper{d.name, d.fingerprint}] = true
		}
	}
	return found
}

// changedNames returns, sorted, the names of the helpers that only one side has in that version.
func changedNames(before, after map[helper]bool) (names []string) {
	for _, side := range []map[helper]bool{before, after} {
		for h := range side {
			if before[h] != after[h] {
				names = append(names, h.name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
