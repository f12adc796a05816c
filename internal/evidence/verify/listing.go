package verify

import (
	"fmt"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
)

// CheckListings repeats admission's comparison of what each binary listed with the inventory, in a merge for every part.
// It follows a replay of the run.
func CheckListings(sealed *evidence.Sealed, inv *inventory.Inventory, observed *observation.Observations, m *manifest.Manifest) error {
	if observed.Merge == nil {
		return newListings(inv, m).check(observed)
	}
	for _, g := range observed.Merge.Groups {
		own, err := traceability.GroupInventory(sealed, g, inv)
		if err != nil {
			return err
		}
		expected := newListings(own, m)
		for _, part := range g.Parts {
			if err := expected.check(&part); err != nil {
				return err
			}
		}
	}
	return nil
}

// listings holds what an inventory says of each folder's binary.
type listings struct {
	inv      *inventory.Inventory
	manifest *manifest.Manifest
	declared map[string][]*inventory.Test
	// reported holds the folders whose listing has a finding, which the verdict has taken into account.
	reported map[string]bool
}

func newListings(inv *inventory.Inventory, m *manifest.Manifest) listings {
	l := listings{inv: inv, manifest: m, declared: map[string][]*inventory.Test{}, reported: map[string]bool{}}
	for i, t := range inv.Tests {
		if !t.Kind.Inner() && !t.Inert && (t.Owed() || t.LeftOut.Outcome != inventory.Excluded) {
			l.declared[t.Dir()] = append(l.declared[t.Dir()], &inv.Tests[i])
		}
	}
	for _, f := range inv.Findings {
		if f.Code == admission.ListingFailed.Code || f.Code == admission.ListingMismatch.Code {
			dir := f.File
			if inventory.IsTestFile(dir) {
				dir = path.Dir(dir)
			}
			l.reported[dir] = true
		}
	}
	return l
}

func (l listings) check(run *observation.Observations) error {
	if !l.inv.Admitted {
		return nil
	}
	listed := map[string]bool{}
	rules := manifest.NewPolicy(l.manifest, run.Flags.Profile, run.StartedAt)
	for _, listing := range run.Listings {
		listed[listing.Dir] = true
		mayFail := func(t *inventory.Test) bool { return !rules.Stops(admission.ListingFailed.New("").At(t.File, 0)) }
		excused := run.Flags.Desk || slices.ContainsFunc(l.declared[listing.Dir], mayFail) // At the desk, one finding can stand for several.
		if l.reported[listing.Dir] || !listing.Exit.OK() && excused {
			continue
		}
		want := slices.Clone(l.inv.AlsoListed[listing.Dir])
		for _, t := range l.declared[listing.Dir] {
			want = append(want, t.Name)
		}
		slices.Sort(want)
		missing, extra := admission.CompareListing(slices.Compact(want), listing.Names)
		if len(missing) > 0 {
			return fmt.Errorf("the listing of %s lacks %s, which the inventory holds", listing.Package, finding.Some(missing))
		}
		extrasUnknown := listing.MayHoldExcluded && len(l.manifest.Exclude) > 0
		if len(extra) > 0 && !extrasUnknown {
			return fmt.Errorf("the listing of %s holds %s, which the inventory lacks", listing.Package, finding.Some(extra))
		}
	}
	for _, x := range run.Executions {
		if !listed[x.Dir] {
			return fmt.Errorf("the binary of %s ran, and has no listing", x.Package)
		}
	}
	return nil
}
