package verify

import (
	"cmp"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
)

// A Release is a sealed run as either side of a comparison: Base as the earlier, State as the later.
type Release struct {
	*traceability.Record
	Base  drift.Base
	State drift.State
}

// ReadRelease derives all of it from the run's observations.
func ReadRelease(dir string) (r Release, err error) {
	sealed, err := openObserved(dir)
	if err != nil {
		return r, err
	}
	defer sealed.Close()
	inv, inventoryErr := traceability.ReadInventory(sealed, observation.InventoryFile)
	base, baseErr := traceability.ReadBase(sealed)
	record, err := traceability.Replay(sealed)
	if err := cmp.Or(inventoryErr, baseErr, err); err != nil {
		return r, Unsoundf("cannot compare with the run in %s: %w", dir, err)
	}
	base.Name = dir
	state := drift.State{
		Manifest: record.Tree.Manifest, NoManifest: base.Manifest == nil,
		Lock: cmp.Or(base.Lock, new(manifest.Lock)), Requirements: inv.Requirements,
	}
	for i := range inv.Tests {
		state.Tests = append(state.Tests, &inv.Tests[i])
	}
	return Release{record, base, state}, nil
}
