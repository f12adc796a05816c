// Package admit holds the stages that turn what was loaded into findings. The rules themselves are in package admission:
// this one decides which of them apply to a run, and to which packages. Findings are returned as their checks made them,
// before any severity or waiver of the manifest is applied.
package admit

import (
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
)

// Tree applies the rules about the checkout, the environment, and files that are links or special.
func Tree(p *load.Project, scanned load.Tree) (found []finding.Finding) {
	if p.Flags.RequireClean {
		found = admission.Clean(scanned.Snapshot.Checkout)
	}
	if len(scanned.Unreadable) > 0 {
		return append(found, scanned.Unreadable...)
	}
	ambient := admission.Ambient(admission.Environment{
		Root: p.Root, Environ: p.ProfileEnviron(), Go: p.Go, GoFlags: p.GoFlags, Race: p.Flags.Race,
		Runs: !p.Flags.Static && !p.InventoryOnly,
	})
	return slices.Concat(found, ambient, admission.Irregular(scanned.Snapshot.Irregular()))
}
