package admit

import (
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/manifest"
)

// strictBranch is Branch for --strict. It reads neither the trailers nor the reasons in the lock.
func strictBranch(p *load.Project, state drift.State, base drift.Base) (*drift.Branch, error) {
	if base.BadManifest {
		return nil, flags.Usagef("--strict keeps to the %s of %s, which cannot be read: mend it there first", manifest.FileName, base.Name)
	}
	branch, err := state.Since(base, nil, rulebook.All)
	if err != nil {
		return nil, err
	}
	note(p.Observer, branch.Notes)
	return branch, nil
}

// Strictly is for --strict, and works in place. What the base's policy would stop stays an error whatever the branch's
// manifest says, and no remedy offers a reason. A manifest that loosens anything is refused, so no test runs under one.
func Strictly(found []finding.Finding, base, own *manifest.Policy) {
	for i, f := range found {
		if base != nil && base.Stops(f) && !own.Stops(f) {
			f.Severity = finding.Error
			f = f.Firmly()
		}
		found[i] = drift.WithoutBypass(f)
	}
}
