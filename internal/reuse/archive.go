package reuse

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/gherkin"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
)

// An archive is what the rules need of a sealed run besides its observations.
type archive struct {
	// stops maps a package's folder to the code of a finding there that stopped the gate.
	stops map[string]finding.Code
	// skips holds the findings about skipped tests, of all packages.
	skips []finding.Finding
	// files returns the content of each file in the inventory. It serves only to name a change, and is read on demand.
	files func() map[string]string
}

func readArchive(sealed fs.FS) (*archive, error) {
	data, err := fs.ReadFile(sealed, traceability.RunFile)
	if err != nil {
		return nil, err
	}
	run, err := evidence.Decode[traceability.Run](data, traceability.RunSchema)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", traceability.RunFile, err)
	}

	a := &archive{stops: map[string]finding.Code{}}
	a.files = sync.OnceValue(func() map[string]string { return readFiles(sealed) })
	for _, f := range run.Findings {
		if f.Code == traceability.SkippedTest.Code {
			a.skips = append(a.skips, f)
		}
		if f.Stops() && inventory.IsTestFile(f.File) {
			a.stops[path.Dir(f.File)] = f.Code
		} else if f.Stops() {
			a.stops[f.File] = f.Code
		}
	}
	return a, nil
}

// readFiles returns nil if the run has been pruned meanwhile.
func readFiles(sealed fs.FS) map[string]string {
	data, err := fs.ReadFile(sealed, observation.InventoryFile)
	if err != nil {
		return nil
	}
	inv, err := evidence.Decode[struct{ Sources, Links map[string]string }](data, inventory.Schema)
	if err != nil || inv.Sources == nil {
		return nil
	}
	for name, target := range inv.Links {
		inv.Sources[name] += target
	}
	return inv.Sources
}

// excusesSkips reports whether today's waivers excuse all of a package's skips.
// It needs their number, since a rule that is off leaves no finding.
func (a *archive) excusesSkips(policy *manifest.Policy, pkg *gotool.Package, skips int) bool {
	for _, f := range a.skips {
		inPackage := path.Dir(f.File) == pkg.Dir || gherkin.IsFile(f.File)
		if !inPackage || !strings.HasPrefix(f.Test, pkg.ImportPath+".") {
			continue
		}
		f.Waiver = nil
		if judged := policy.Apply([]finding.Finding{f}); len(judged) == 0 || judged[0].Waiver == nil {
			return false
		}
		skips--
	}
	return skips <= 0
}
